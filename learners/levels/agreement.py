"""How far the examples that share a level agree, and the effect of each level that follows from it.

Everything rests on products of two different examples' centred values. An example is never paired with itself, so a
level of one example is no evidence, and under noise the products average 0 however many levels there are.
"""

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
        if groups is not None:
            pairs = groups.astype(np.int64) * n_levels + of_example
            _, firsts, self._batch_of_example = np.unique(pairs, return_index=True, return_inverse=True)
            self._of_batch = of_example[firsts]
        self._is_crossed = groups is not None and len(firsts) > LEVELS_IN_A_GROUP * len(np.unique(groups))
        # These two have an entry for each observation.
        self._first_example = every_example if self._is_crossed else firsts
        self._of_observation = of_example if self._is_crossed else self._of_batch
        self._sizes = np.bincount(self._of_observation, minlength=n_levels).astype(np.float64)
        self._weights = None  # of the observations, with a mean of 1
        if weights is not None:
            own = weights if self._is_crossed else means_by(self._batch_of_example, weights[:, None])[:, 0]
            self._weights = own / own.mean()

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
            cell = cell + self.n_levels * folds[self._first_example]
        observed = _weighted(self._observed(values), self._weights)
        sums = sums_by(cell, observed, n_cells).reshape(n_folds + 1, self.n_levels, -1)
        sizes = np.bincount(cell, self._weights, n_cells).reshape(n_folds + 1, self.n_levels, 1)
        for by_fold in (sums, sizes):
            whole = by_fold.sum(axis=0)
            by_fold[:-1], by_fold[-1] = whole - by_fold[:-1], whole
        sums -= sizes * (sums.sum(axis=1, keepdims=True) / np.maximum(sizes.sum(axis=1, keepdims=True), 1))
        means = sums / np.maximum(sizes + agreement.imaginary_rows, 1)
        effects: Floats = np.where(sizes > ROUNDING, means, means[:, -1:])
        return effects

    def between_levels(self, values: Floats) -> Floats:
        """(width, width): how the columns of `values` vary together between levels, beyond what noise would give."""
        observed, sizes = self._centred(values), np.maximum(self._sizes, 1)[:, None]
        sums = sums_by(self._of_observation, observed, self.n_levels)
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

    def _test(self, values: Floats, is_joint: bool) -> tuple[Floats, Floats]:
        """A score test of the products over pairs of batches with the same level.

        Returns the fields of `Agreement`: as single numbers if the test is joint, and else for each column of `values`.
        The variance goes by the products' own sizes, so that two outliers or rare cases in one level prove nothing.
        """
        observed, sizes = self._centred(values), np.maximum(self._sizes, 1)
        square, sizes = (_squared_lengths, sizes) if is_joint else (np.square, sizes[:, None])
        squares, squared_sums = square(observed), square(sums_by(self._of_observation, observed, self.n_levels))
        batch_squares = sums_by(self._batch_of_example, squares) if self._is_crossed else squares
        own_products = level_squares = self._by_level(batch_squares)
        freedom = len(observed) - np.count_nonzero(self._sizes)
        if self._is_crossed:
            own_products = self._by_level(square(sums_by(self._batch_of_example, observed)))

        squared_products = level_squares**2 - self._by_level(batch_squares**2)
        # A level has no say if its products are only rounding errors, as where all its values but one are 0.
        weights = (squared_products > ROUNDING * level_squares**2 + ROUNDING**4) / sizes
        spreads, all_squares = weights * np.sqrt(np.abs(squared_products)), level_squares.sum(axis=0)
        variance = np.square(spreads).sum(axis=0)
        with np.errstate(all="ignore"):
            # Centring has made every pair disagree a little, unless it was done within groups.
            by_centring = 0 if self._is_crossed else squared_products / all_squares
            total = (weights * (squared_sums - own_products + by_centring)).sum(axis=0)
            is_wide = is_joint and values.shape[1] > 1
            n_directions = all_squares**2 / np.square(observed.T @ observed).sum() if is_wide else 1
            degrees = n_directions * spreads.sum(axis=0) ** 2 / variance
            score = _normal_score(total / np.sqrt(2 * variance / n_directions), degrees)
            within = np.maximum(all_squares - (squared_sums / sizes).sum(axis=0), 0) / freedom
            imaginary_rows = within * self._n_pairs() / total
            return np.where(total > 0, score, -np.inf), np.where(total > 0, imaginary_rows, np.inf)

    def _n_pairs(self) -> float:
        """A pair of observations in two batches counts the product of their weights, over its level's size."""
        if self._weights is None and not self._is_crossed:
            return len(self._of_observation) - int(np.count_nonzero(self._sizes))
        batches = np.bincount(self._batch_of_example[self._first_example], self._weights).astype(np.float64)
        return float(((self._by_level(batches) ** 2 - self._by_level(batches**2)) / np.maximum(self._sizes, 1)).sum())

    def _centred(self, values: Floats) -> Floats:
        observed = self._observed(values)
        mean = np.einsum("rw->w", _weighted(observed, self._weights)) / len(observed)
        return _weighted(observed - mean, self._weights)

    def _observed(self, values: Floats) -> Floats:
        if self.groups is None:
            return values
        if self._is_crossed:
            return values - self._means_by(self.groups, values)[self.groups]
        return self._means_by(self._batch_of_example, values)

    def _means_by(self, index: Ints, values: Floats) -> Floats:
        if self.weights is None:
            return means_by(index, values)
        totals = sums_by(index, self.weights)
        return sums_by(index, _weighted(values, self.weights)) / np.where(totals > 0, totals, 1)[:, None]

    def _by_level(self, by_batch: Floats) -> Floats:
        return sums_by(self._of_batch, by_batch, self.n_levels)

    def _batch_sizes(self) -> Floats:
        """In observations."""
        return np.bincount(self._batch_of_example[self._first_example]).astype(np.float64)


def _weighted(values: Floats, weights: Floats | None) -> Floats:
    return values if weights is None else values * weights[:, None]


def _squared_lengths(values: Floats) -> Floats:
    squares: Floats = np.einsum("rw,rw->r", values, values)
    return squares


def _normal_score(deviations: Floats, degrees: Floats) -> Floats:
    """For a chi-square so many standard deviations above its mean, by Wilson and Hilferty's cube root."""
    variance = 2 / (9 * degrees)
    score: Floats = (np.cbrt(1 + 3 * deviations * np.sqrt(variance)) - 1 + variance) / np.sqrt(variance)
    return score
