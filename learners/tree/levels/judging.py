"""Which nominal columns have evidence behind them, and the effects by which to order their levels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from statistics import NormalDist

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.levels.columns import FEW_LEVELS, judged_levels
from learners.tree.growing.columns import prepare_columns, with_ranks_for
from learners.tree.levels.agreement import Observations
from learners.tree.levels.distinct_rows import DistinctRows, kinds_of
from learners.tree.levels.responses import Residuals, TargetResponses, contrasts

# The chance that a column of noise passes a test.
CHANCE = 0.005
# Noise does little harm in a column with fewer groupings than there are rows, as a numeric column has fewer thresholds.
# Leaving such a column out departs from CART and C4.5, so it gets the benefit of the doubt.
CHANCE_WITH_FEW_GROUPINGS = 0.1
MOST_INTERACTIONS = 3
# A level is judged on this many of its rows, which give its mean to a sixteenth of a standard deviation; or on more,
# for as long as the column's rows take little time beside the growing of a tree.
ROWS_PER_LEVEL = 256
ROWS_PER_COLUMN = 8192
SHARE_OF_ROWS = 1 / 8
FIRST_LOOK_ROWS = 1024


@dataclass(frozen=True, eq=False)
class Judge:
    distinct: DistinctRows
    levels_present: dict[int, int]  # for each column to be judged

    def keeps_as_it_is(self, column: int) -> bool:
        """Few levels, with evidence, are left to the exact search."""
        if not self._has_few_levels(column):
            return False
        return column in self._plainly_useful or any(self._evidence(column)) or self._parts_equal_rows(column)

    def effects(self, column: int) -> list[Floats]:
        """An array (FOLDS + 1, levels + 1) for each order in which many levels are worth cutting."""
        if self._has_few_levels(column):
            return []
        return [
            observed.effects(response, self._n_level_numbers(column)) for observed, response in self._evidence(column)
        ]

    def _n_level_numbers(self, column: int) -> int:
        return len(self.distinct.sample.table.schema.columns[column].levels or ()) + 1

    def _has_few_levels(self, column: int) -> bool:
        return self.levels_present[column] <= FEW_LEVELS or self._has_few_groupings(column)

    def _has_few_groupings(self, column: int) -> bool:
        """n levels have about 2 ** (n - 1) groupings."""
        return self.levels_present[column] <= len(self.distinct.rows).bit_length()

    def _evidence(self, column: int) -> Iterator[tuple[Observations, int]]:
        """The responses on which the rows of a level agree beyond chance, the cheapest to find coming first."""
        table, rows = self.distinct.sample.table, self._enough_rows(column)
        chance = CHANCE_WITH_FEW_GROUPINGS if self._has_few_groupings(column) else CHANCE
        yield from _jointly(self._observe(column, rows, self._target(rows)), chance)
        others = [other for other in range(len(table.schema.columns)) if other != column]
        if not others:
            return
        residuals = self._residuals(rows)
        rival = self._strongest_beside(column)
        if rival is not None:
            residuals -= self._strongest[rival][self.distinct.fold[rows], self._levels(rival, rows)]
        if rival is not None or len(self._residuals.tree.column) > 1:
            yield from _jointly(self._observe(column, rows, residuals), CHANCE)
        products = contrasts(table, rows, others) * (residuals @ self._residuals.main_direction)[:, None]
        yield from _singly(self._observe(column, rows, products), CHANCE)

    def _strongest_beside(self, column: int) -> int | None:
        if all(self._has_few_levels(other) for other in self.levels_present if other != column):
            return None
        return next((other for other in self._strongest if other != column), None)

    def _parts_equal_rows(self, column: int) -> bool:
        """Whether the level matters among rows that are equal in all else, as in a parity of three columns or more."""
        table, rows = self.distinct.sample.table, self._enough_rows(column)
        cells = table.x.take(rows, axis=0)
        alike = kinds_of(np.delete(cells, column, axis=1))
        responses = self._target(rows)
        means = np.column_stack([np.bincount(alike, each) for each in responses.T]) / np.bincount(alike)[:, None]
        return _passes(self._observe_by(kinds_of(cells), rows, responses - means[alike]), CHANCE)

    def _enough_rows(self, column: int) -> Ints:
        rows = self.distinct.rows
        enough = max(ROWS_PER_LEVEL, max(ROWS_PER_COLUMN, SHARE_OF_ROWS * len(rows)) / self.levels_present[column])
        levels = self._levels(column, rows)
        # The rows are in random order, so a level has about its share of any first part of them.
        first_part = enough * self._target.dilution * len(rows) / np.bincount(levels).clip(1)
        kept: Ints = rows[np.arange(len(rows)) < first_part.take(levels)]
        return kept

    def _levels(self, column: int, rows: Ints) -> Ints:
        return self.distinct.sample.table.shared(judged_levels)[column].take(rows).astype(np.intp)

    def _observe(self, column: int, rows: Ints, responses: Floats) -> Observations:
        return self._observe_by(self._levels(column, rows), rows, responses)

    def _observe_by(self, level: Ints, rows: Ints, responses: Floats) -> Observations:
        groups = self.distinct.sample.table.groups
        return Observations.of(level, self.distinct.fold[rows], None if groups is None else groups[rows], responses)

    @cached_property
    def _target(self) -> TargetResponses:
        return TargetResponses.of(self.distinct.sample.table, self.distinct.rows)

    @cached_property
    def _plainly_useful(self) -> set[int]:
        """Columns of few levels that a few rows already show to matter, as most do."""
        rows = self.distinct.rows[:FIRST_LOOK_ROWS]
        responses = self._target(rows)
        return {
            column
            for column in filter(self._has_few_levels, self.levels_present)
            if _passes(self._observe(column, rows, responses), CHANCE)
        }

    @cached_property
    def _residuals(self) -> Residuals:
        table = self.distinct.sample.table
        doubtful = [column for column in self.levels_present if column not in self._plainly_useful]
        columns = with_ranks_for(table.shared(prepare_columns), doubtful, np.empty((table.n_rows, 0), np.uint16))
        return Residuals.of(self._target, self.distinct.rows, columns)

    @cached_property
    def _strongest(self) -> dict[int, Floats]:
        """The two columns of many levels that explain most of the residuals, with their effects on those.

        The rough tree cannot use them, and one would drown a weaker column. Effects are (FOLDS + 1, levels + 1,
        responses). Only one is ever taken away, since two may well explain the same thing.
        """
        observed = {}
        for column in filterfalse(self._has_few_levels, self.levels_present):
            rows = self._enough_rows(column)
            observed[column] = self._observe(column, rows, self._residuals(rows))
        useful = [column for column in observed if _passes(observed[column], CHANCE)]
        useful.sort(key=lambda column: -round(observed[column].share_of_variance.sum(), 6))
        return {column: observed[column].effects_as_given(self._n_level_numbers(column)) for column in useful[:2]}


def _passes(observed: Observations, chance: float) -> bool:
    """For uncorrelated responses, whose evidence adds up."""
    return bool(observed.surprise.sum() / np.sqrt(len(observed.surprise)) > _bar(chance))


def _jointly(observed: Observations, chance: float) -> Iterator[tuple[Observations, int]]:
    """Responses that stand for one target are tested as one, and then mixed into those on which levels differ most."""
    if not _passes(observed, chance):
        return
    if len(observed.surprise) > 1:
        observed = observed.along(observed.principal_directions())
    for response, surprise in enumerate(observed.surprise):
        if response == 0 or surprise > _bar(chance):
            yield observed, response


def _singly(observed: Observations, chance: float) -> Iterator[tuple[Observations, int]]:
    """Unrelated responses share the chance."""
    surprise = observed.surprise
    for response in np.argsort(-surprise.round(6), kind="stable")[:MOST_INTERACTIONS].tolist():
        if surprise[response] > _bar(chance / len(surprise)):
            yield observed, response


def _bar(chance: float) -> float:
    return NormalDist().inv_cdf(1 - chance)
