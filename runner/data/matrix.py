"""From columns to the rows that learners read, on all cores."""

import operator
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from learners.core.arrays import Floats
from learners.core.words import Inputs, Words

Item = TypeVar("Item")
Done = TypeVar("Done")

BLOCK_CELLS = 2**17  # a block stays in the processor's cache while it is turned
FEWEST_BLOCK_ROWS = 256
THREADED_CELLS = 300_000  # below this, starting threads costs more than it saves
THREADED_ITEM_CELLS = 2**15  # work on fewer is mostly Python's, where threads only take turns
MOST_THREADS = 8


@dataclass(frozen=True, eq=False)
class ByColumn:
    """Rows as they were read. Only a block of them at a time need be turned into what a model takes."""

    n_rows: int
    columns: Sequence[Floats]
    words: Words | None = None

    def inputs(self, rows: range) -> Inputs:
        return Inputs(stack(self.columns, rows), self.words and self.words.of_rows(np.arange(rows.start, rows.stop)))


def stack(columns: Sequence[Floats], rows: range) -> Floats:
    """C-ordered rows, with one NaN for every missing or infinite cell and no negative zero: equal rows hash alike."""
    x = np.empty((len(rows), len(columns)))

    def fill(part: slice) -> None:
        own = rows[part]
        block = np.array([column[own.start : own.stop] for column in columns]).reshape(len(columns), len(own))
        block += 0
        finite = np.isfinite(block)
        if not finite.all():
            block[~finite] = np.nan
        x[part] = block.T

    map_blocks(fill, x.shape)
    return x


def has_fraction(values: Floats) -> bool:
    return bool((np.floor(values) < values).any())


def map_blocks(function: Callable[[slice], Done], shape: tuple[int, ...]) -> list[Done]:
    """`function` of each block of the rows of an array."""
    n_rows, n_columns = shape
    step = max(FEWEST_BLOCK_ROWS, BLOCK_CELLS // max(1, n_columns))
    return map_threaded(function, (slice(first, first + step) for first in range(0, n_rows, step)), n_rows * n_columns)


def map_threaded(function: Callable[[Item], Done], items: Iterable[Item], n_cells: int) -> list[Done]:
    if n_cells < max(THREADED_CELLS, THREADED_ITEM_CELLS * operator.length_hint(items)):
        return list(map(function, items))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
        return list(pool.map(function, items))
