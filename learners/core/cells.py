"""Small steps on a table's cells that every learner takes."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.contract import CHUNK_CELLS

CELLS_IN_CACHE = 2**16


def level_codes(cells: Floats) -> Ints:
    """Nominal cells as whole numbers, with -1 for a missing one."""
    codes: Ints = np.fmax(cells, -1).astype(np.intp)
    return codes


def slices(length: int, cells_each: int, cells: int = CHUNK_CELLS) -> Iterator[slice]:
    """Consecutive parts of a range, each of about `cells` cells."""
    step = max(1, cells // max(cells_each, 1))
    return (slice(start, start + step) for start in range(0, length, step))


def sums_by(index: Ints, values: Floats, length: int = 0) -> Floats:
    """From (rows, ...) to (length, ...): the sum of the rows that have each index. Quicker than `np.add.at`."""
    width = math.prod(values.shape[1:])
    cells = index if width == 1 else (index.astype(np.intp)[:, None] * width + np.arange(width)).ravel()
    sums = np.bincount(cells, values.ravel(), length * width).astype(np.float64, copy=False)
    return sums.reshape(len(sums) // width if width else length, *values.shape[1:])


def means_by(index: Ints, values: Floats) -> Floats:
    return sums_by(index, values) / np.maximum(np.bincount(index), 1)[:, None]


def row_keys(x: Floats) -> NDArray[Any]:
    """One sortable value for each row, equal for equal rows."""
    cells = comparable(x)
    return cells.view(f"V{cells.itemsize * cells.shape[1]}")[:, 0]


def row_hashes(x: Floats) -> NDArray[np.uint64]:
    """As `row_keys`, in 64 bits that look random. Stored models hold these, so the formula cannot change."""
    hashes = np.empty(len(x), np.uint64)
    salts = scrambled(np.arange(1, x.shape[1] + 1, dtype=np.uint64))
    for part in slices(len(x), x.shape[1], CELLS_IN_CACHE):
        hashes[part] = scrambled(comparable(x[part]).view(np.uint64) ^ salts).sum(axis=1)
    return hashes


def comparable(x: Floats) -> Floats:
    """A copy with one pattern of bits for all missing cells, and one for 0 and -0."""
    cells: Floats = np.add(x, 0.0, order="C")
    cells[np.isnan(cells)] = np.inf
    return cells


def scrambled(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The last step of the SplitMix64 generator."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
