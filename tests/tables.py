"""Small tables for tests, made without the file reader."""

import numpy as np
import pandas as pd

from learners.core.loss import CostLoss, DistanceLoss
from learners.core.schema import Column
from learners.core.table import make_table
from learners.core.target import Amount, Classes


def table_of(x, y, levels=None, regression=False, groups=None, time=None):
    """`levels` maps the index of each nominal column to its number of levels."""
    x = np.asarray(x, float).reshape(len(y), -1)
    levels = levels or {}
    columns = [
        Column(f"x{index}", tuple(f"v{code}" for code in range(levels[index])) if index in levels else None)
        for index in range(x.shape[1])
    ]
    if regression:
        return make_table(x, np.asarray(y, float), columns, Amount("y"), groups, time)
    classes, codes = np.unique(y, return_inverse=True)
    return make_table(x, codes, columns, Classes("y", tuple(classes.tolist())), groups, time)


def table_from_csv(path):
    """A clean file: target last, an empty cell is missing, text is nominal."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    cells, columns = [], []
    for name in frame.columns[:-1]:
        if pd.api.types.is_numeric_dtype(frame[name]):
            cells.append(frame[name].to_numpy(float))
            columns.append(Column(name))
        else:
            codes, levels = pd.factorize(frame[name], sort=True)
            cells.append(np.where(codes < 0, np.nan, codes))
            columns.append(Column(name, tuple(levels)))
    target = frame.iloc[:, -1]
    if pd.api.types.is_numeric_dtype(target):
        return make_table(np.column_stack(cells), target.to_numpy(float), columns, Amount(target.name))
    codes, classes = pd.factorize(target, sort=True)
    return make_table(np.column_stack(cells), codes, columns, Classes(target.name, tuple(classes)))


def mixed_table(rows=120, classes=3, seed=0):
    """Numeric and nominal columns with missing cells and a learnable target; `classes=None` for regression."""
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.normal(size=(rows, 2)), rng.integers(5, size=rows), rng.integers(4, size=rows)])
    signal = x[:, 0] + (x[:, 3] % 2) + 0.4 * rng.normal(size=rows)
    x[rng.random(x.shape) < 0.05] = np.nan
    if classes is None:
        return table_of(x, signal, {3: 4}, regression=True)
    return table_of(x, np.searchsorted(np.quantile(signal, np.arange(1, classes) / classes), signal), {3: 4})


def default_loss(table):
    return (
        DistanceLoss("squared")
        if isinstance(table.schema.target, Amount)
        else CostLoss.zero_one(table.schema.n_outputs)
    )
