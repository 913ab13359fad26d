"""Times reading 100 MB of CSV beside pandas, and beside the steps that no reader of a bestk table can leave out.

Those are parsing, making one matrix of doubles, and hashing it. Run `python -m benchmarks.reading`.
"""

import hashlib
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.tables import TARGET, drawn
from runner.data.matrix import stack
from runner.data.sources import File, Frame

ROWS_IN_100_MB = {"continuous": 255_000, "small integers": 2_550_000, "nominal": 3_700_000}
SMALL_ROWS = 4_000
REPEATS = 3


def seconds(work: Callable[[], object]) -> np.ndarray:
    """The least of a few tries: by the clock, and of the processors."""
    tries = []
    for _ in range(REPEATS):
        started = np.array([time.perf_counter(), time.process_time()])
        work()
        tries.append([time.perf_counter(), time.process_time()] - started)
    least: np.ndarray = np.min(tries, axis=0)
    return least


def matrix_and_hash(columns: list[np.ndarray]) -> None:
    hashlib.sha256(stack(columns, range(len(columns[0]))).data)


def main() -> None:
    print("Seconds by the clock (and of the processors).")
    print(f"| Table | pandas | bestk | Ratio | Matrix and hash alone | A DataFrame of {SMALL_ROWS:,} rows |")
    print("|---|---|---|---|---|---|")
    for shape, rows in ROWS_IN_100_MB.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            drawn(shape, rows, 0).to_csv(path, index=False)
            source = File(path=str(path), target=TARGET)
            theirs, ours = seconds(partial(pd.read_csv, path)), seconds(partial(source.load, 0))
            least = seconds(partial(matrix_and_hash, list(source.load(0).table.x.T.copy())))
        small = seconds(partial(Frame(drawn(shape, SMALL_ROWS, 0), target=TARGET).load, 0))
        cells = (f"{clock:.2g} ({processors:.2g})" for clock, processors in (theirs, ours, ours / theirs, least, small))
        print(f"| {shape} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
