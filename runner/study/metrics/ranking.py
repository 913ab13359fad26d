"""Rows in the order of their scores, which is all that AUC, average precision and F1 read.

A line is one list of scores for the rows: one member's probabilities of one class. Many lines are ranked at once.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints

EVEN_ODDS = 0.5


class Weights(NamedTuple):
    """(lines, steps): of the rows at each step that have the line's class, and of those that have not."""

    own: Floats
    others: Floats


@dataclass(frozen=True, eq=False)
class Ranking:
    """Rows with equal scores share a step. A line with fewer steps than another ends in empty ones."""

    scores: Floats  # (lines, steps), highest first; 0 at an empty step
    _cells: Ints  # (lines, rows): places in a flattened (lines, steps, others and own)

    @classmethod
    def of(cls, scores: Floats, is_own: Flags) -> "Ranking":
        """Both are (lines, rows)."""
        lines = np.arange(len(scores))[:, None]
        order = np.argsort(-scores, axis=1) + lines * scores.shape[1]
        falling = scores.take(order)
        steps = np.zeros(scores.shape, np.intp)
        np.cumsum(falling[:, 1:] != falling[:, :-1], axis=1, out=steps[:, 1:])
        by_step = np.zeros((len(scores), steps[:, -1].max() + 1))
        steps += lines * by_step.shape[1]
        by_step.ravel()[steps] = falling
        cells = np.empty_like(steps)
        cells.ravel()[order] = 2 * steps
        return cls(by_step, cells + is_own)

    def weights(self, by_row: Floats) -> Weights:
        repeated = np.broadcast_to(by_row, self._cells.shape).ravel()
        sums = np.bincount(self._cells.ravel(), repeated, 2 * self.scores.size).reshape(*self.scores.shape, 2)
        return Weights(own=sums[..., 1].astype(np.float64), others=sums[..., 0].astype(np.float64))

    def by_row(self, own: Floats, others: Floats) -> Floats:
        """(lines, rows), from a value at each step for the rows that have the class, and one for the others."""
        return np.stack([others, own], axis=-1).take(self._cells)

    def best_thresholds(self, by_row: Floats) -> Floats:
        """(lines,): midway between the last score that the best F1 accepts and the next.

        Where no row has the class, every threshold has an F1 of 0, and the class is given only if it is likely.
        """
        own, others = self.weights(by_row)
        hits = own.cumsum(axis=1)
        last = np.argmax(ratio(hits, (own + others).cumsum(axis=1) + hits[:, -1:]), axis=1, keepdims=True)
        following = np.pad(self.scores[:, 1:], ((0, 0), (0, 1)))
        thresholds = np.take_along_axis((self.scores + following) / 2, last, axis=1)[:, 0]
        return np.where(hits[:, -1] > 0, thresholds, EVEN_ODDS)


def from_end(values: Floats) -> Floats:
    """Along the last axis, the sum from each place to the end."""
    return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]


def ratio(above: Floats, below: Floats) -> Floats:
    """0 where there is nothing below."""
    quotient: Floats = above / np.where(below > 0, below, np.inf)
    return quotient
