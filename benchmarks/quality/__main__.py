"""The default tree's percent wrong in an outer cross-validation, beside rpart and Weka's J48 on the same folds.

python -m benchmarks.quality TABLE.csv ... [--set learner.criterion=gini ...]
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import bestk
from benchmarks.quality.peers import PEERS, peer_errors
from benchmarks.quality.tables import held_parts, outer_folds, print_header, print_row, read


def outer_error(frame: pd.DataFrame, folds: np.ndarray, overrides: list[str]) -> float:
    """The whole of a run, the choice of k included, sees the training part only."""
    target, wrong = frame.columns[-1], 0
    for held in held_parts(folds):
        # The assessment changes no model, so it is left out.
        result = bestk.run("assessment=none", *overrides, data=frame[~held], target=target, record=False)
        wrong += int((np.asarray(result.model.predict(frame[held])) != frame[target][held].to_numpy()).sum())
    return 100 * wrong / folds.size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--set", nargs="*", default=[], help="overrides for every run")
    parser.add_argument("--cache", type=Path, default=Path("outputs/peers"), help="where the peers' errors are kept")
    arguments = parser.parse_args()
    print_header("Table", "bestk", *PEERS)
    errors = []
    for table in arguments.tables:
        frame = read(table)
        folds = outer_folds(frame)
        errors.append([outer_error(frame, folds, arguments.set), *peer_errors(table, folds, arguments.cache)])
        print_row(table.stem, errors[-1])
    print_row("**Mean**", np.mean(errors, axis=0))


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # held-out rows often lie outside the training range
    main()
