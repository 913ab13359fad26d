"""A resample as a count for each row of one table. The only code that knows strata, groups and time."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.errors import BestkError
from learners.core.table import Derived, Table

# Of the groups with rows both before and after a cut in time, the share that is scored rather than trained on.
STRADDLERS_SCORED = 1 / 3
MOST_REMEMBERED = 12


@dataclass(frozen=True, eq=False)
class Sample:
    """A count of c (int32) means c copies of the row; a row with a count of 0 must influence nothing."""

    table: Table
    counts: Ints

    @classmethod
    def whole(cls, table: Table) -> "Sample":
        return cls(table, np.ones(table.n_rows, np.int32))

    @cached_property
    def rows(self) -> Ints:
        """The rows with a positive count, in table order."""
        return np.flatnonzero(self.counts > 0)

    @cached_property
    def size(self) -> int:
        """The number of rows, copies included."""
        return int(self.counts.sum())

    @cached_property
    def weights(self) -> Floats:
        """For each table row, how much it counts in fitting and scoring: its weight, once for each copy."""
        counts = self.counts.astype(np.float64)
        return counts if self.table.weights is None else counts * self.table.weights

    @cached_property
    def total_weight(self) -> float:
        """What `size` is to rows without weights."""
        return float(self.weights.sum())

    @cached_property
    def units(self) -> Ints:
        """For each of `rows`, the number (0, 1, ...) of what cannot be divided: its group, or else the row itself."""
        if self.table.groups is None:
            return np.arange(len(self.rows))
        groups = self.table.groups[self.rows]
        units: Ints = (np.cumsum(np.bincount(groups) > 0) - 1)[groups]
        return units

    @cached_property
    def n_units(self) -> int:
        return int(self.units.max(initial=-1)) + 1

    @cached_property
    def units_in_each_class(self) -> int:
        """Where the classes present are all of one size, as in a table balanced by design, that size; else 0."""
        if self.table.schema.n_outputs == 1:
            return 0
        sizes = set(np.bincount(self._class_of_unit).tolist()) - {0}
        return sizes.pop() if len(sizes) == 1 else 0

    @property
    def _class_of_unit(self) -> Ints:
        classes = np.empty(self.n_units, np.intp)
        classes[self.units] = self.table.schema.target.strata(self.table.y[self.rows])
        return classes

    @property
    def unit_name(self) -> str:
        return "rows" if self.table.groups is None else "groups"

    def remembered(self, derive: Callable[["Sample"], Derived]) -> Derived:
        """`derive(sample)`, computed once for the candidates that are fitted to these same rows in turn."""
        latest = self.table.shared(_latest_derived)
        key = derive, hashlib.sha256(self.counts.tobytes() + self.weights.tobytes()).digest()
        if (derived := latest.get(key)) is None:
            latest[key] = derived = derive(self)
            for old in list(latest)[:-MOST_REMEMBERED]:
                latest.pop(old, None)
        return cast(Derived, derived)

    def where(self, kept: Flags) -> "Sample":
        """The part of this sample in the table rows flagged."""
        return Sample(self.table, self.counts * kept)

    def weighted(self, weights: Floats | None) -> "Sample":
        return self if weights is self.table.weights else Sample(self.table.weighted(weights), self.counts)

    def weighted_by_class(self, class_weights: Floats) -> "Sample":
        """Each row's own weight, times that of its class."""
        by_class, own = class_weights[self.table.y], self.table.weights
        return self.weighted(by_class if own is None else by_class * own)

    def folds(self, n_folds: int, rng: np.random.Generator, stratified: bool = True) -> Ints:
        """The fold of each table row, or -1 for a row outside the sample. Folds ignore time; `holdout` does not."""
        if n_folds > self.n_units:
            raise BestkError(f"{n_folds} folds need at least {n_folds} {self.unit_name}; there are {self.n_units}.")
        fold_of_unit = np.empty(self.n_units, np.int32)
        turns = np.arange(self.n_units)
        if stratified and self.units_in_each_class >= n_folds:
            # Equal classes stay equal in every fold; else each training majority would be its fold's minority.
            turns %= self.units_in_each_class
        fold_of_unit[self._shuffled_units(rng, stratified)] = turns % n_folds
        fold_of_row = np.full(self.table.n_rows, -1, np.int32)
        fold_of_row[self.rows] = fold_of_unit[self.units]
        return fold_of_row

    def holdout(self, fraction: float, rng: np.random.Generator, stratified: bool = True) -> tuple["Sample", "Sample"]:
        """(train, held out), with `fraction` of the units held out: at random, or the latest of time-ordered rows."""
        if self.n_units < 2:
            raise BestkError(f"Holding rows out needs at least 2 {self.unit_name}; there is {self.n_units}.")
        # Rows that all lie within one gap of time have no future to hold out.
        if len(cuts := self.cuts_in_time(np.array([1 - fraction]))):
            return self.past_and_next(cuts[0], np.inf, rng)
        n_held = min(max(round(fraction * self.n_units), 1), self.n_units - 1)
        evenly_spaced = ((np.arange(n_held) + rng.random()) * self.n_units / n_held).astype(np.intp)
        unit_is_held = np.zeros(self.n_units, np.bool_)
        unit_is_held[self._shuffled_units(rng, stratified)[evenly_spaced]] = True
        held = np.zeros(self.table.n_rows, np.bool_)
        held[self.rows] = unit_is_held[self.units]
        return self.where(~held), self.where(held)

    def cuts_in_time(self, shares: Floats) -> Floats:
        """Distinct times that have about these shares of the rows before them, and each some row before its gap."""
        if self.table.time is None:
            return np.empty(0)
        times, before = np.unique(np.sort(self.table.time[self.rows]), return_index=True)
        has_past = times > times[:1] + self.table.gap
        times, before = times[has_past], before[has_past]
        if not len(times):
            return np.empty(0)
        halfway = (before[:-1] + before[1:]) / 2
        cuts: Floats = np.unique(times[np.searchsorted(halfway, shares * len(self.rows))])
        return cuts

    def past_and_next(self, cut: float, end: float, rng: np.random.Generator) -> tuple["Sample", "Sample"]:
        """The rows before `cut` and its gap, and those from `cut` to just before `end`.

        A group with rows in both is given to one side at random, and loses its rows on the other.
        """
        time, groups = self.table.time, self.table.groups
        assert time is not None
        past = (self.counts > 0) & (time + self.table.gap < cut)
        following = (self.counts > 0) & (time >= cut) & (time < end)
        if groups is not None:
            trained, scored = np.zeros((2, groups.max() + 1), np.bool_)
            trained[groups[past]], scored[groups[following]] = True, True
            straddlers = rng.permutation(np.flatnonzero(trained & scored))
            n_scored = max(round(STRADDLERS_SCORED * len(straddlers)), int(len(straddlers) == scored.sum()))
            trained[straddlers[:n_scored]], scored[straddlers[n_scored:]] = False, False
            past, following = past & trained[groups], following & scored[groups]
        return self.where(past), self.where(following)

    def bootstrap(self, rng: np.random.Generator) -> "Sample":
        """As many units as there are, drawn with replacement."""
        draws = np.bincount(rng.integers(self.n_units, size=self.n_units), minlength=self.n_units)
        counts = self.counts.copy()
        counts[self.rows] *= draws[self.units].astype(np.int32)
        return Sample(self.table, counts)

    def _shuffled_units(self, rng: np.random.Generator, stratified: bool) -> Ints:
        """The units in random order; if stratified, class by class, so that dealing them out balances the classes."""
        order = rng.permutation(self.n_units)
        if not stratified:
            return order
        shuffled_classes = self._class_of_unit[order]
        # Classes line up as the shuffle first meets them, so that their codes play no part.
        first_met = np.zeros(self.table.schema.n_outputs + 1, np.intp)
        first_met[shuffled_classes[::-1]] = np.arange(self.n_units)[::-1]
        place = np.argsort(np.argsort(first_met)).astype(np.int16)
        return order[np.argsort(place[shuffled_classes], kind="stable")]


def _latest_derived(_: Table) -> dict[object, object]:
    return {}
