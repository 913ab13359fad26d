"""How far the examples that share a level agree, and the effect of each level that follows from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.cells import sums_by

# Where a group meets more levels than this on average, levels are compared within groups.
LEVELS_IN_A_GROUP = 2


class Agreement(NamedTuple):
    score: float  # standard normal, or lower, if the levels are noise
    imaginary_rows: float  # the variance within levels over that between them: so many rows of 0 shrink a mean best


NO_AGREEMENT = Agreement(-np.inf, np.inf)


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
        """A score test of the products of `values` (examples, width) over pairs of batches with the same level."""
        observed = self._observed(values)
        observed = observed - observed.mean(axis=0)
        squares, sizes = _squares(observed), np.maximum(self._sizes, 1)
        level_squares = _squares(sums_by(self._of_observation, observed, self.n_levels))
        batch_squares = np.bincount(self._batch_of_observation, squares).astype(np.float64)
        own_products = _squares(sums_by(self._batch_of_observation, observed)) if self._is_crossed else squares

        pairs = (self._sizes**2 - self._by_level(self._batch_sizes**2)) / sizes
        products = (pairs > 0) * (level_squares - self._by_level(own_products)) / sizes
        variances = (pairs > 0) * (self._by_level(batch_squares) ** 2 - self._by_level(batch_squares**2)) / sizes**2
        # Centring has made every pair disagree a little.
        total = products.sum() + squares.mean() * pairs.sum() / len(observed)
        if total <= 0 or variances.sum() <= 0:
            return NO_AGREEMENT

        n_directions = squares.sum() ** 2 / np.square(observed.T @ observed).sum()
        degrees = n_directions * np.sqrt(np.maximum(variances, 0)).sum() ** 2 / variances.sum()
        score = _normal_score(total / np.sqrt(2 * variances.sum() / n_directions), degrees)
        within = (squares.sum() - (level_squares / sizes).sum()) / (len(observed) - np.count_nonzero(self._sizes))
        return Agreement(score, max(within, 0) * pairs.sum() / total)

    def effects(self, values: Floats, agreement: Agreement, is_used: Flags) -> Floats:
        """(n_levels, width): each level's shrunken mean, from the examples used.

        A level without any takes the effect of the last, the missing cells, since that is how it is read later.
        """
        used = is_used[self._first_examples]
        observed, levels = self._observed(values)[used], self._of_observation[used]
        sizes = np.bincount(levels, minlength=self.n_levels)
        sums = sums_by(levels, observed - observed.sum(axis=0) / max(len(observed), 1), self.n_levels)
        effects: Floats = sums / np.maximum(sizes + agreement.imaginary_rows, 1)[:, None]
        effects[sizes == 0] = effects[-1]
        return effects

    def part(self, examples: slice) -> "ExampleLevels":
        groups = None if self.groups is None else self.groups[examples]
        return ExampleLevels(self.n_levels, self.of_example[examples], groups)

    @property
    def support(self) -> Floats:
        """For each level, its observations apart from its largest batch."""
        largest = np.zeros(self.n_levels)
        np.maximum.at(largest, self._batches[0], self._batch_sizes)
        return self._sizes - largest

    def _observed(self, values: Floats) -> Floats:
        if self.groups is None:
            return values
        if self._is_crossed:
            return values - _means_by(self.groups, values)[self.groups]
        return _means_by(self._batches[2], values)

    def _by_level(self, by_batch: Floats) -> Floats:
        return np.bincount(self._batches[0], by_batch, self.n_levels).astype(np.float64)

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
        return self.of_example[self._first_examples]

    @cached_property
    def _batch_of_observation(self) -> Ints:
        return self._batches[2][self._first_examples]

    @cached_property
    def _batch_sizes(self) -> Floats:
        return np.bincount(self._batch_of_observation).astype(np.float64)

    @cached_property
    def _sizes(self) -> Floats:
        return self._by_level(self._batch_sizes)


def _squares(values: Floats) -> Floats:
    squares: Floats = np.einsum("rw,rw->r", values, values)
    return squares


def _means_by(index: Ints, values: Floats) -> Floats:
    return sums_by(index, values) / np.maximum(np.bincount(index), 1)[:, None]


def _normal_score(deviations: float, degrees: float) -> float:
    """For a chi-square so many standard deviations above its mean, by Wilson and Hilferty's cube root."""
    variance = 2 / (9 * degrees)
    return float((np.cbrt(1 + 3 * deviations * np.sqrt(variance)) - 1 + variance) / np.sqrt(variance))
