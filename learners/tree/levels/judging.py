"""Which nominal columns have evidence behind them, and the effects by which to order their levels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import means_by, row_hashes
from learners.core.table import Table
from learners.core.target import Amount
from learners.levels.columns import FEW_LEVELS, judged_levels
from learners.levels.examples import Examples
from learners.levels.responses import Responses
from learners.tree.growing.columns import prepare_columns
from learners.tree.levels.compiled_levels import CompiledLevels
from learners.tree.levels.contrasts import contrasts
from learners.tree.levels.evidence import Evidence, JudgedColumns, bar
from learners.tree.levels.residuals import DECIMALS, Residuals

FOLDS = 5
MOST_RESPONSES = 12
# The chance that a column of noise passes a test.
CHANCE = 0.005
# Noise does little harm in a column with fewer groupings than there are rows, as a numeric column has fewer thresholds.
# Leaving such a column out departs from CART and C4.5, so it gets the benefit of the doubt.
CHANCE_WITH_FEW_GROUPINGS = 0.1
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
        return column in self._plainly_useful or bool(self._evidence[column]) or self._parts_equal_rows(column)

    def effects(self, column: int) -> list[Floats]:
        """An array (FOLDS + 1, levels + 1) for each order in which many levels are worth cutting."""
        if self._has_few_levels(column):
            return []
        return [(self._effects(each)[..., 0] / each.values.std()).round(DECIMALS) for each in self._evidence[column]]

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

    @cached_property
    def _plainly_useful(self) -> set[int]:
        """Columns of few levels that a few rows already show to matter, as most do."""
        few = list(filter(self._has_few_levels, self.levels_present))
        judged = JudgedColumns.on_all(self.examples, self.examples.rows[:FIRST_LOOK_ROWS], few)
        return {evidence.column for evidence in judged.jointly(self._target(judged.rows), dict.fromkeys(few, CHANCE))}

    @cached_property
    def _doubtful(self) -> JudgedColumns:
        rows, columns = self.examples.rows, [each for each in self.levels_present if each not in self._plainly_useful]
        if len(rows) <= ROWS_PER_COLUMN:
            return JudgedColumns.on_all(self.examples, rows, columns)
        rows_per_column = max(ROWS_PER_COLUMN, SHARE_OF_ROWS * len(rows))
        most_of_a_level = {
            column: round(max(ROWS_PER_LEVEL, rows_per_column / self.levels_present[column]) * self._dilution)
            for column in columns
        }
        return JudgedColumns.on_first_of_each_level(self.examples, most_of_a_level)

    @cached_property
    def _doubtful_folds(self) -> Ints:
        return self.folds[self._doubtful.rows]

    @cached_property
    def _evidence(self) -> dict[int, list[Evidence]]:
        """The cheapest test comes first. Few levels need pass only one, and many get an order from each."""
        found: dict[int, list[Evidence]] = {column: [] for column in self._doubtful.levels}
        tests = [self._on_target, self._on_residuals, self._on_interactions]
        for test in tests if len(self._table.schema.columns) > 1 else tests[:1]:
            for evidence in test([column for column in found if not (found[column] and self._has_few_levels(column))]):
                found[evidence.column].append(evidence)
        return found

    def _on_target(self, columns: list[int]) -> Iterator[Evidence]:
        chances = {each: CHANCE_WITH_FEW_GROUPINGS if self._has_few_groupings(each) else CHANCE for each in columns}
        return self._doubtful.mixtures(self._target(self._doubtful.rows), chances)

    def _on_residuals(self, columns: list[int]) -> Iterator[Evidence]:
        for rival, beside_it in self._by_rival(columns).items():
            if rival is not None or len(self._rough_tree.tree.column) > 1:
                yield from self._doubtful.mixtures(self._residuals_beside(rival), dict.fromkeys(beside_it, CHANCE))

    def _on_interactions(self, columns: list[int]) -> Iterator[Evidence]:
        for rival, beside_it in self._by_rival(columns).items():
            residuals = self._residuals_beside(rival) @ self._rough_tree.main_direction
            yield from self._doubtful.interactions(self._contrasts * residuals[:, None], beside_it, CHANCE)

    def _parts_equal_rows(self, column: int) -> bool:
        """Whether the level matters among rows that are equal in all else, as in a parity of three columns or more."""
        rows = self._doubtful.part_for(column, self._doubtful.rows)
        cells, responses = self._table.x.take(rows, axis=0), self._target(rows)
        kinds, alike = np.unique(row_hashes(np.delete(cells, column, axis=1)), return_inverse=True)
        if len(kinds) == len(rows):
            return False
        equal = np.unique(row_hashes(cells), return_inverse=True)[1]
        levels = CompiledLevels(int(equal.max()) + 1, equal, self.examples.groups_of(rows))
        return levels.agreement(responses - means_by(alike, responses)[alike]).score > bar(CHANCE)

    def _effects(self, evidence: Evidence) -> Floats:
        """(FOLDS + 1, levels + 1, width)"""
        column, values, agreement = evidence
        folds = self._doubtful.part_for(column, self._doubtful_folds)
        return self._doubtful.levels[column].effects(values, agreement, folds, FOLDS)

    def _by_rival(self, columns: list[int]) -> dict[int | None, list[int]]:
        """The columns, by the strongest other column of many levels."""
        by_rival: dict[int | None, list[int]] = {}
        for column in columns:
            has_rivals = any(not self._has_few_levels(other) for other in self.levels_present if other != column)
            rival = next((other for other in self._strongest if other != column), None) if has_rivals else None
            by_rival.setdefault(rival, []).append(column)
        return by_rival

    @cached_property
    def _strongest(self) -> dict[int, Floats]:
        """The two columns of many levels that explain most of the residuals, with the part of those that each explains.

        The rough tree cannot use them, and one would drown a weaker column. Only one is ever taken away, since two may
        well explain the same thing.
        """
        many = {column: CHANCE for column in self.levels_present if not self._has_few_levels(column)}
        passed = self._doubtful.jointly(self._residuals, many)
        strongest = sorted(passed, key=lambda evidence: round(evidence.agreement.imaginary_rows, 6))[:2]
        rows, levels = self._doubtful.rows, self._table.shared(judged_levels)
        return {each.column: self._effects(each)[self._doubtful_folds, levels[each.column][rows]] for each in strongest}

    def _residuals_beside(self, rival: int | None) -> Floats:
        return self._residuals if rival is None else self._residuals - self._strongest[rival]

    @cached_property
    def _residuals(self) -> Floats:
        return self._rough_tree(self._doubtful.rows)

    @cached_property
    def _contrasts(self) -> Floats:
        return contrasts(self._table.schema, self._table.x.take(self._doubtful.rows, axis=0))

    @cached_property
    def _rough_tree(self) -> Residuals:
        columns = self._table.shared(prepare_columns)
        others = np.array([column for column in columns.searched if column not in self._doubtful.levels], np.intp)
        return Residuals.of(self._target, self.examples, columns._replace(searched=others))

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
