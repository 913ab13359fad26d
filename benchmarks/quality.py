"""The default tree's outer cross-validated error, beside stored results of rpart and Weka's J48 on the same folds.

    python -m benchmarks.quality FOLDER [overrides]

FOLDER holds clean/NAME.csv, reference/folds/NAME.csv and reference/cv_quality_bar.json.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import bestk

PEERS = {"rpart_min": "rpart, minimum", "rpart_1se": "rpart, one SE", "j48": "J48"}
LEAST_ROWS = 100


def outer_error(frame: pd.DataFrame, folds: pd.DataFrame, overrides: list[str]) -> float:
    """The whole of a run, the choice of k included, sees the training part only."""
    target, wrong = frame.columns[-1], 0
    for repeat in folds:
        for fold in range(10):
            held = (folds[repeat] == fold).to_numpy()
            # The assessment changes no model, so it is left out.
            result = bestk.run("assessment=none", *overrides, data=frame[~held], target=target, record=False)
            wrong += int((np.asarray(result.model.predict(frame[held])) != frame[target][held].to_numpy()).sum())
    return wrong / folds.size


def main(folder: Path, overrides: list[str]) -> None:
    stored = json.loads((folder / "reference/cv_quality_bar.json").read_text())["datasets"]
    print(f"| Table | bestk | {' | '.join(PEERS.values())} |\n|---|---|---|---|---|")
    errors = []
    for name, results in stored.items():
        if results["metric"] == "error rate" and results["rows"] >= LEAST_ROWS:
            frame = pd.read_csv(folder / f"clean/{name}.csv", keep_default_na=False, na_values=[""])
            ours = outer_error(frame, pd.read_csv(folder / f"reference/folds/{name}.csv"), overrides)
            errors.append([ours, *(results[peer]["mean"] for peer in PEERS)])
            _print_row(name, errors[-1])
    _print_row("**Mean**", np.mean(errors, axis=0).tolist())


def _print_row(name: str, errors: list[float]) -> None:
    print(f"| {name} | {' | '.join(f'{100 * error:.2f}' for error in errors)} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # held-out rows often lie outside the training range
    main(Path(sys.argv[1]), sys.argv[2:])
