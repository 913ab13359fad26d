"""Prediction intervals for an amount.

The size of a model's misses is itself modelled, from the prediction and from the few columns that tell of it. Each
out-of-sample miss is divided by its expected size, and the ranks of those ratios give the interval (conformal
prediction), so the share of rows that it covers does not depend on that model being right.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.schema import Schema
from learners.core.table import Table
from learners.core.wrapped import AroundOne
from learners.store.parts import Part, check_array

PREDICTION = -1  # in place of a column's number
MOST_FACTORS, MOST_BINS, FEWEST_ROWS_IN_BIN = 3, 10, 25
MOST_ROWS, MOST_CELLS, MOST_RATIOS = 20_000, 100_000, 2_000
# Rows of ordinary size that each bin is given besides its own, so that none expects to miss by nothing.
IMAGINARY_ROWS = 2


@dataclass(frozen=True, eq=False)
class Factor(Part):
    """How many times their usual size the misses are at some values of a column. Between those, it is interpolated."""

    kind: ClassVar[str] = "factor_of_misses"

    column: int
    values: Floats  # rising
    times: Floats
    where_missing: float

    def of_rows(self, x: Floats, predicted: Floats) -> Floats:
        cells = predicted if self.column == PREDICTION else x[:, self.column]
        times: Floats = np.interp(cells, self.values, self.times)
        if self.column == PREDICTION and len(self.values) > 1:
            # Misses that grow with the prediction go on growing past the last value.
            slope = (self.times[-1] - self.times[0]) / (self.values[-1] - self.values[0])
            times += max(slope, 0) * (cells - self.values[-1]).clip(0)
        return np.where(np.isnan(cells), self.where_missing, times)


@dataclass(frozen=True, eq=False)
class Conformal(Part):
    kind: ClassVar[str] = "conformal"

    factors: tuple[Factor, ...]
    ratios: Floats  # rising: evenly spaced quantiles of (truth - prediction) / expected size
    n_rows: float  # as many equal rows as would tell as much
    is_never_negative: bool

    @classmethod
    def learnt(cls, table: Table, rows: Ints, predicted: Floats, weights: Floats) -> "Conformal":
        """`predicted` and `weights` go with `rows`, which the models that predicted them had not seen."""
        some = np.random.default_rng(0).permutation(len(rows))[:MOST_ROWS]
        rows, predicted, weights = rows[some], predicted[some], weights[some]
        factors, ratios = _factors(table.x[rows], predicted, table.y[rows] - predicted)
        n_rows = float(weights.sum() ** 2 / (weights @ weights))
        levels = (np.arange(n_kept := min(len(ratios), MOST_RATIOS)) + 0.5) / n_kept
        kept = np.quantile(ratios, levels, weights=weights, method="inverted_cdf")
        return cls(factors, kept, n_rows, is_never_negative=bool(table.y.min() >= 0))

    def interval(self, x: Floats, predicted: Floats, ratios: Floats) -> Floats:
        """(rows, 2), for the two `ratios_at` some level."""
        below, above = ratios
        size = math.prod((factor.of_rows(x, predicted) for factor in self.factors), start=np.ones(len(predicted)))
        lower = predicted + min(below, 0) * size
        if self.is_never_negative:
            lower = np.maximum(lower, np.minimum(predicted, 0))
        return np.column_stack([lower, predicted + max(above, 0) * size])

    def check(self, schema: Schema) -> None:
        check_array("ratios", self.ratios, (None,))
        for factor in self.factors:
            check_array("values", factor.values, (None,))
            check_array("times", factor.times, factor.values.shape)
            if factor.column not in range(PREDICTION, len(schema.columns)) or not len(factor.values):
                raise ValueError("the size of the misses depends on no column")

    def ratios_at(self, level: float) -> Floats:
        """Each end leaves out half of the rest. A new ratio is as likely to fall in any gap between the known ones."""
        if not 0 < level < 1:
            raise BestkError(f"The level of an interval lies between 0 and 1, such as 0.9; it cannot be {level:g}.")
        rank = (1 - level) / 2 * (self.n_rows + 1)
        if rank < 1 - 1e-9:
            raise BestkError(
                f"This model was checked on {self.n_rows:,.0f} rows, too few for a level of {level:g}. "
                f"They allow up to {max(math.floor(1000 * (1 - 2 / (self.n_rows + 1))), 0) / 1000:g}."
            )
        share = (rank - 0.5) / self.n_rows
        ends: Floats = np.quantile(self.ratios, [share, 1 - share], method="hazen")
        return ends


@dataclass(frozen=True, eq=False)
class WithIntervals(AroundOne):
    kind: ClassVar[str] = "with_intervals"

    conformal: Conformal

    def check(self, schema: Schema) -> None:
        self.conformal.check(schema)
        self.inner.check(schema)


def _factors(x: Floats, predicted: Floats, misses: Floats) -> tuple[tuple[Factor, ...], Floats]:
    """With the misses divided by them. The prediction comes first, and then whichever column tells most of the rest."""
    n_bins, factors = min(len(misses) // FEWEST_ROWS_IN_BIN, MOST_BINS), list[Factor]()
    screened = slice(max(MOST_CELLS // max(x.shape[1], 1), MOST_BINS * FEWEST_ROWS_IN_BIN))
    bins = _bins(x[screened].T.copy(), n_bins)
    column: int | None = PREDICTION
    while column is not None and n_bins > 1 and misses.any():
        factors.append(_factor(column, predicted if column == PREDICTION else x[:, column], np.abs(misses), n_bins))
        misses = misses / factors[-1].of_rows(x, predicted)
        column = _most_telling(bins, np.abs(misses[screened]), n_bins) if len(factors) < MOST_FACTORS else None
    return tuple(factors), misses


def _bins(cells: Floats, n_bins: int) -> Ints:
    """(columns, rows): bins of about equal size, in which equal cells stay together. Missing cells get `n_bins`."""
    ordered, is_missing, bins = np.sort(cells), np.isnan(cells), np.zeros(cells.shape, np.uint8)
    n_known = cells.shape[1] - np.count_nonzero(is_missing, axis=1, keepdims=True)
    for edge in np.take_along_axis(ordered, (n_known * np.arange(1, n_bins) // n_bins - 1).clip(0), axis=1).T:
        bins += cells > edge[:, None]
    return np.where(is_missing, n_bins, bins)


def _factor(column: int, cells: Floats, sizes: Floats, n_bins: int) -> Factor:
    bins = _bins(np.ascontiguousarray(cells)[None], n_bins)[0]
    counts = np.bincount(bins, minlength=n_bins + 1)
    times = (np.bincount(bins, sizes / sizes.mean(), n_bins + 1) + IMAGINARY_ROWS) / (counts + IMAGINARY_ROWS)
    used = np.flatnonzero(counts[:-1])
    return Factor(column, np.bincount(bins, np.nan_to_num(cells))[used] / counts[used], times[used], float(times[-1]))


def _most_telling(bins: Ints, sizes: Floats, n_bins: int) -> int | None:
    """By the Kruskal-Wallis statistic, if chance would seldom give one as large in any of so many columns."""
    (n_columns, n_rows), (_, of_row, ties) = bins.shape, np.unique(sizes, return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - (ties + n_rows) / 2)[of_row]
    if not (n_columns and ranks.any()):
        return None
    cells, shape = (bins + (n_bins + 1) * np.arange(n_columns)[:, None]).ravel(), (n_columns, n_bins + 1)
    counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
    sums = np.bincount(cells, np.tile(ranks, n_columns), math.prod(shape)).reshape(shape)
    statistic, freedom = (sums**2 / counts.clip(1)).sum(axis=1) / ranks.var(), np.count_nonzero(counts, axis=1) - 1
    # Laurent and Massart's bound: chi-squared passes it with a chance below exp(-surprise).
    surprise = math.log(10 * n_columns)
    excess = statistic - (freedom + 2 * np.sqrt(freedom * surprise) + 2 * surprise)
    return int(excess.argmax()) if excess.max() > 0 else None
