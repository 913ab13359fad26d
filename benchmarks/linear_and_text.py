"""Whole curves of `learner=linear`, and of learners on free text, beside scikit-learn on the same ten folds.

python -m benchmarks.linear_and_text. Both sides run on one thread, and the figures are CPU seconds.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn import linear_model as peers
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import bestk
from benchmarks.speed.timing import HEADER, Row
from learners.core.contract import Learner
from learners.core.sample import Sample
from learners.core.table import Table
from learners.linear.learner import Linear
from runner.data.sources import Frame
from runner.execution.pools import Pools
from runner.study.metrics.options import NamedLoss
from runner.study.resampling.kfold import KFold
from runner.study.search.candidates import Candidate
from runner.study.search.selection import Minimum
from runner.study.search.tuner import Tuner
from runner.study.seeds import Purpose, Seeds

ONE_CURVE = ("estimator=kfold", "estimator.folds=10", "estimator.repeats=1", "assessment=none", "n_jobs=1")
RIDGE_PENALTIES, LASSO_PENALTIES = np.geomspace(100, 1e-6, 17), np.geomspace(1, 1e-4, 13)


def cpu_seconds(work: Callable[[], object]) -> float:
    """The least of three, unless one takes long."""
    figures: list[float] = []
    while len(figures) < 3 and sum(figures) < 1:
        started = time.process_time()
        work()
        figures.append(time.process_time() - started)
    return min(figures)


def run(frame: pd.DataFrame, *overrides: str) -> None:
    bestk.run(*overrides, *ONE_CURVE, data=frame, target="y", record=False)


def curve(table: Table, learner: Learner) -> None:
    """From a table in memory: 11 fits, and both errors at every k."""
    tuner = Tuner((Candidate(learner),), NamedLoss().for_table(table), KFold(repeats=1), Minimum(), Seeds(0), 1.0)
    tuner.run(Sample.whole(table), Pools.inline(table))


def table_of(frame: pd.DataFrame) -> Table:
    return Frame(frame, target="y", duplicates="independent").load(0).table


def folds_of(table: Table) -> PredefinedSplit:
    return PredefinedSplit(Sample.whole(table).folds(10, Seeds(0).rng(Purpose.SPLITS)))


def numbers(n_rows: int, n_columns: int, is_amount: bool) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_rows, n_columns)) + rng.normal(size=(n_rows, 1))
    signal = x[:, :10] @ rng.normal(size=10) + rng.normal(size=n_rows)
    return pd.DataFrame(x).add_prefix("x").assign(y=signal if is_amount else np.where(signal > 0, "yes", "no"))


def texts(n_rows: int, n_words: int = 30_000) -> pd.DataFrame:
    """Twelve words each, by Zipf's law. A seventh of the words are commoner in one class."""
    rng, codes = np.random.default_rng(0), np.empty((n_rows, 12), np.intp)
    y = rng.integers(2, size=n_rows)
    for label in (0, 1):
        odds = np.exp(rng.normal(size=n_words) * (rng.random(n_words) < 1 / 7)) / (np.arange(n_words) + 3)
        codes[y == label] = rng.choice(n_words, codes[y == label].shape, p=odds / odds.sum())
    spellings = np.array(["".join(word) for word in rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (n_words, 6))])
    return pd.DataFrame({"text": [" ".join(row) for row in spellings[codes].tolist()], "y": np.where(y, "yes", "no")})


def linear() -> Iterator[Row]:
    """The peers get as many penalties over the same range, and z-scores made beforehand."""
    tables = {
        "breast cancer": load_breast_cancer(as_frame=True).frame.rename(columns={"target": "y"}),
        "digits": load_digits(as_frame=True).frame.rename(columns={"target": "y"}).astype({"y": "category"}),
        "two classes": numbers(50_000, 40, False),
        "two classes, wide": numbers(200, 3000, False),
        "diabetes": load_diabetes(as_frame=True).frame.rename(columns={"target": "y"}),
        "an amount": numbers(50_000, 40, True),
        "an amount, wide": numbers(200, 3000, True),
    }
    for name, frame in tables.items():
        table = table_of(frame)
        x, y, folds = StandardScaler().fit_transform(table.x), table.y, folds_of(table)
        if frame["y"].dtype.kind == "f":
            rivals = {
                "ridge": peers.RidgeCV(RIDGE_PENALTIES * len(y), cv=folds),
                "lasso": peers.LassoCV(alphas=LASSO_PENALTIES * y.std(), cv=folds),
            }
        else:
            rivals = {"ridge": peers.LogisticRegressionCV(Cs=1 / (RIDGE_PENALTIES * len(y)), cv=folds)}
        for penalty, rival in rivals.items():
            ours = cpu_seconds(partial(curve, table, Linear(penalty=penalty)))
            work = f"{penalty}: {name}, {len(y):,} x {x.shape[1]:,}"
            yield Row(work, type(rival).__name__, ours, cpu_seconds(partial(rival.fit, x, y)), at_least=3)


def text() -> Iterator[Row]:
    """A whole call of `bestk.run`, reading included. The peers fit one k on each fold, and nothing on all the rows."""
    frame = texts(100_000)
    folds, best = folds_of(table_of(frame)), partial(SelectKBest, chi2)
    rivals = {
        "naive_bayes": make_pipeline(CountVectorizer(), best(k=1000), BernoulliNB()),
        "linear": make_pipeline(TfidfVectorizer(), peers.LogisticRegression()),
        "tree": make_pipeline(CountVectorizer(binary=True), best(k=100), DecisionTreeClassifier(max_leaf_nodes=200)),
    }
    for learner, rival in rivals.items():
        ours = cpu_seconds(partial(run, frame, f"learner={learner}"))
        theirs = cpu_seconds(partial(cross_val_predict, rival, frame["text"], frame["y"], cv=folds))
        yield Row(f"{learner}: 100,000 texts", ", ".join(rival.named_steps), ours, theirs, at_least=1)


def main() -> None:
    sections = {"linear": linear, "text": text}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    names = parser.parse_args().only
    if "text" in names:  # the first call pays for imports and kernels
        run(texts(300), "learner=tree")
    curve(table_of(numbers(50, 10, True)), Linear(penalty="lasso"))
    print(HEADER)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for name in names:
            for row in sections[name]():
                print(row, flush=True)


if __name__ == "__main__":
    main()
