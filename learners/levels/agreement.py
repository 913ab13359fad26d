"""How far the examples that share a level agree, and the effect of each level that follows from it.

Everything rests on products of two different examples' centred values. An example is never paired with itself, so a
level of one example is no evidence, and under noise the products average 0 however many levels there are.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import means_by, sums_by

# Where a group meets more levels than this on average, levels are compared within groups.
LEVELS_IN_A_GROUP = 2
# Values are of about the size of 1, so anything smaller than this may be a rounding error.
ROUNDING = 1e-12


class Agreement(NamedTuple):
    score: float  # standard normal, or lower, if the levels are noise
    imaginary_rows: float  # the variance within levels over that between them: so many rows of 0 shrink a mean best


@dataclass(frozen=True, eq=False)
class ExampleLevels:
    """One nominal column of the examples.

    A batch is the examples of one level and one group; without groups, each example. Only agreement between batches
    counts, because only that carries over to new groups. An observation is what varies independently: an example,
    or the mean of a batch where groups keep to their levels.
    """

    n_levels: int
    of_example: Ints
    groups: Ints | None

    def agreement(self, values: Floats) -> Agreement:
        """On all of `values` (examples, width) together."""
        score, imaginary_rows = self._test(values, is_joint=True)
        return Agreement(score.item(), imaginary_rows.item())

    def scores(self, values: Floats) -> Floats:
        """(width,): the score of each column of `values` alone."""
        return self._test(values, is_joint=False)[0]

    def effects(self, values: Floats, agreement: Agreement, folds: Ints | None = None, n_folds: int = 0) -> Floats:
        """(n_folds + 1, n_levels, width): each level's shrunken mean without each fold, and last from all examples.

        An example whose fold is `n_folds` is never held out. A level without examples takes the effect of the last,
        the missing cells, since that is how it is read later.
        """
        cell, n_cells = self._of_observation, (n_folds + 1) * self.n_levels
        if folds is not None:
            cell = cell + self.n_levels * folds[self._first_examples]
        observed = self._observed(values)
        sums = sums_by(cell, observed, n_cells).reshape(n_folds + 1, self.n_levels, -1)
        sizes = np.bincount(cell, minlength=n_cells).reshape(n_folds + 1, self.n_levels, 1)
        for by_fold in (sums, sizes):
            whole = by_fold.sum(axis=0)
            by_fold[:-1], by_fold[-1] = whole - by_fold[:-1], whole
        sums -= sizes * (sums.sum(axis=1, keepdims=True) / np.maximum(sizes.sum(axis=1, keepdims=True), 1))
        means = sums / np.maximum(sizes + agreement.imaginary_rows, 1)
        effects: Floats = np.where(sizes > 0, means, means[:, -1:])
        return effects

    def between_levels(self, values: Floats) -> Floats:
        """(width, width): how the columns of `values` vary together between levels, beyond what noise would give."""
        observed, sizes = self._centred(values), np.maximum(self._sizes, 1)[:, None]
        sums = sums_by(self._of_observation, observed, self.n_levels)
        scatter: Floats = sums.T @ (sums / sizes) - observed.T @ (observed / sizes[self._of_observation])
        return scatter

    def part(self, examples: slice) -> "ExampleLevels":
        groups = None if self.groups is None else self.groups[examples]
        return ExampleLevels(self.n_levels, self.of_example[examples], groups)

    @property
    def support(self) -> Floats:
        """For each level, its observations apart from its largest batch."""
        largest = np.zeros(self.n_levels)
        np.maximum.at(largest, self._batches[0], self._batch_sizes)
        return self._sizes - largest

    def _test(self, values: Floats, is_joint: bool) -> tuple[Floats, Floats]:
        """A score test of the products over pairs of batches with the same level: the fields of `Agreement` as arrays.

        The variance goes by the products' own sizes, so that two outliers or rare cases in one level prove nothing.
        """
        square = _squared_lengths if is_joint and values.shape[1] > 1 else np.square
        observed, sizes = self._centred(values), np.maximum(self._sizes, 1)
        squares = square(observed)
        batch_squares = sums_by(self._batch_of_observation, squares) if self._is_crossed else squares
        level_squares = square(sums_by(self._of_observation, observed, self.n_levels))
        own_products = by_level = self._by_level(batch_squares)
        if self._is_crossed:
            own_products = self._by_level(square(sums_by(self._batch_of_observation, observed)))

        # A level has no say if its products are only rounding errors, as where all its values but one are 0.
        squared_products = by_level**2 - self._by_level(batch_squares**2)
        weights = (squared_products > ROUNDING * by_level**2 + ROUNDING**4) / sizes[:, None]
        variances, all_squares = np.abs(squared_products) * weights**2, by_level.sum(axis=0)
        variance = variances.sum(axis=0)
        with np.errstate(all="ignore"):
            # Centring has made every pair disagree a little.
            total = (weights * (level_squares - own_products + squared_products / all_squares)).sum(axis=0)
            n_directions = 1 if square is np.square else all_squares**2 / np.square(observed.T @ observed).sum()
            degrees = n_directions * np.sqrt(variances).sum(axis=0) ** 2 / variance
            score = _normal_score(total / np.sqrt(2 * variance / n_directions), degrees)
            within = (all_squares - (1 / sizes) @ level_squares) / (len(observed) - np.count_nonzero(self._sizes))
            imaginary_rows = np.maximum(within, 0) * self._n_pairs / total
            return np.where(total > 0, score, -np.inf), np.where(total > 0, imaginary_rows, np.inf)

    def _centred(self, values: Floats) -> Floats:
        observed = self._observed(values)
        centred: Floats = observed - np.einsum("rw->w", observed) / len(observed)
        return centred

    def _observed(self, values: Floats) -> Floats:
        if self.groups is None:
            return values
        if self._is_crossed:
            return values - means_by(self.groups, values)[self.groups]
        return means_by(self._batches[2], values)

    def _by_level(self, by_batch: Floats) -> Floats:
        return sums_by(self._batches[0], by_batch, self.n_levels)

    @cached_property
    def _batches(self) -> tuple[Ints, Ints, Ints]:
        """Each batch's level and first example, and each example's batch."""
        if self.groups is None:
            return self.of_example, np.arange(len(self.of_example)), np.arange(len(self.of_example))
        pairs = self.groups.astype(np.int64) * self.n_levels + self.of_example
        _, firsts, batches = np.unique(pairs, return_index=True, return_inverse=True)
        return self.of_example[firsts], firsts, batches

    @cached_property
    def _is_crossed(self) -> bool:
        return self.groups is not None and len(self._batches[0]) > LEVELS_IN_A_GROUP * len(np.unique(self.groups))

    @cached_property
    def _first_examples(self) -> Ints:
        """For each observation."""
        return np.arange(len(self.of_example)) if self._is_crossed else self._batches[1]

    @cached_property
    def _of_observation(self) -> Ints:
        return self.of_example if self._is_crossed else self._batches[0]

    @cached_property
    def _batch_of_observation(self) -> Ints:
        return self._batches[2][self._first_examples]

    @cached_property
    def _batch_sizes(self) -> Floats:
        return np.bincount(self._batch_of_observation).astype(np.float64)

    @cached_property
    def _sizes(self) -> Floats:
        return np.bincount(self._of_observation, minlength=self.n_levels).astype(np.float64)

    @cached_property
    def _n_pairs(self) -> float:
        """The ordered pairs of observations with one level and two batches, each over its level's size."""
        if not self._is_crossed:
            return len(self._of_observation) - int(np.count_nonzero(self._sizes))
        in_one_batch = np.bincount(self._batches[0], self._batch_sizes**2, self.n_levels)
        return float(((self._sizes**2 - in_one_batch) / np.maximum(self._sizes, 1)).sum())


def _squared_lengths(values: Floats) -> Floats:
    """(rows, 1)"""
    squares: Floats = np.einsum("rw,rw->r", values, values)
    return squares[:, None]


def _normal_score(deviations: Floats, degrees: Floats) -> Floats:
    """For a chi-square so many standard deviations above its mean, by Wilson and Hilferty's cube root."""
    variance = 2 / (9 * degrees)
    score: Floats = (np.cbrt(1 + 3 * deviations * np.sqrt(variance)) - 1 + variance) / np.sqrt(variance)
    return score
