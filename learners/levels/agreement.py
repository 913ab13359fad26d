"""How far the examples that share a level agree, and the effect of each level that follows from it.

Everything rests on products of two different examples' centred values. An example is never paired with itself, so a
level of one example is no evidence, and under noise the products average 0 however many levels there are.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import means_by, sums_by
from learners.levels.scoring import ROUNDING, LevelSums, score_columns

# Where a group meets more levels than this on average, levels are compared within groups.
LEVELS_IN_A_GROUP = 2


class Agreement(NamedTuple):
    score: float  # standard normal, or lower, if the levels are noise
    imaginary_rows: float  # the variance within levels over that between them: so many rows of 0 shrink a mean best


class Centred(NamedTuple):
    """What a test reads. Without groups it owes nothing to the levels, so the columns of the same examples share it."""

    values: Floats  # (observations, width): less their mean, and times their weights
    is_joint: bool = False  # whether they make one test together, or one each
    n_directions: float = 1  # in which they vary together


class ExampleLevels:
    """One nominal column of the examples.

    A batch is the examples of one level and one group; without groups, each example. Only agreement between batches
    counts, because only that carries over to new groups. An observation is what varies independently: an example,
    or the mean of a batch where groups keep to their levels. A heavy one has more say in a mean, but is still one.
    """

    def __init__(self, n_levels: int, of_example: Ints, groups: Ints | None, weights: Floats | None = None) -> None:
        self.n_levels, self.of_example, self.groups, self.weights = n_levels, of_example, groups, weights
        every_example = np.arange(len(of_example))
        firsts, self._batch_of_example, self._of_batch = every_example, every_example, of_example
        self._is_crossed = False
        if groups is not None:
            pairs = groups.astype(np.int64) * n_levels + of_example
            _, firsts, self._batch_of_example = np.unique(pairs, return_index=True, return_inverse=True)
            self._of_batch = of_example[firsts]
            self._is_crossed = len(firsts) > LEVELS_IN_A_GROUP * int(np.count_nonzero(np.bincount(groups)))
        # These two have an entry for each observation.
        self._first_example = every_example if self._is_crossed else firsts
        self._of_observation = of_example if self._is_crossed else self._of_batch
        self._sizes = np.bincount(self._of_observation, minlength=n_levels).astype(np.float64)
        self._divisors = np.maximum(self._sizes, 1)[:, None]
        self._freedom = len(self._of_observation) - int(np.count_nonzero(self._sizes))
        self._weights = None  # of the observations, with a mean of 1
        if weights is not None:
            own = weights if self._is_crossed else means_by(self._batch_of_example, weights[:, None])[:, 0]
            self._weights = own / own.mean()

    def agreement(self, values: Floats) -> Agreement:
        """On all of `values` (examples, width) together."""
        score, imaginary_rows = score_columns([self.sums(self.centred(values, is_joint=True))])
        return Agreement(score.item(), imaginary_rows.item())

    def centred(self, values: Floats, is_joint: bool) -> Centred:
        """From (examples, width)."""
        observed = self._observed(values)
        mean = np.einsum("rw->w", _weighted(observed, self._weights)) / len(observed)
        values = _weighted(observed - mean, self._weights)
        if not is_joint or values.shape[1] == 1:
            return Centred(values)
        scatter = values.T @ values
        return Centred(values, True, float(scatter.trace() ** 2 / (np.square(scatter).sum() or np.inf)))

    def sums(self, centred: Centred) -> LevelSums:
        values, is_joint, n_directions = centred
        sums, squares, squared_squares = self._powers(values, is_joint)
        own_products = squares
        if self._is_crossed:
            own_products = self._by_level(_squares(self._by_batch(values), is_joint))
            squared_squares = self._by_level(self._by_batch(_squares(values, is_joint)) ** 2)
        return LevelSums(
            self._divisors,
            _squares(sums, is_joint),
            squares,
            own_products,
            squared_squares,
            self._freedom,
            self._n_pairs,
            n_directions,
            not self._is_crossed,
        )

    def effects(self, values: Floats, agreement: Agreement, folds: Ints | None = None, n_folds: int = 0) -> Floats:
        """(n_folds + 1, n_levels, width): each level's shrunken mean without each fold, and last from all examples.

        An example whose fold is `n_folds` is never held out. A level without examples takes the effect of the last,
        the missing cells, since that is how it is read later.
        """
        cell, n_cells = self._of_observation, (n_folds + 1) * self.n_levels
        if folds is not None:
            cell = cell + self.n_levels * folds[self._first_example]
        observed = _weighted(self._observed(values), self._weights)
        sums = self._sums_by(cell, observed, n_cells).reshape(n_folds + 1, self.n_levels, -1)
        sizes = np.bincount(cell, self._weights, n_cells).reshape(n_folds + 1, self.n_levels, 1)
        for by_fold in (sums, sizes):
            whole = by_fold.sum(axis=0)
            by_fold[:-1], by_fold[-1] = whole - by_fold[:-1], whole
        sums -= sizes * (sums.sum(axis=1, keepdims=True) / np.maximum(sizes.sum(axis=1, keepdims=True), 1))
        means = sums / np.maximum(sizes + agreement.imaginary_rows, 1)
        effects: Floats = np.where(sizes > ROUNDING, means, means[:, -1:])
        return effects

    def between_levels(self, centred: Centred) -> Floats:
        """(width, width): how the values' columns vary together between levels, beyond what noise would give."""
        observed, sizes = centred.values, self._divisors
        sums = self._sums_by(self._of_observation, observed, self.n_levels)
        scatter: Floats = sums.T @ (sums / sizes) - observed.T @ (observed / sizes[self._of_observation])
        return scatter

    def part(self, examples: slice) -> "ExampleLevels":
        groups = None if self.groups is None else self.groups[examples]
        weights = None if self.weights is None else self.weights[examples]
        return ExampleLevels(self.n_levels, self.of_example[examples], groups, weights)

    @property
    def support(self) -> Floats:
        """For each level, its observations apart from its largest batch."""
        largest = np.zeros(self.n_levels)
        np.maximum.at(largest, self._of_batch, self._batch_sizes())
        return self._sizes - largest

    def _powers(self, centred: Floats, is_joint: bool) -> tuple[Floats, ...]:
        """For each level: the sums of the centred values, of their squares, and of the squares of those."""
        squares = _squares(centred, is_joint)
        return tuple(sums_by(self._of_observation, each, self.n_levels) for each in (centred, squares, squares**2))

    def _sums_by(self, index: Ints, values: Floats, length: int) -> Floats:
        return sums_by(index, values, length)

    @cached_property
    def _n_pairs(self) -> float:
        if self._weights is None and not self._is_crossed:
            return self._freedom
        batches = np.bincount(self._batch_of_example[self._first_example], self._weights).astype(np.float64)
        return float(((self._by_level(batches) ** 2 - self._by_level(batches**2)) / np.maximum(self._sizes, 1)).sum())

    def _observed(self, values: Floats) -> Floats:
        if self.groups is None:
            return values
        if self._is_crossed:
            return values - self._means_by(self.groups, values)[self.groups]
        return self._means_by(self._batch_of_example, values)

    def _means_by(self, index: Ints, values: Floats) -> Floats:
        totals = np.bincount(index, self.weights)
        sums = self._sums_by(index, _weighted(values, self.weights), len(totals))
        return sums / np.where(totals > 0, totals, 1)[:, None]

    def _by_batch(self, by_example: Floats) -> Floats:
        return self._sums_by(self._batch_of_example, by_example, len(self._of_batch))

    def _by_level(self, by_batch: Floats) -> Floats:
        return sums_by(self._of_batch, by_batch, self.n_levels)

    def _batch_sizes(self) -> Floats:
        """In observations."""
        return np.bincount(self._batch_of_example[self._first_example]).astype(np.float64)


def _weighted(values: Floats, weights: Floats | None) -> Floats:
    return values if weights is None else values * weights[:, None]


def _squares(values: Floats, is_joint: bool) -> Floats:
    """(rows, tests)"""
    squares: Floats = np.einsum("rw,rw->r", values, values)[:, None] if is_joint else values * values
    return squares
