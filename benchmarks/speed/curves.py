"""The whole pruning curve: beside its peers, under other estimators, and as the table grows."""

import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import bestk
from benchmarks.speed import limits, peers
from benchmarks.speed.tables import TARGET, as_numbers, curve_tables, describe, drawn
from benchmarks.speed.timing import BESTK, THREADS, Row, command, median_of, once, seconds
from learners.tree.learner import Tree
from runner.result import Result

ONE_CURVE = ("estimator.repeats=1", "assessment=none", f"n_jobs={THREADS}")
ROOT = Path(__file__).resolve().parents[2]
PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def run(frame: pd.DataFrame, *overrides: str) -> Result:
    return bestk.run(*overrides, data=frame, target=TARGET, record=False)


def curve(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    """A whole `bestk.run` from a DataFrame, beside only the fits of its peers."""
    ours, grown, rparts = [], [], []
    for name, frame in curve_tables(seed, files):
        x, y, nominal = as_numbers(frame)
        result = run(frame, *ONE_CURVE)
        regression = result.to_dict()["loss"] == "squared"
        for_r = frame if regression else frame.assign(**{TARGET: "class " + frame[TARGET].astype(str)})
        for_r.to_csv(folder / "table.csv", index=False)
        ours.append(seconds(partial(run, frame, *ONE_CURVE)))
        rparts.append(median_of(lambda: float(command([*peers.RPART, "table.csv"], folder))))
        times = {"rpart": rparts[-1], "scikit-learn": seconds(partial(peers.scikit_learn_trees, x, y, regression))}
        if not regression and len(np.unique(y)) == 2:
            leaves, is_second = int(result.curve["k"].iloc[-1]), y == y.max()
            times["LightGBM"] = seconds(partial(peers.lightgbm_trees, x, is_second, nominal, leaves))
        fastest, *slower = sorted(times, key=times.__getitem__)
        others = ", ".join(f"{peer} {times[peer]:.3g} s" for peer in slower)
        yield Row(f"Curve: {name}", f"{fastest} ({others})", ours[-1], times[fastest], at_least=4)
        grown.append(seconds(partial(limits.grow_trees, limits.read(frame))))
        yield Row("Of that, growing the 11 trees", fastest, grown[-1], times[fastest])
        yield Row("Of that, reading and checking", fastest, seconds(partial(limits.read, frame)), times[fastest])
    our_mean, rpart_mean = statistics.geometric_mean(ours), statistics.geometric_mean(rparts)
    yield Row("Curve: geometric mean of those", "rpart", our_mean, rpart_mean, at_least=10)
    yield Row("Of that, growing the 11 trees", "rpart", statistics.geometric_mean(grown), rpart_mean)


def curve_command(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    for rows in (4_000, 100_000):
        frame = drawn("continuous", rows, seed)
        frame.to_csv(folder / "table.csv", index=False)
        ours = [BESTK, "table.csv", f"data.target={TARGET}", "tracking=none", *ONE_CURVE]
        script = [sys.executable, "-m", peers.__name__, str(folder / "table.csv")]
        times = {
            "Rscript with rpart": seconds(partial(command, [*peers.RPART, "table.csv"], folder)),
            "a scikit-learn script": seconds(partial(command, script, ROOT)),
        }
        fastest = min(times, key=times.__getitem__)
        work = f"Curve by command, reports included: {describe('continuous', frame)}"
        yield Row(work, fastest, seconds(partial(command, ours, folder)), times[fastest])


def grid_search(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    for shape in ("continuous", "binary"):
        frame = drawn(shape, 4_000, seed)
        x, y, _ = as_numbers(frame)
        alphas = DecisionTreeClassifier().cost_complexity_pruning_path(x, y).ccp_alphas.clip(0)
        grid = {"ccp_alpha": np.quantile(alphas, np.linspace(0, 1, 50))}
        search = GridSearchCV(DecisionTreeClassifier(), grid, cv=peers.FOLDS, n_jobs=THREADS)
        ours, theirs = seconds(partial(run, frame, *ONE_CURVE)), once(partial(search.fit, x, y))
        yield Row(f"Curve: {describe(shape, frame)}", "GridSearchCV, 50 alphas", ours, theirs, at_least=200)


def per_fit(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    rows = 30_000
    plain = drawn("continuous", rows, seed)
    variants = {
        "bootstrap": (plain, ("estimator=bootstrap", "estimator.resamples=10", *ONE_CURVE[1:])),
        "nested": (plain, (ONE_CURVE[0], "assessment=nested", ONE_CURVE[2])),
        "regression": (drawn("continuous", rows, seed, regression=True), ONE_CURVE),
        "nominal columns": (drawn("nominal", rows, seed), ONE_CURVE),
        "10% missing": (drawn("continuous", rows, seed, missing=0.1), ONE_CURVE),
    }
    reference = _seconds_per_fit(plain, ONE_CURVE)
    for name, (frame, overrides) in variants.items():
        ours = _seconds_per_fit(frame, overrides)
        yield Row(f"One fit: {describe(name, frame)}", "one fit of a 10-fold curve", ours, reference, at_most=1.3)


def _seconds_per_fit(frame: pd.DataFrame, overrides: tuple[str, ...]) -> float:
    with patch.object(Tree, "fit", autospec=True, side_effect=Tree.fit) as fit:
        run(frame, *overrides)
    return seconds(partial(run, frame, *overrides)) / fit.call_count


def weights(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    for shape, rows in (("continuous", 4_000), ("continuous", 50_000), ("small integers", 4_000), ("nominal", 4_000)):
        frame = drawn(shape, rows, seed)
        weighted = frame.assign(weight=np.random.default_rng(seed).lognormal(0, 0.5, rows))
        run(weighted, "data.weight=weight", *ONE_CURVE)  # compiles the kernels for weights
        ours = seconds(partial(run, weighted, "data.weight=weight", *ONE_CURVE))
        work = f"Curve with fractional weights: {describe(shape, frame)}"
        yield Row(work, "without", ours, seconds(partial(run, frame, *ONE_CURVE)), at_most=1.2)


def growth(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    small, large = (drawn("continuous", rows, seed) for rows in (100_000, 1_000_000))
    work = f"Curve: {describe('continuous', large)}"
    times = [seconds(partial(run, frame, *ONE_CURVE)) for frame in (large, small)]
    yield Row(work, "a tenth of the rows", *times, at_most=14)
    large.to_parquet(folder / "large.parquet")
    ours = [BESTK, "large.parquet", f"data.target={TARGET}", "tracking=none", *ONE_CURVE]
    # A fresh parent, because a child's peak starts from that of the process that it was forked from.
    shell = subprocess.run(["sh", "-c", '"$@"; :', "sh", sys.executable, "-c", PEAK_MEMORY, *ours], cwd=folder,
                           check=True, capture_output=True, text=True)  # fmt: skip
    yield Row(
        "The same by command: peak memory", "the limit", int(shell.stdout) * 1024 / 1e9, 1.5, at_most=1, unit="GB"
    )
