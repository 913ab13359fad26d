"""The other learners, reading and predicting."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from benchmarks.speed import peers
from benchmarks.speed.curves import ONE_CURVE, run
from benchmarks.speed.tables import TARGET, as_numbers, describe, drawn, with_stores
from benchmarks.speed.timing import THREADS, Row, once, seconds
from runner.data.sources import File

ENSEMBLES = {
    "forest": (RandomForestClassifier(200, random_state=0), (), 4),
    "extra_trees": (ExtraTreesClassifier(200, random_state=0), (), 1),
    "bagging": (BaggingClassifier(n_estimators=200, random_state=0), (), 4),
    "adaboost": (AdaBoostClassifier(n_estimators=200, random_state=0), ("learner.max_depth=1",), 4),
}


def neighbours(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    counts = list(range(1, 51))
    for rows in (500, 10_000):
        frame = drawn("continuous", rows, seed)
        x, y, _ = as_numbers(frame)
        pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier())
        search = GridSearchCV(pipeline, {"kneighborsclassifier__n_neighbors": counts}, cv=peers.FOLDS, n_jobs=THREADS)
        ours = seconds(partial(run, frame, "learner=knn", f"family.values={counts}", *ONE_CURVE))
        work = f"Neighbours 1 to 50: {describe('continuous', frame)}"
        yield Row(work, "GridSearchCV", ours, seconds(partial(search.fit, x, y)), at_least=20)


def ensembles(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    for shape, rows in (("binary", 500), ("continuous", 3_000)):
        frame = drawn(shape, rows, seed)
        for name, (rival, overrides, target) in ENSEMBLES.items():
            yield _ensemble(frame, shape, name, rival, overrides, target)


def many_levels(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    """The peer takes the levels' codes for numbers, which is its fastest way."""
    rival, overrides, _ = ENSEMBLES["forest"]
    yield _ensemble(with_stores(10_000, 5_000, seed), "one column of 5,000 levels", "forest", rival, overrides, 1)


def many_columns(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    nearest = make_pipeline(StandardScaler(), KNeighborsClassifier(10))
    for name, rival, rows in (
        ("knn", nearest, 100),
        ("knn", nearest, 1_000),
        ("gradient_boosting", HistGradientBoostingClassifier(max_iter=10), 100),
    ):
        frame = drawn("very wide", rows, seed)
        x, y, _ = as_numbers(frame)
        ours = seconds(partial(run, frame, f"learner={name}", "family.values=[10]", *ONE_CURVE))
        theirs = seconds(partial(peers.on_each_part, partial(_fit_and_predict, rival, x, y), len(y)))
        yield Row(f"{name}, k = 10: {describe('continuous', frame)}", "scikit-learn", ours, theirs, at_least=1)


def _fit_and_predict(rival: Any, x: np.ndarray, y: np.ndarray, rows: np.ndarray) -> Any:
    """The other rows or, after the fit on all rows, those."""
    return clone(rival).fit(x[rows], y[rows]).predict(x if len(rows) == len(y) else np.delete(x, rows, axis=0))


def _ensemble(frame: pd.DataFrame, shape: str, name: str, rival: Any, overrides: tuple[str, ...], target: int) -> Row:
    x, y, _ = as_numbers(frame)
    ours = partial(run, frame, f"learner={name}", "family.values=[1,2,5,10,20,50,100,200]", *overrides, *ONE_CURVE)
    our_error = ours().curve["estimated"].iloc[-1]
    predicted: list[np.ndarray] = []
    # Processes, since scikit-learn's ensembles hold the GIL between members.
    theirs = seconds(lambda: predicted.append(cross_val_predict(clone(rival), x, y, cv=peers.FOLDS, n_jobs=THREADS)))
    work = f"{name}, 200 members: {describe(shape, frame)} (error {our_error:.3f})"
    peer = f"scikit-learn, a fit per fold (error {np.mean(predicted[0] != y):.3f})"
    return Row(work, peer, seconds(ours), theirs, at_least=target)


def naive_bayes(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    for rows in (500, 5_000):
        frame = drawn("continuous", rows, seed)
        x, y, _ = as_numbers(frame)
        ours = seconds(partial(run, frame, "learner=naive_bayes", "estimator=loo", *ONE_CURVE[1:]))
        theirs = once(partial(cross_val_predict, GaussianNB(), x, y, cv=LeaveOneOut()))
        work = f"Naive Bayes, leave-one-out, every k: {describe('continuous', frame)}"
        yield Row(work, "scikit-learn refitted for each row, one k", ours, theirs, at_least=100)


def reading(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    for shape, rows in (("continuous", 255_000), ("small integers", 2_550_000), ("nominal", 3_700_000)):
        path = folder / "table.csv"
        drawn(shape, rows, seed).to_csv(path, index=False)
        ours = seconds(partial(File(path=str(path), target=TARGET).load, 0))
        work = f"Reading {path.stat().st_size / 1e6:.0f} MB of CSV into a checked table: {shape}"
        yield Row(work, "pandas.read_csv", ours, seconds(partial(pd.read_csv, path)), at_most=1.5)


def predicting(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    training, fresh = drawn("continuous", 20_000, seed), drawn("continuous", 1_000_000, seed + 1).drop(columns=TARGET)
    result = run(training, *ONE_CURVE)
    leaves = int(result.to_dict()["chosen"]["k"])
    rival = DecisionTreeClassifier(max_leaf_nodes=leaves).fit(training.drop(columns=TARGET), training[TARGET])
    times = [seconds(partial(model.predict, fresh)) for model in (result.model, rival)]
    yield Row(f"Predicting a million rows, {leaves} leaves", "scikit-learn", *times, at_most=1)
    for kind in ("continuous", "nominal"):
        training = drawn(kind, 2000, seed)
        cells = training.drop(columns=TARGET)
        prepared = make_column_transformer(
            (SimpleImputer(), make_column_selector(dtype_include="number")),
            (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
        )
        models = (
            run(training, *ONE_CURVE).model,
            make_pipeline(prepared, DecisionTreeClassifier()).fit(cells, training[TARGET]),
        )
        times = [
            seconds(lambda model=model, row=cells[:1]: [model.predict(row) for _ in range(100)]) for model in models
        ]
        yield Row(f"Predicting one row 100 times, {kind}", "a scikit-learn pipeline", *times, at_most=1)
