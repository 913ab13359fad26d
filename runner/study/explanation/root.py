"""Information gain and gain ratio at the root of a tree, as ID3 and C4.5 define them."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import sums_by
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.schema import Column
from learners.core.target import Classes
from runner.study.explanation.fields import RootSplit, RootSplits

# Beyond these the figures hardly change, and every run of a tree pays for them.
MOST_ROWS, MOST_CUTS = 10_000, 200


def root_splits(model: Predictor, sample: Sample) -> RootSplits | None:
    """None unless the model is one tree of classes."""
    table = sample.table
    if not (model.is_one_tree and isinstance(table.schema.target, Classes) and table.schema.columns):
        return None
    rows = sample.rows
    if len(rows) > MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False))
    y, weights, n_classes = table.y[rows], sample.weights[rows] / sample.weights[rows].sum(), table.schema.n_outputs
    by_column = zip(table.schema.columns, np.ascontiguousarray(table.x[rows].T), strict=True)
    splits = [_split(column, cells, y, weights, n_classes) for column, cells in by_column]
    entropy = float(_information(sums_by(y, weights)))
    return {"rows": len(rows), "entropy": entropy, "columns": sorted(splits, key=lambda split: -split["gain"])}


def _split(column: Column, cells: Floats, y: Ints, weights: Floats, n_classes: int) -> RootSplit:
    """Rows with a missing cell gain nothing, and count as one more branch in the ratio. `weights` sum to 1."""
    order = np.argsort(cells)[: np.count_nonzero(cells == cells)]
    cells, threshold, gain, spread = cells[order], None, 0.0, 0.0
    starts = np.flatnonzero(cells[1:] != cells[:-1]) + 1
    if not column.is_nominal:
        starts = starts[:: 1 + len(starts) // MOST_CUTS]
    if len(starts):
        n_runs = len(starts) + 1
        run = np.repeat(np.arange(n_runs), np.diff(np.concatenate([[0], starts, [len(cells)]])))
        branches = sums_by(y[order] * n_runs + run, weights[order], n_classes * n_runs).reshape(n_classes, n_runs)
        known = branches.sum(axis=1)
        if not column.is_nominal:
            below = branches.cumsum(axis=1)[:, :-1]
            sides = np.stack([below, known[:, None] - below], axis=1)
            best = int(_information(sides).sum(axis=0).argmin())
            branches, threshold = sides[..., best], float(cells[starts[best] - 1] / 2 + cells[starts[best]] / 2)
        gain = max(float(_information(known) - _information(branches).sum()), 0)
        spread = float(_information(np.append(branches.sum(axis=0), 1 - known.sum())))
    ratio = gain / spread if spread > 0 else 0.0
    return {"column": column.name, "gain": gain, "gain_ratio": ratio, "threshold": threshold, "is_date": column.is_date}


def _information(weights: Floats) -> Floats:
    """The entropy in bits along the first axis, times the total weight."""
    weights = np.maximum(weights, 1e-300)
    bits: Floats = (weights * np.log2(weights.sum(axis=0) / weights)).sum(axis=0)
    return bits
