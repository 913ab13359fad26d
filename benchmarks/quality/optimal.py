"""family=searched beside two packages that find the optimal tree of a given depth, with as many leaves as theirs has.

python -m benchmarks.quality.optimal PYTHON TABLE.csv ... [--limit SECONDS] [--cache FOLDER]

PYTHON is that of an environment with pycontree and pystreed. A peer that reaches the limit gives its best tree so far.
"""

import argparse
import json
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.quality.peers import remembered
from benchmarks.quality.searched import count_wrong, fit_without
from benchmarks.quality.tables import as_table, outer_folds, print_header, print_row, read

PEERS = ("ConTree, depth 3", "STreeD, depth 3", "ConTree, depth 4", "STreeD, depth 4")
PARTS = 3


def run_peers(python: Path, frame: pd.DataFrame, held: np.ndarray, limit: float) -> list[list[float]]:
    """They take only numbers: a level becomes an indicator, and a missing number the training part's median."""
    cells = pd.get_dummies(frame.iloc[:, :-1], dtype=float)
    cells = cells.fillna(cells[~held].median()).fillna(0)
    # Classes are numbered as the training part meets them, since the peers allow no gaps.
    classes = pd.Index(frame.iloc[:, -1][~held].unique()).get_indexer(frame.iloc[:, -1])
    with tempfile.TemporaryDirectory() as folder:
        np.savez(data := Path(folder, "data.npz"), x=cells.to_numpy(float), y=classes, held=held)
        printed = subprocess.check_output([python, Path(__file__).with_name("optimal_peer.py"), data, str(limit)])
    return json.loads(printed.splitlines()[-1])


def measure(path: Path, python: Path, limit: float, cache: Path) -> np.ndarray:
    """(peers, 4): our percent wrong and the peer's, then our CPU seconds for all sizes and the peer's for one."""
    frame, figures = read(path), np.zeros((len(PEERS), 4))
    folds = outer_folds(frame)[0] % PARTS
    fit_without(as_table(frame), folds == 0)  # loads the kernels
    for part in range(PARTS):
        held = folds == part
        answer = remembered(
            cache, path, f"optimal {part} {limit}".encode(), partial(run_peers, python, frame, held, limit)
        )
        leaves, wrong, seconds = np.array(answer).T
        table, started = as_table(frame), time.process_time()
        ours = fit_without(table, held)
        figures[:, 2] += (time.process_time() - started) / PARTS
        figures[:, 3] += seconds / PARTS
        figures[:, :2] += 100 * np.column_stack([count_wrong(ours, table, held, leaves), wrong]) / len(frame)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--limit", type=float, default=5.0, help="seconds for each of the peers' fits")
    parser.add_argument("--cache", type=Path, default=Path("outputs/peers"), help="where the peers' results are kept")
    arguments = parser.parse_args()
    figures = np.array([measure(path, arguments.python, arguments.limit, arguments.cache) for path in arguments.tables])
    print_header("Peer", "Percent wrong", "Peer's", "Mean ms", "Peer's", "Times faster, geometric mean", "Least")
    for name, of_peer in zip(PEERS, figures.transpose(1, 0, 2), strict=True):
        ratios = of_peer[:, 3] / of_peer[:, 2]
        print_row(name, [*of_peer.mean(axis=0) * [1, 1, 1000, 1000], np.exp(np.log(ratios).mean()), ratios.min()])


if __name__ == "__main__":
    main()
