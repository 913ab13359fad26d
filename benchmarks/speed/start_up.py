"""Small jobs, where importing and recording are most of the time."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from hydra import compose, initialize_config_module

from benchmarks.speed.curves import ONE_CURVE, run
from benchmarks.speed.tables import TARGET, drawn
from benchmarks.speed.timing import BESTK, ENVIRONMENT, MOST_REPEATS, Row, command, once, seconds

BARE_SCRIPT = """
import hydra, mlflow
mlflow.set_tracking_uri("sqlite:///bare.db")
with mlflow.start_run():
    mlflow.log_metric("error", 0.5)
"""
BARE = "a script that imports Hydra and MLflow and logs one metric"
SWEEP = ["-m", "data=iris,wine", "estimator=holdout,kfold,bootstrap", "family=pruned,depth"]


def start_up(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    bare = partial(command, [sys.executable, "-c", BARE_SCRIPT], folder)
    bare()
    first = once(partial(command, [BESTK], folder, NUMBA_CACHE_DIR=str(folder / "empty cache")))
    command([BESTK], folder)
    # Turn and turn about, so that a slow moment of the machine falls on both.
    pairs = [(once(bare), *_verdict_and_end(folder)) for _ in range(MOST_REPEATS)]
    script, verdict, small = (statistics.median(figures) for figures in zip(*pairs, strict=True))
    yield Row("A small tracked run", BARE, small, script, at_most=1.3)
    yield Row("Its verdict on screen", "that script", verdict, script, at_most=0.5)
    yield Row("The first run ever, compiling included", "that script", first, script, at_most=3)

    drawn("continuous", 200, seed).to_csv(folder / "small.csv", index=False)
    command([BESTK, "small.csv", f"data.target={TARGET}"], folder)
    quick = {
        "`--help`": partial(command, [BESTK, "--help"], folder),
        "A config error": partial(command, [BESTK, "estimator.fodls=5"], folder, status_ok=False),
        "`predict`, 200 rows": partial(command, [BESTK, "predict", "latest", "small.csv", "-o", "out.csv"], folder),
    }
    for work, action in quick.items():
        yield Row(work, "that script", seconds(action), script, at_most=0.4)

    sweep = once(partial(command, [BESTK, *SWEEP, f"seed={seed + 1},{seed + 2}"], folder))
    yield Row("A sweep of 24 small jobs", "one small tracked run", sweep, small, at_most=4)


def _verdict_and_end(folder: Path) -> tuple[float, float]:
    started, verdict = time.perf_counter(), float("nan")
    with subprocess.Popen([BESTK], cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        for line in process.stdout:
            if "real error" in line.lower():
                verdict = time.perf_counter() - started
    if process.returncode:
        raise RuntimeError(f"{BESTK} ended with status {process.returncode}")
    return verdict, time.perf_counter() - started


def tiny_call(folder: Path, seed: int, files: list[Path]) -> Iterator[Row]:
    frame, seeds = drawn("continuous", 30, seed), iter(range(100))
    with initialize_config_module("bestk_conf", version_base=None):
        composing = seconds(partial(compose, "config", list(ONE_CURVE)))
    # A new seed each time, so that no cache of composed configs can answer.
    ours = seconds(lambda: run(frame, *ONE_CURVE, f"seed={next(seeds)}"))
    yield Row("`bestk.run(record=False)`, 30 rows", "one Hydra `compose`", ours, composing, at_most=1.5)
