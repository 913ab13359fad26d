"""Out-of-sample losses, summed by block of rows and by split: all that is needed later, in bounded memory."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.cells import sums_by
from learners.core.sample import Sample
from runner.study.search.blocks import Blocks

# Past this many splits, as in leave-one-out, several share an entry in the errors kept for paired tests.
MOST_PAIRED = 1000


class SplitSums(NamedTuple):
    """One split's losses, by block, and the products of them from which their scatter follows."""

    sums: Floats  # (blocks touched, k)
    weights: Floats  # (blocks touched,)
    total: Floats  # (k,)
    squares: Floats  # (k,)
    products: Floats  # (k,): with the weights
    squared_weights: float
    fitted: Flags  # (k,)

    @classmethod
    def of(cls, sums: Floats, weights: Floats, fitted: Flags) -> "SplitSums":
        with np.errstate(over="ignore", invalid="ignore"):
            total, squares = sums.sum(axis=0), np.einsum("bk,bk->k", sums, sums)
            products = np.einsum("b,bk->k", weights, sums)
        # A model whose loss overflows is no more use than one that could not be fitted.
        fitted = fitted & np.isfinite(squares)
        if not fitted.all():
            sums[:, ~fitted] = total[~fitted] = squares[~fitted] = products[~fitted] = 0
        return cls(sums, weights, total, squares, products, float(weights @ weights), fitted)


@dataclass(frozen=True, eq=False)
class Scores:
    """The errors are NaN where any split could not fit k: an average over the splits that could would flatter it."""

    sums: Floats  # (blocks, k), scaled as if each row had been scored once
    weights: Floats  # (blocks,): of the rows that were scored at all
    error: Floats  # (k,)
    se: Floats  # (k,)
    by_split: Floats  # (splits, k)
    scored: Sample


class Tally:
    """Adds up the splits of one learner. `sample` carries the weights of the rows that are scored."""

    def __init__(self, sample: Sample, blocks: Blocks, n_members: int) -> None:
        self._sample, self._blocks = sample, blocks
        self._sums, self._weights = np.zeros((blocks.count, n_members)), np.zeros(blocks.count)
        self._squares, self._products = np.zeros(n_members), np.zeros(n_members)
        self._squared_weights = 0.0
        self._split_totals: list[Floats] = []
        self._split_weights: list[float] = []
        self._scored, self._fitted = np.zeros(sample.table.n_rows, np.bool_), np.ones(n_members, np.bool_)
        self.n_splits = 0

    def add_split(self, rows: Ints, touched: Ints, split: SplitSums) -> None:
        self._add(rows, touched, split)
        self._add_to_pairing(split.total, float(split.weights.sum()))

    def add_rows(self, rows: Ints, losses: Floats, fitted: Flags) -> None:
        """`losses` is (rows, k), and each row was a split of its own."""
        weights = self._sample.weights[rows]
        by_row = SplitSums.of(losses * weights[:, None], weights, fitted)
        touched, index = self._blocks.place(rows)
        sums, block_weights = sums_by(index, by_row.sums, len(touched)), sums_by(index, weights, len(touched))
        self._add(rows, touched, by_row._replace(sums=sums, weights=block_weights))
        for total, weight in zip(by_row.sums, weights.tolist(), strict=True):
            self._add_to_pairing(total, weight)

    def scores(self) -> Scores:
        """The standard error is that of scoring each row once, however many times the splits scored it."""
        scored = self._sample.where(self._scored)
        touched, index = self._blocks.place(scored.rows)
        weights = np.zeros(self._blocks.count)
        weights[touched] = np.bincount(index, scored.weights[scored.rows])
        once = np.divide(weights, self._weights, np.zeros_like(weights), where=self._weights > 0)
        sums = self._sums * once[:, None]
        variance = self._scatter() / self._weights.sum() / weights.sum()
        se = np.sqrt(variance * _for_own_mean(weights / weights.sum()))
        unfitted = np.where(self._fitted, 0, np.nan)
        by_split = np.array(self._split_totals) / np.array(self._split_weights)[:, None]
        return Scores(sums, weights, sums.sum(axis=0) / weights.sum() + unfitted, se + unfitted, by_split, scored)

    def _add(self, rows: Ints, touched: Ints, split: SplitSums) -> None:
        self._sums[touched] += split.sums
        self._weights[touched] += split.weights
        self._squares += split.squares
        self._products += split.products
        self._squared_weights += split.squared_weights
        self._scored[rows] = True
        self._fitted &= split.fitted

    def _add_to_pairing(self, total: Floats, weight: float) -> None:
        if self.n_splits < MOST_PAIRED:
            self._split_totals.append(total.copy())
            self._split_weights.append(weight)
        else:
            self._split_totals[self.n_splits % MOST_PAIRED] += total
            self._split_weights[self.n_splits % MOST_PAIRED] += weight
        self.n_splits += 1

    def _scatter(self) -> Floats:
        """(k,): the sum of squares of each block's part in the error, about what its weight would give it."""
        mean = self._sums.sum(axis=0) / self._weights.sum()
        scatter: Floats = np.maximum(self._squares - 2 * mean * self._products + mean**2 * self._squared_weights, 0)
        return scatter


def _for_own_mean(shares: Floats) -> float:
    """Blocks lie closer to their own mean than to the true one, and heavy ones most. Of n even ones, n / (n - 1)."""
    squares = np.sum(shares**2)
    left = np.sum(shares**2 * ((1 - shares) ** 2 + (squares - shares**2)))
    return float(squares / left) if left > 0 else 1.0


def merged(by_block: Floats, most: int) -> Floats:
    """Neighbouring blocks added up, until there are no more than `most`."""
    if len(by_block) <= most:
        return by_block
    return np.add.reduceat(by_block, np.arange(most) * len(by_block) // most)
