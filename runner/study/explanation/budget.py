"""Which columns and rows to measure. The work follows from the study's shape alone, so a seed gives one answer."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.predictor import Predictor
from learners.core.table import Table
from runner.study.search.evaluation import Evaluation
from runner.study.search.out_of_sample import OutOfSample

# Predictions that take about a tenth of a study's time: for each row that was fitted, and for each that was scored
# by a learner that does its work only when it is asked. Another library's model may answer as slowly as it learns.
PER_ROW_FITTED, PER_ROW_SCORED = 0.25, 0.12
MOST_PREDICTIONS = 100_000
# Work that nobody would notice: so many predictions or, of a very wide table, so many cells.
FREE_PREDICTIONS, FREE_CELLS = 800, 4_000_000
# Fewer rows than this say little of a column, so a small budget goes to fewer columns.
ROWS_WANTED = 300
FEWEST_COLUMNS, MOST_COLUMNS = 8, 30
ROWS_SCREENED = 500


def predictions_allowed(evaluation: Evaluation, model: Predictor) -> int:
    splits, learner = evaluation.splits, evaluation.learner
    n_passes, per_row = 1 + evaluation.n_splits * (not evaluation.has_shortcut), PER_ROW_FITTED
    if learner.works_when_asked(model):
        n_passes, per_row = 1 + splits.estimator.passes(splits.sample), PER_ROW_SCORED
    if learner.fits_each_k:
        per_row = PER_ROW_SCORED * len(evaluation.grid)
    free = min(FREE_PREDICTIONS, FREE_CELLS / len(splits.sample.table.schema.names))
    return int(np.clip(per_row * len(splits.sample.rows) * n_passes, free, MOST_PREDICTIONS))


def columns_to_measure(model: Predictor, table: Table, found: OutOfSample, predictions: int) -> Ints:
    """Positions in `Schema.names`. Of too many, those that the model itself credits, or that its outputs follow."""
    most = int(np.clip(predictions // min(ROWS_WANTED, len(found.rows)), FEWEST_COLUMNS, MOST_COLUMNS))
    promise, n_names = model.importances(table.schema), len(table.schema.names)
    if promise is None:
        promise = np.ones(n_names) if n_names <= most else _association(table, found)
    leading = np.argsort(-promise, kind="stable")[:most]
    return np.sort(leading[promise[leading] > 0])


def chances(table: Table, rows: Ints, weights: Floats, wanted: int) -> Floats:
    """With which to draw about `wanted` of the rows: by weight, and evenly from the classes, as a rare one matters."""
    if wanted >= len(rows):
        return np.ones(len(rows))
    strata = table.schema.target.strata(table.y[rows])
    totals = np.bincount(strata, weights)
    drawn: Floats = np.minimum(weights / totals[strata] * wanted / np.count_nonzero(totals), 1)
    return drawn


def _association(table: Table, found: OutOfSample) -> Floats:
    """The variance of the outputs that each column's levels or quarters explain. Free text comes first."""
    step = 1 + len(found.rows) // ROWS_SCREENED
    x, outputs = table.x[found.rows[::step]], found.outputs[::step] - found.outputs[::step].mean(axis=0)
    quartiles = np.sort(x, axis=0)[[len(x) // 4, len(x) // 2, 3 * len(x) // 4]]
    is_nominal = np.array([column.is_nominal for column in table.schema.columns], np.bool_)
    codes = np.where(is_nominal, x, (x > quartiles[:, None]).sum(axis=0))
    codes = np.where(np.isnan(x), 0, codes + 1).astype(np.intp)
    sizes = codes.max(axis=0) + 1
    bins, owners = (codes + np.cumsum(sizes) - sizes).ravel(), np.repeat(np.arange(len(sizes)), sizes)
    counts = np.bincount(bins, minlength=len(owners))
    squares = sum(np.bincount(bins, np.repeat(each, len(sizes)), len(owners)) ** 2 for each in outputs.T)
    # Each bin explains one row's worth by chance.
    beyond_chance = squares / np.maximum(counts, 1) - outputs.var(axis=0).sum() * (counts > 0)
    explained = np.maximum(np.bincount(owners, beyond_chance, len(sizes)), np.finfo(float).tiny)
    return np.append(explained, np.full(len(table.schema.texts), np.inf))
