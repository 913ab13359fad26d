"""What the other tools do for the same curve. Only the fits are timed, which favours them."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.speed.tables import as_numbers
from benchmarks.speed.timing import THREADS

RPART = ["Rscript", str(Path(__file__).with_name("rpart.R"))]
FOLDS = KFold(10, shuffle=True, random_state=0)


def on_each_part(fit: Callable[[np.ndarray], Any], n_rows: int) -> list[Any]:
    """All rows first, then the ten training parts, on two threads."""
    rows = np.arange(n_rows)
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(fit, [rows, *(train for train, _ in FOLDS.split(rows))]))


def scikit_learn_trees(x: np.ndarray, y: np.ndarray, regression: bool) -> list[Any]:
    tree = DecisionTreeRegressor if regression else DecisionTreeClassifier
    return on_each_part(lambda rows: tree(random_state=0).fit(x[rows], y[rows]), len(y))


def lightgbm_trees(x: np.ndarray, y: np.ndarray, nominal: list[int], leaves: int) -> list[Any]:
    import lightgbm

    settings = {
        "objective": "binary",
        "num_leaves": max(2, leaves),
        "min_data_in_leaf": 1,
        "min_sum_hessian_in_leaf": 0,
        # With its default smoothing of categories it stops at a few dozen leaves.
        "min_data_per_group": 1,
        "cat_smooth": 0,
        "cat_l2": 0,
        "num_threads": 1,
        "force_col_wise": True,
        "verbose": -1,
    }

    def fit(rows: np.ndarray) -> Any:
        data = lightgbm.Dataset(x[rows], y[rows], categorical_feature=nominal)
        return lightgbm.train(settings, data, num_boost_round=1, keep_training_booster=True)

    return on_each_part(fit, len(y))


if __name__ == "__main__":
    frame = pd.read_csv(sys.argv[1])
    scikit_learn_trees(*as_numbers(frame)[:2], pd.api.types.is_numeric_dtype(frame.iloc[:, -1]))
