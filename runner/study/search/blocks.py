"""Blocks of rows. Losses are summed by block, so that memory does not grow with rows x k."""

import math
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Ints
from learners.core.sample import Sample

# Blocks x k stays near this many cells, so far as the limits on the number of blocks allow.
CELLS, FEWEST_BLOCKS, MOST_BLOCKS = 2**18, 128, 1024
FEWEST_STRETCHES_OF_TIME = 64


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
