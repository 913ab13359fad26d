"""What explaining a model adds to a run, in CPU time on one thread.

python -m benchmarks.speed.explanation [learner ...]
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import bestk
from runner.study import study

LEARNERS = ("tree", "linear", "knn", "naive_bayes", "lda")
STEPS = ("explain", "root_splits")
RUNS = 3


def numbers(n_rows: int, n_columns: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(n_rows, n_columns))).add_prefix("x")
    return frame.assign(y=frame.x0 + frame.x1 * frame.x2 + random.normal(size=n_rows) > 0)


def mixed(n_rows: int) -> pd.DataFrame:
    """With free text, a date, a weight and a second label."""
    frame, random = numbers(n_rows, 5), np.random.default_rng(1)
    words = np.char.add("word", random.integers(200, size=(n_rows, 8)).astype(str))
    return frame.assign(
        note=[" ".join(row) + " good" * int(yes) for row, yes in zip(words, frame.x0 > 0, strict=True)],
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(1000, size=n_rows), "D"),
        weight=random.uniform(1, 3, n_rows),
        z=frame.x3 > 0,
    )


def timed(step: Callable[..., Any], seconds: list[float]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        started = time.process_time()
        found = step(*arguments)
        seconds.append(time.process_time() - started)
        return found

    return run


def main() -> None:
    seconds: list[float] = []
    for name in STEPS:
        setattr(study, name, timed(getattr(study, name), seconds))
    tables: dict[str, tuple[pd.DataFrame, Any, list[str]]] = {
        "200 x 10": (numbers(200, 10), "y", []),
        "4,000 x 10": (numbers(4000, 10), "y", []),
        "4,000 x 10, AUC": (numbers(4000, 10), "y", ["loss=auc"]),
        "1,000 x 300": (numbers(1000, 300), "y", []),
        "1,000 mixed": (mixed(1000), ["y", "z"], ["data.weight=weight"]),
    }
    for learner in sys.argv[1:] or LEARNERS:
        for title, (frame, target, options) in tables.items():
            times = []
            for _ in range(RUNS):
                seconds.clear()
                started = time.process_time()
                bestk.run(f"learner={learner}", "n_jobs=1", *options, data=frame, target=target, record=False)
                times.append((time.process_time() - started - sum(seconds), sum(seconds)))
            rest, added = np.min(times, axis=0)
            print(f"{learner:12} {title:16} {1000 * rest:7.0f} ms + {1000 * added:6.1f} ms = {added / rest:+.0%}")


if __name__ == "__main__":
    main()
