"""All that naive Bayes needs to know of a sample, and the formulas over it.

Arrays end in (columns, classes). The formulas accept more axes before those, so that one for each left-out row
gives leave-one-out without a refit. Rows are counted by their weights.

NumPy is slow where a short axis is the innermost, so arrays with an axis for the rows are in Fortran's order.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import level_codes, slices
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.fitting.encoding import Encoding
from learners.fitting.many_levels import CONVINCING_SCORE
from learners.levels.columns import TRUSTED_LEVELS, columns_of_many_levels
from learners.store.parts import Part, check_array, check_indices

# Each class's variance takes in this much of a row with the column's own variance, so that it is never 0.
BORROWED_ROWS = 0.1
TINY = 1e-300


def total(by_class: Floats) -> Floats:
    summed: Floats = np.einsum("...c->...", by_class)
    return summed


def n_seen(by_class: Floats) -> Floats:
    return total(np.sign(by_class))


def x_log_x(counts: Floats) -> Floats:
    products: Floats = counts * np.log(np.maximum(counts, TINY))
    return products


class Gaussians(NamedTuple):
    """A normal distribution for each numeric column and class."""

    rows: Floats
    mean: Floats
    variance: Floats
    overall_variance: Floats  # of each column

    @classmethod
    def of(cls, moments: Iterable[Floats]) -> "Gaussians":
        """`moments` stacks the number of cells present, their sum and their sum of squares."""
        rows, sums, squares = moments
        all_rows = np.maximum(total(rows), TINY)
        overall_mean = total(sums) / all_rows
        overall_variance = np.maximum(total(squares) / all_rows - overall_mean**2, 1e-12)
        mean = np.where(rows > 0, sums / np.maximum(rows, TINY), overall_mean[..., None])
        scatter = np.maximum(squares - sums * mean, 0) * (rows > 0)
        variance = (scatter + BORROWED_ROWS * overall_variance[..., None]) / (rows + BORROWED_ROWS)
        return cls(rows, mean, variance, overall_variance)

    def log_densities(self, scores: Floats) -> Floats:
        """(rows, columns, classes); 0 for a missing cell."""
        misses = np.subtract(np.asfortranarray(scores)[..., None], self.mean, order="F")
        densities: Floats = -0.5 * (np.log(self.variance) + misses**2 / self.variance)
        densities[np.isnan(misses)] = 0
        return densities

    @property
    def merit(self) -> Floats:
        """The log-likelihood gained by a mean for each class, less the parameters that it takes."""
        all_rows = np.maximum(total(self.rows), TINY)
        within = total(self.rows * self.variance) / all_rows
        gain = 0.5 * all_rows * np.log(self.overall_variance / np.maximum(within, TINY))
        merit: Floats = gain - (n_seen(self.rows) - 1)
        return merit


def nominal_merit(cell_terms: Floats, present: Floats, n_levels_seen: Floats) -> Floats:
    """The log-likelihood gained by a distribution for each class, less the parameters that it takes.

    `cell_terms` is the sum of x log x over a column's counts by level and class, less that over its counts by level.
    """
    gain = cell_terms - total(x_log_x(present)) + x_log_x(total(present))
    parameters = (n_levels_seen - 1) * (n_seen(present) - 1)
    merit = gain - parameters
    # Noise gains half a chi-square. A column of several levels that chance could explain goes behind the others.
    by_chance = (n_levels_seen > TRUSTED_LEVELS) * CONVINCING_SCORE * np.sqrt(np.maximum(parameters, 0) / 2)
    merit = np.where(merit + parameters / 2 > by_chance, merit, merit - by_chance)
    return np.where(n_levels_seen > 1, merit, -np.inf)


def log_frequencies(matching: Floats, present: Floats, n_levels: Ints) -> Floats:
    """Laplace's rule: one more row of each level in each class."""
    frequencies: Floats = np.log((matching + 1) / (present + n_levels[:, None]))
    return frequencies


@dataclass(frozen=True, eq=False)
class Tallies(Part):
    kind: ClassVar[str] = "tallies"

    class_rows: Floats
    encoding: Encoding  # for the numeric columns that vary
    moments: Floats  # (3, numeric columns, classes), of z-scores
    nominal: Ints
    n_levels: Ints
    level_rows: Floats  # (levels, classes), one nominal column after another

    @classmethod
    def of(cls, sample: Sample) -> "Tallies":
        table, encoding, n_classes = sample.table, Encoding.plain(sample), sample.table.schema.n_outputs
        nominal = _nominal_columns(sample)
        n_levels = np.array([len(table.schema.columns[index].levels or ()) for index in nominal], np.int32)
        n_numeric = len(encoding.numeric)
        moments, level_rows = np.zeros((3, n_numeric, n_classes)), np.zeros((n_levels.sum(), n_classes))
        tallies = cls(np.zeros(n_classes), encoding, moments, nominal, n_levels, level_rows)
        for part in slices(len(sample.rows), 4 * len(table.schema.columns)):
            rows = sample.rows[part]
            tallies._add(table.x[rows], table.y[rows], sample.weights[rows])
        return tallies

    def _add(self, x: Floats, y: Ints, weights: Floats) -> None:
        n_classes = len(self.class_rows)
        np.add.at(self.class_rows, y, weights)
        cells = (np.arange(self.moments.shape[1]) * n_classes + y[:, None]).ravel()
        for moment, terms in zip(self.moments, moments_of(self.scores(x), weights), strict=True):
            np.add.at(moment.reshape(-1), cells, terms.ravel())
        levels, is_present = self.levels(x)
        np.add.at(
            self.level_rows.reshape(-1),
            (levels * n_classes + y[:, None]).ravel(),
            (is_present * weights[:, None]).ravel(),
        )

    def scores(self, x: Floats) -> Floats:
        return self.encoding.scaled(x, missing=np.nan)

    def levels(self, x: Floats) -> tuple[Ints, Floats]:
        """Each nominal cell's line in `level_rows`, and 1 where the cell is present."""
        codes = level_codes(x[:, self.nominal])
        return self._first_levels + np.maximum(codes, 0), (codes >= 0).astype(np.float64)

    def by_column(self, by_level: Floats) -> Floats:
        return np.add.reduceat(by_level, self._first_levels) if len(by_level) else by_level

    @property
    def _first_levels(self) -> Ints:
        firsts: Ints = np.cumsum(self.n_levels) - self.n_levels
        return firsts

    @property
    def cell_terms(self) -> Floats:
        return self.by_column(total(x_log_x(self.level_rows)) - x_log_x(total(self.level_rows)))

    @property
    def n_levels_seen(self) -> Floats:
        return self.by_column(np.sign(total(self.level_rows)))

    @property
    def merit(self) -> Floats:
        """For the numeric columns, then the nominal ones; minus infinity for a column that does not vary."""
        nominal = nominal_merit(self.cell_terms, self.by_column(self.level_rows), self.n_levels_seen)
        return np.concatenate([Gaussians.of(self.moments).merit, nominal])

    def evidence(self, x: Floats) -> Floats:
        """(rows, columns, classes): the log-likelihood of each cell, with the columns as in `merit`."""
        levels, is_present = self.levels(x)
        nominal = log_frequencies(self.level_rows[levels], self.by_column(self.level_rows), self.n_levels)
        return np.hstack([Gaussians.of(self.moments).log_densities(self.scores(x)), nominal * is_present[..., None]])

    def check(self, schema: Schema) -> None:
        self.encoding.check(schema)
        check_array("class_rows", self.class_rows, (schema.n_outputs,))
        check_array("moments", self.moments, (3, len(self.encoding.numeric), schema.n_outputs))
        check_indices("nominal", self.nominal, (None,), len(schema.columns))
        check_array("level_rows", self.level_rows, (self.n_levels.sum(), schema.n_outputs))
        if self.n_levels.tolist() != [len(schema.columns[index].levels or ()) for index in self.nominal]:
            raise ValueError("the levels do not fit the columns")
        if self.level_rows.min(initial=0) < 0 or self.class_rows.min() < 0 or not self.class_rows.any():
            raise ValueError("the counts are not those of a sample")


def _nominal_columns(sample: Sample) -> Ints:
    """Without noise of many levels. The ranking would put it last, but luck could still choose it."""
    schema = sample.table.schema
    if noise := columns_of_many_levels(schema):
        noise -= Encoding.of(sample).columns
    return np.array([at for at, column in enumerate(schema.columns) if column.levels and at not in noise], np.int32)


def moments_of(scores: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each is (rows, columns): what each row adds to the moments of its class."""
    is_missing = np.isnan(scores)
    present, values = ~is_missing * weights[:, None], np.where(is_missing, 0, scores)
    return present, present * values, present * values**2
