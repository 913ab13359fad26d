"""Out-of-sample losses, summed by block of rows and by split: all that is needed later, in bounded memory."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.sample import Sample

# Blocks x k stays near this many cells, so far as the limits on the number of blocks allow.
CELLS, FEWEST_BLOCKS, MOST_BLOCKS = 2**18, 128, 1024
FEWEST_STRETCHES_OF_TIME = 64
# Past this many splits, as in leave-one-out, several share an entry in the errors kept for paired tests.
MOST_PAIRED = 1000


def most_blocks(n_members: int) -> int:
    return min(max(CELLS // n_members, FEWEST_BLOCKS), MOST_BLOCKS)


class Placed(NamedTuple):
    """The blocks that some rows touch, and for each row the index of its own among them."""

    touched: Ints
    within: Ints


class Blocks:
    """Deals whole units into blocks as splits first score them, so that a fold touches only its own tenth of them.

    Blocks are random, and so independent of each other. With time they are stretches of it, long enough to hold
    errors that come in runs.
    """

    def __init__(self, sample: Sample, most: int, rng: np.random.Generator) -> None:
        self.count = min(sample.n_units, most)
        self._unit_of_row = np.zeros(sample.table.n_rows, np.intp)
        self._unit_of_row[sample.rows] = sample.units
        self._block_of_unit = np.full(sample.n_units, -1, np.intp)
        self._grouped, self._dealt, self._rng = sample.table.groups is not None, 0, rng
        if sample.table.time is not None:
            self.count = min(self.count, max(4 * math.isqrt(sample.n_units), FEWEST_STRETCHES_OF_TIME))
            latest = np.full(sample.n_units, -np.inf)
            np.maximum.at(latest, sample.units, sample.table.time[sample.rows])
            self._deal(np.argsort(latest, kind="stable"))
        elif self.count == sample.n_units:
            self._deal(np.arange(sample.n_units))

    def place(self, rows: Ints) -> Placed:
        units = self._unit_of_row[rows]
        if self._dealt < len(self._block_of_unit):
            fresh = units[self._block_of_unit[units] < 0]
            self._deal(self._rng.permutation(np.unique(fresh) if self._grouped else fresh))
        blocks = self._block_of_unit[units]
        is_touched = np.zeros(self.count, np.bool_)
        is_touched[blocks] = True
        return Placed(is_touched.nonzero()[0], is_touched.cumsum()[blocks] - 1)

    def _deal(self, units: Ints) -> None:
        turns = np.arange(self._dealt, self._dealt + len(units))
        self._block_of_unit[units] = turns * self.count // len(self._block_of_unit)
        self._dealt += len(units)


class Score(NamedTuple):
    """One split's losses."""

    sums: Floats  # (blocks touched, k)
    weights: Floats  # the rows in each of those blocks
    moments: Floats  # (3, k): the total of the sums, of their squares, and of their products with the weights
    fitted: Flags

    @classmethod
    def of(cls, sums: Floats, weights: Floats, fitted: Flags) -> "Score":
        with np.errstate(over="ignore", invalid="ignore"):
            squares = np.einsum("bk,bk->k", sums, sums)
            moments = np.array([sums.sum(axis=0), squares, np.einsum("b,bk->k", weights, sums)])
        # A model whose loss overflows is no more use than one that could not be fitted.
        fitted = fitted & np.isfinite(squares)
        if not fitted.all():
            sums[:, ~fitted] = moments[:, ~fitted] = 0
        return cls(sums, weights, moments, fitted)


@dataclass(frozen=True, eq=False)
class Losses:
    """NaN where any split could not fit k: an average over the splits that could would flatter it."""

    sums: Floats  # (blocks, k), scaled as if each row had been scored once
    sizes: Floats  # the rows of each block that were scored at all
    mean: Floats
    se: Floats
    by_split: Floats  # (splits, k): mean losses
    scored: Flags  # for each table row


class Tally:
    def __init__(self, sample: Sample, blocks: Blocks, n_members: int, n_splits: int) -> None:
        self._sample, self._blocks = sample, blocks
        self._sums, self._weights = np.zeros((blocks.count, n_members)), np.zeros(blocks.count)
        self._moments, self._squared_weights = np.zeros((3, n_members)), 0.0
        n_paired = min(n_splits, MOST_PAIRED)
        self._split_sums, self._split_weights = np.zeros((n_paired, n_members)), np.zeros(n_paired)
        self._scored, self._fitted = np.zeros(sample.table.n_rows, np.bool_), np.ones(n_members, np.bool_)
        self._splits = 0

    def add_split(self, rows: Ints, touched: Ints, score: Score) -> None:
        self._add(rows, touched, score)
        slot = self._splits % MOST_PAIRED
        self._split_sums[slot] += score.moments[0]
        self._split_weights[slot] += score.weights.sum()
        self._splits += 1

    def add_rows(self, rows: Ints, losses: Floats, fitted: Flags) -> None:
        """`losses` is (rows, k), and each row was a split of its own."""
        counts = self._sample.counts[rows].astype(np.float64)
        score = Score.of(losses * counts[:, None], counts, fitted)
        touched, index = self._blocks.place(rows)
        by_block = _summed_by(index, score.sums, len(touched))
        self._add(rows, touched, score._replace(sums=by_block), np.bincount(index, counts).astype(np.float64))
        slots = (self._splits + np.arange(len(rows))) % MOST_PAIRED
        self._split_sums += _summed_by(slots, score.sums, len(self._split_sums))
        self._split_weights += np.bincount(slots, counts, len(self._split_sums))
        self._splits += len(rows)

    def _add(self, rows: Ints, touched: Ints, score: Score, weights: Floats | None = None) -> None:
        self._sums[touched] += score.sums
        self._weights[touched] += score.weights if weights is None else weights
        self._moments += score.moments
        self._squared_weights += float(score.weights @ score.weights)
        self._scored[rows] = True
        self._fitted &= score.fitted

    def losses(self) -> Losses:
        """The standard error is that of scoring each row once, however many times the splits scored it."""
        rows = self._scored.nonzero()[0]
        touched, index = self._blocks.place(rows)
        sizes = np.zeros(self._blocks.count)
        sizes[touched] = np.bincount(index, self._sample.counts[rows])
        self._sums *= (sizes / np.maximum(self._weights, 1))[:, None]
        total, squares, products = self._moments
        pooled = total / self._weights.sum()
        scatter = np.maximum(squares - 2 * pooled * products + pooled**2 * self._squared_weights, 0)
        variance = scatter / self._weights.sum() / sizes.sum() * len(touched) / max(len(touched) - 1, 1)
        unfitted = np.where(self._fitted, 0, np.nan)
        by_split = self._split_sums[: self._splits] / self._split_weights[: self._splits, None]
        mean = self._sums.sum(axis=0) / sizes.sum()
        return Losses(self._sums, sizes, mean + unfitted, np.sqrt(variance) + unfitted, by_split, self._scored)


def _summed_by(index: Ints, values: Floats, n_sums: int) -> Floats:
    width = values.shape[1]
    cells = (index[:, None] * width + np.arange(width)).ravel()
    return np.bincount(cells, values.ravel(), n_sums * width).astype(np.float64, copy=False).reshape(n_sums, width)
