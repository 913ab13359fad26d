"""Tests several nominal columns on the same values, each on as many of the examples as it needs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import lean_kernel
from learners.levels.agreement import Agreement, Centred, ExampleLevels
from learners.levels.columns import judged_levels, n_level_codes
from learners.levels.examples import Examples
from learners.levels.scoring import score_columns
from learners.tree.levels.compiled_levels import CompiledLevels
from learners.tree.levels.residuals import principal_axes

MOST_INTERACTIONS = 3


class Evidence(NamedTuple):
    """Values on which the rows of a column's levels agree beyond chance."""

    column: int
    values: Floats  # (the column's own rows, width)
    agreement: Agreement


@dataclass(frozen=True, eq=False)
class JudgedColumns:
    """Values are given for `rows`, so that they are worked out once for all the columns."""

    rows: Ints
    own: dict[int, Ints]  # the places in `rows` of those that a column is judged on, unless it takes them all
    levels: dict[int, ExampleLevels]  # in those

    @classmethod
    def on_all(cls, examples: Examples, rows: Ints, columns: Iterable[int]) -> "JudgedColumns":
        levels = {column: examples.levels(column, rows, CompiledLevels) for column in columns}
        return cls(rows, {}, levels)

    @classmethod
    def on_first_of_each_level(cls, examples: Examples, most_of_a_level: Mapping[int, int]) -> "JudgedColumns":
        table, rows = examples.sample.table, examples.rows
        is_taken = np.empty((len(most_of_a_level), len(rows)), np.bool_)
        for flags, (column, most) in zip(is_taken, most_of_a_level.items(), strict=True):
            room = np.full(n_level_codes(table.schema, column), most)
            _flag_first_of_each_level(rows, table.shared(judged_levels)[column], room, flags)
        needed = np.flatnonzero(is_taken.any(axis=0))
        rows, own = rows.take(needed), dict[int, Ints]()
        for column, flags in zip(most_of_a_level, is_taken, strict=True):
            own[column] = np.flatnonzero(flags.take(needed))
        return cls(rows, own, {column: examples.levels(column, rows[own[column]], CompiledLevels) for column in own})

    def jointly(self, values: Floats, chances: Mapping[int, float]) -> Iterator[Evidence]:
        """Values that stand for one target are tested as one. `chances` are those of noise passing, by column."""
        for column, scores, imaginary_rows in self._scored(self._centred(values, chances, is_joint=True)):
            if scores[0] > bar(chances[column]):
                yield Evidence(column, self.part_for(column, values), Agreement(scores[0], imaginary_rows[0]))

    def mixtures(self, values: Floats, chances: Mapping[int, float]) -> Iterator[Evidence]:
        """Values that pass jointly, mixed into single ones on which levels differ most."""
        passed = {evidence.column: evidence for evidence in self.jointly(values, chances)}
        if values.shape[1] == 1 or not passed:
            yield from passed.values()
            return
        centred = dict(self._centred(values, passed, is_joint=True))
        scatters = np.array([self.levels[column].between_levels(centred[column]) for column in passed])
        axes = dict(zip(passed, principal_axes(scatters), strict=True))
        mixed = ((column, Centred(centred[column].values @ axes[column])) for column in passed)
        for column, scores, imaginary_rows in self._scored(mixed):
            for place, score in enumerate(scores):
                if score > (-np.inf if place == 0 else bar(chances[column])):
                    mixture = passed[column].values @ axes[column][:, [place]]
                    yield Evidence(column, mixture, Agreement(score, imaginary_rows[place]))

    def interactions(self, products: Floats, columns: list[int], chance: float) -> Iterator[Evidence]:
        """`products` (rows, table columns) are tested singly and share the chance. A column's own is passed over."""
        least = bar(chance / (products.shape[1] - 1))
        for column, scores, imaginary_rows in self._scored(self._centred(products, columns, is_joint=False)):
            scores[column] = -np.inf
            passed = (scores > least).nonzero()[0]
            for place in passed[(-scores[passed].round(6)).argsort(kind="stable")[:MOST_INTERACTIONS]]:
                values = self.part_for(column, products[:, place, None].copy())
                yield Evidence(column, values, Agreement(scores[place], imaginary_rows[place]))

    def part_for(self, column: int, by_row: NDArray[Any]) -> NDArray[Any]:
        return by_row.take(self.own[column], axis=0) if column in self.own else by_row

    def _centred(self, values: Floats, columns: Iterable[int], is_joint: bool) -> Iterator[tuple[int, Centred]]:
        """Worked out once where the columns have the same observations."""
        centred = None
        for column in columns:
            levels = self.levels[column]
            if centred is None or self.own or levels.groups is not None:
                centred = levels.centred(self.part_for(column, values), is_joint)
            yield column, centred

    def _scored(self, tested: Iterable[tuple[int, Centred]]) -> Iterator[tuple[int, Floats, Floats]]:
        """Each column with its scores and its imaginary rows."""
        if sums := {column: self.levels[column].sums(centred) for column, centred in tested}:
            yield from zip(sums, *score_columns(list(sums.values())), strict=True)


@lru_cache
def bar(chance: float) -> float:
    """The score that noise passes with this chance."""
    return NormalDist().inv_cdf(1 - chance)


@lean_kernel
def _flag_first_of_each_level(rows: Ints, level_of_row: Ints, room: Ints, flags: Flags) -> None:
    """Fills `flags` (rows,): whether each row's level still had `room` (levels,)."""
    for index in range(len(rows)):
        level = level_of_row[np.uintp(rows[index])]
        room[level] -= 1
        flags[index] = room[level] >= 0
