"""Finds the columns of few distinct values and each cell's bin, in two passes along the rows as they lie in memory."""

from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import lean_kernel, step
from learners.tree.structure import joined_ranges


class Binned(NamedTuple):
    """The columns that hold few values. The flags come first: those with two values and no missing cell."""

    columns: Ints
    n_flags: int
    codes: Ints  # see `Columns`
    sizes: Ints  # (those columns,): of their bins
    values: Floats  # (bins,)


def bin_columns(x: Floats, is_nominal: Flags, n_levels: Ints, most: int) -> Binned:
    """The nominal columns, and those of up to `most` numbers."""
    # A hash table of each column's numbers, at most half full. Infinity, which no cell holds, marks a free slot.
    slots = np.full((x.shape[1], 2 << most.bit_length()), np.inf)
    n_numbers = np.zeros(x.shape[1], np.intp)
    _collect_numbers(x, np.flatnonzero(~is_nominal), most, slots, n_numbers)
    n_values = n_levels + n_numbers
    if (is_flag := n_values == 2).any():
        is_flag &= ~np.isnan(np.einsum("rc->c", x))
    binned = np.append(np.flatnonzero(is_flag), np.flatnonzero(~is_flag & (n_numbers <= most)))

    sizes = n_values[binned] + 1
    code_of_bin, column_of_bin = joined_ranges(np.zeros_like(sizes), sizes), binned.repeat(sizes)
    values = np.where(code_of_bin < n_values[column_of_bin], code_of_bin, np.nan)
    place, slot = np.divmod(np.flatnonzero((slots < np.inf)[binned]), slots.shape[1])
    rising = np.lexsort((slots[binned[place], slot], place))
    used, is_number = (binned[place[rising]], slot[rising]), code_of_bin < n_numbers[column_of_bin]
    code_of_slot, codes = np.empty(slots.shape, np.uint16), np.empty((len(x), len(binned)), np.uint16)
    values[is_number], code_of_slot[used] = slots[used], code_of_bin[is_number]
    _fill_codes(x, binned, is_nominal, n_values, slots, code_of_slot, codes)
    return Binned(binned, int(is_flag.sum()), codes, sizes, values)


@lean_kernel
def _collect_numbers(x: Floats, columns: Ints, most: int, slots: Floats, n_numbers: Ints) -> None:
    """Fills `slots` (all columns, slots) and `n_numbers`. A column is dropped from `columns` once it passes `most`."""
    n_columns = len(columns)
    for row in range(len(x)):
        for place in range(n_columns - 1, -1, -1):
            column = np.uintp(columns[place])
            value = x[row, column]
            if np.isnan(value):
                continue
            slot = _slot_of(value, slots, column)
            if slots[column, slot] == np.inf:
                slots[column, slot] = value
                n_numbers[column] += 1
                if n_numbers[column] > most:
                    n_columns -= 1
                    columns[place] = columns[n_columns]


@lean_kernel
def _fill_codes(
    x: Floats, binned: Ints, is_nominal: Flags, missing_bin: Ints, slots: Floats, code_of_slot: Ints, codes: Ints
) -> None:
    """`binned` lists the columns that `codes` has. The other arrays have an entry for every column."""
    for row in range(len(x)):
        for place in range(len(binned)):
            column = np.uintp(binned[place])
            value = x[row, column]
            if np.isnan(value):
                codes[row, place] = missing_bin[column]
            elif is_nominal[column]:
                codes[row, place] = value
            else:
                codes[row, place] = code_of_slot[column, _slot_of(value, slots, column)]


@step
def _slot_of(value: float, slots: Floats, column: np.uintp) -> np.uintp:
    """The one that holds the value, or else the free one where it belongs."""
    bits, last = np.float64(value + 0.0).view(np.uint64), np.uintp(slots.shape[1] - 1)  # the sum makes -0 into 0
    # Without the column, a common value would take the same line of the processor's cache in all of them.
    slot = (((bits ^ (bits >> np.uint64(32))) + column) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(40) & last
    while slots[column, slot] != value and slots[column, slot] != np.inf:
        slot = (slot + np.uintp(1)) & last
    return slot
