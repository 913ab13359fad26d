"""Which nominal columns have evidence behind them, and the effects by which to order their levels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from statistics import NormalDist

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import means_by, row_hashes
from learners.core.compiled import lean_kernel
from learners.core.table import Table
from learners.core.target import Amount
from learners.levels.agreement import ExampleLevels
from learners.levels.columns import FEW_LEVELS, judged_levels, n_level_codes
from learners.levels.examples import Examples
from learners.levels.responses import Responses
from learners.tree.growing.columns import prepare_columns
from learners.tree.levels.contrasts import contrasts
from learners.tree.levels.residuals import DECIMALS, Residuals, principal_axes

FOLDS = 5
MOST_RESPONSES = 12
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
    examples: Examples
    levels_present: dict[int, int]  # for each column to be judged

    def keeps_as_it_is(self, column: int) -> bool:
        """Few levels, with evidence, are left to the exact search."""
        if not self._has_few_levels(column):
            return False
        if column in self._plainly_useful:
            return True
        rows = self._enough_rows(column)
        evidence = self._evidence(column, rows, self.examples.levels(column, rows))
        return next(evidence, None) is not None or self._parts_equal_rows(column, rows)

    def effects(self, column: int) -> list[Floats]:
        """An array (FOLDS + 1, levels + 1) for each order in which many levels are worth cutting."""
        if self._has_few_levels(column):
            return []
        rows = self._enough_rows(column)
        levels, folds = self.examples.levels(column, rows), self.folds[rows]
        return [
            (levels.effects(values, levels.agreement(values), folds, FOLDS)[..., 0] / values.std()).round(DECIMALS)
            for values in self._evidence(column, rows, levels)
        ]

    @cached_property
    def folds(self) -> Ints:
        """(table rows,)"""
        return self.examples.folds(FOLDS)

    @property
    def _table(self) -> Table:
        return self.examples.sample.table

    def _has_few_levels(self, column: int) -> bool:
        return self.levels_present[column] <= FEW_LEVELS or self._has_few_groupings(column)

    def _has_few_groupings(self, column: int) -> bool:
        """n levels have about 2 ** (n - 1) groupings."""
        return self.levels_present[column] <= len(self.examples).bit_length()

    def _evidence(self, column: int, rows: Ints, levels: ExampleLevels) -> Iterator[Floats]:
        """The values (rows, 1) on which the rows of a level agree beyond chance, the cheapest to find coming first."""
        schema = self._table.schema
        chance = CHANCE_WITH_FEW_GROUPINGS if self._has_few_groupings(column) else CHANCE
        yield from _jointly(levels, self._target(rows), chance)
        others = [other for other in range(len(schema.columns)) if other != column]
        if not others:
            return
        cells = self._table.x.take(rows, axis=0)
        residuals = self._residuals(rows, cells)
        rival = self._strongest_beside(column)
        if rival is not None:
            residuals -= self._strongest[rival][self.folds[rows], self._table.shared(judged_levels)[rival][rows]]
        if rival is not None or len(self._residuals.tree.column) > 1:
            yield from _jointly(levels, residuals, CHANCE)
        products = contrasts(schema, cells, others) * (residuals @ self._residuals.main_direction)[:, None]
        yield from _singly(levels, products, CHANCE)

    def _strongest_beside(self, column: int) -> int | None:
        if all(self._has_few_levels(other) for other in self.levels_present if other != column):
            return None
        return next((other for other in self._strongest if other != column), None)

    def _parts_equal_rows(self, column: int, rows: Ints) -> bool:
        """Whether the level matters among rows that are equal in all else, as in a parity of three columns or more."""
        cells, responses = self._table.x.take(rows, axis=0), self._target(rows)
        alike, equal = (
            np.unique(row_hashes(part), return_inverse=True)[1] for part in (np.delete(cells, column, axis=1), cells)
        )
        levels = ExampleLevels(int(equal.max()) + 1, equal, self.examples.groups_of(rows))
        return _passes(levels, responses - means_by(alike, responses)[alike], CHANCE)

    def _enough_rows(self, column: int) -> Ints:
        rows = self.examples.rows
        enough = max(ROWS_PER_LEVEL, max(ROWS_PER_COLUMN, SHARE_OF_ROWS * len(rows)) / self.levels_present[column])
        room = np.full(n_level_codes(self._table.schema, column), round(enough * self._dilution))
        kept = np.empty_like(rows)
        return kept[: _first_of_each_level(rows, self._table.shared(judged_levels)[column], room, kept)]

    @cached_property
    def _dilution(self) -> float:
        """How many times more rows it takes to meet the rarer classes than were they a quarter."""
        if isinstance(self._table.schema.target, Amount):
            return 1.0
        n_rows = len(self.examples)
        n_rarer = n_rows - int(np.bincount(self._table.y.take(self.examples.rows)).max())
        return max(1.0, 0.25 * n_rows / max(n_rarer, 1))

    @cached_property
    def _target(self) -> Responses:
        return Responses.of(self._table, self.examples.sample.rows, MOST_RESPONSES)

    @cached_property
    def _plainly_useful(self) -> set[int]:
        """Columns of few levels that a few rows already show to matter, as most do."""
        rows = self.examples.rows[:FIRST_LOOK_ROWS]
        responses = self._target(rows)
        return {
            column
            for column in filter(self._has_few_levels, self.levels_present)
            if _passes(self.examples.levels(column, rows), responses, CHANCE)
        }

    @cached_property
    def _residuals(self) -> Residuals:
        columns = self._table.shared(prepare_columns)
        doubtful = self.levels_present.keys() - self._plainly_useful
        others = np.array([column for column in columns.searched if column not in doubtful], np.intp)
        return Residuals.of(self._target, self.examples, columns._replace(searched=others))

    @cached_property
    def _strongest(self) -> dict[int, Floats]:
        """The two columns of many levels that explain most of the residuals, with their effects on those.

        The rough tree cannot use them, and one would drown a weaker column. Effects are (FOLDS + 1, levels + 1,
        responses). Only one is ever taken away, since two may well explain the same thing.
        """
        shrinkage, effects = {}, {}
        for column in filterfalse(self._has_few_levels, self.levels_present):
            rows = self._enough_rows(column)
            levels = self.examples.levels(column, rows)
            residuals = self._residuals(rows, self._table.x.take(rows, axis=0))
            agreement = levels.agreement(residuals)
            if agreement.score > _bar(CHANCE):
                shrinkage[column] = round(agreement.imaginary_rows, 6)
                effects[column] = levels.effects(residuals, agreement, self.folds[rows], FOLDS)
        return {column: effects[column] for column in sorted(shrinkage, key=shrinkage.__getitem__)[:2]}


@lean_kernel
def _first_of_each_level(rows: Ints, level_of_row: Ints, room: Ints, kept: Ints) -> int:
    """Puts `rows` in `kept` for as long as their level has `room` (levels,). Returns how many it kept."""
    n_kept = 0
    for row in rows:
        kept[n_kept] = row
        room[level_of_row[row]] -= 1
        n_kept += room[level_of_row[row]] >= 0
    return n_kept


def _passes(levels: ExampleLevels, values: Floats, chance: float) -> bool:
    return levels.agreement(values).score > _bar(chance)


def _jointly(levels: ExampleLevels, values: Floats, chance: float) -> Iterator[Floats]:
    """Values that stand for one target are tested as one, and then mixed into those on which levels differ most."""
    if not _passes(levels, values, chance):
        return
    if values.shape[1] == 1:
        yield values
        return
    mixtures = values @ principal_axes(levels.between_levels(values))
    for place, score in enumerate(levels.scores(mixtures)):
        if score > (-np.inf if place == 0 else _bar(chance)):
            yield mixtures[:, [place]]


def _singly(levels: ExampleLevels, values: Floats, chance: float) -> Iterator[Floats]:
    """Unrelated values share the chance."""
    scores = levels.scores(values)
    for place in np.argsort(-scores.round(6), kind="stable")[:MOST_INTERACTIONS]:
        if scores[place] > _bar(chance / len(scores)):
            yield values[:, [place]]


def _bar(chance: float) -> float:
    return NormalDist().inv_cdf(1 - chance)
