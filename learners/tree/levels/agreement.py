"""How far separate rows of one level agree on some responses, and the effect that this gives each level.

Everything rests on products of two different rows' centred responses. A row is never paired with itself, so a level of
one row is no evidence, and under noise the products average 0 however many levels there are.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel
from learners.tree.levels.distinct_rows import FOLDS

# Effects are rounded to this many decimals of a standard deviation, so that rounding errors order no levels.
DECIMALS = 9


@dataclass(frozen=True, eq=False)
class Observations:
    """Independent responses, sorted by level. A group gives one for each level that it has: its mean there."""

    level: Ints  # (observations,)
    fold: Ints  # (observations,)
    responses: Floats  # (observations, responses): each has mean 0, and variance 1 or 0
    spread: Floats  # (responses,): the standard deviation that each had

    @classmethod
    def of(cls, level: Ints, fold: Ints, groups: Ints | None, responses: Floats) -> "Observations":
        if groups is None:
            order = np.argsort(level.astype(np.min_scalar_type(level.max())), kind="stable")
            return cls(level[order], fold[order], *_standardised(responses.take(order, axis=0)))
        cell = level * (int(groups.max()) + 1) + groups
        order = np.argsort(cell)
        starts = _starts(cell[order])
        means = np.add.reduceat(responses[order], starts) / np.diff(starts, append=len(cell))[:, None]
        return cls(level[order[starts]], fold[order[starts]], *_standardised(means))

    def along(self, directions: Floats) -> "Observations":
        """`directions` is (responses, new responses)."""
        return Observations(self.level, self.fold, *_standardised(self.responses @ directions))

    @cached_property
    def surprise(self) -> Floats:
        """(responses,): the agreement within levels, as a standard normal number if levels do not matter."""
        agreement, variance, squared_variances = self._pair_sums
        variance = np.maximum(variance, 1e-12)
        # The sum is skewed like a chi-squared number, which Wilson and Hilferty's cube root makes normal.
        freedom = np.maximum(variance**2 / np.maximum(squared_variances, 1e-24), 1)
        ratio, width = 1 + agreement * np.sqrt(2 / (freedom * variance)), 2 / (9 * freedom)
        surprise: Floats = (np.cbrt(ratio) - 1 + width) / np.sqrt(width)
        return surprise

    @cached_property
    def share_of_variance(self) -> Floats:
        """(responses,): the share that lies between levels, kept clear of 0 and 1."""
        freedom = max(1, len(self.level) - len(_starts(self.level)))
        share: Floats = np.clip(self._pair_sums[0] / freedom, 1e-3, 1 - 1e-3)
        return share

    def principal_directions(self) -> Floats:
        """(responses, responses): mixtures of the responses, those on which levels differ most coming first."""
        responses, starts, sizes = self.responses, _starts(self.level), np.bincount(self.level)[self.level, None]
        sums = np.add.reduceat(responses, starts)
        return principal_axes(sums.T @ (sums / sizes[starts]) - responses.T @ (responses / sizes))

    def effects(self, response: int, n_levels: int) -> Floats:
        """(FOLDS + 1, levels): each level's mean without each fold, and then from all, shrunk as random effects are.

        A level without rows is as unknown as a missing cell, and shares the effect of the last.
        """
        between = self.share_of_variance[response]
        cell = self.fold * n_levels + self.level
        sums, sizes = (
            np.bincount(cell, weights, (FOLDS + 1) * n_levels).reshape(-1, n_levels)
            for weights in (self.responses[:, response], None)
        )
        sums, sizes = sums.sum(axis=0) - sums, sizes.sum(axis=0) - sizes
        effects = sums / (sizes + (1 - between) / between)
        rounded: Floats = np.where(sizes > 0, effects, effects[:, -1:]).round(DECIMALS)
        return rounded

    def effects_as_given(self, n_levels: int) -> Floats:
        """(FOLDS + 1, levels, responses): those of every response, in its own units."""
        return np.stack([self.effects(index, n_levels) * spread for index, spread in enumerate(self.spread)], axis=-1)

    @cached_property
    def _pair_sums(self) -> Floats:
        sums, powers = np.zeros((2, 3, self.responses.shape[1]))
        _sum_pairs(self.level, np.ascontiguousarray(self.responses), powers, sums)
        return np.asarray(sums)


@lean_kernel
def _sum_pairs(level: Ints, responses: Floats, powers: Floats, sums: Floats) -> None:
    """Adds up in `sums` (3, responses) each level's agreement, that number's variance under noise, and its square.

    A level's agreement is the sum of the products of its pairs, over its size. The variance goes by the products' own
    sizes, so that two outliers or rare cases in one level prove nothing. `powers` (3, responses) is room to work in.
    """
    size = 0
    for index in range(len(level)):
        size += 1
        for response in range(responses.shape[1]):
            value = responses[index, response]
            powers[0, response] += value
            powers[1, response] += value * value
            powers[2, response] += (value * value) * (value * value)
        if index + 1 == len(level) or level[index + 1] != level[index]:
            for response in range(responses.shape[1]):
                total, squares, fourths = powers[0, response], powers[1, response], powers[2, response]
                variance = 2 * (squares * squares - fourths) / (size * size)
                sums[0, response] += (total * total - squares) / size
                sums[1, response] += variance
                sums[2, response] += variance * variance
                powers[0, response] = powers[1, response] = powers[2, response] = 0.0
            size = 0


def _standardised(values: Floats) -> tuple[Floats, Floats]:
    """Each column with mean 0 and variance 1, or all 0 if it varies by no more than rounding; and its spread."""
    centred = values - np.einsum("rc->c", values) / len(values)
    spread = np.sqrt(np.einsum("rc,rc->c", centred, centred) / len(values))
    return centred / np.where(spread > 1e-12 * np.abs(values[0]), spread, np.inf), spread


def principal_axes(covariance: Floats) -> Floats:
    """The eigenvectors as columns, by falling eigenvalue, each with its largest entry positive."""
    axes = np.linalg.eigh(covariance)[1][:, ::-1]
    signed: Floats = axes * np.sign(axes[np.abs(axes).round(DECIMALS).argmax(axis=0), np.arange(len(axes))])
    return signed


def _starts(sorted_values: Ints) -> Ints:
    return np.flatnonzero(np.diff(sorted_values, prepend=-1))
