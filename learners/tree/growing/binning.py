"""Finds the columns of few distinct values and each cell's bin, in two passes along the rows as they lie in memory."""

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import lean_kernel, step
from learners.tree.structure import joined_ranges


def bin_columns(x: Floats, is_nominal: Flags, n_levels: Ints, most: int) -> tuple[Flags, Ints, Ints, Floats]:
    """Which columns hold more than `most` numbers. Of the others: their codes, numbers of bins, and bins' values."""
    # A hash table of each column's numbers, at most half full. Infinity, which no cell holds, marks a free slot.
    slots = np.full((x.shape[1], 2 << most.bit_length()), np.inf)
    n_numbers = np.zeros(x.shape[1], np.intp)
    _collect_numbers(x, np.flatnonzero(~is_nominal), most, slots, n_numbers)
    is_sorted, missing_bin = n_numbers > most, n_levels + n_numbers
    binned = np.flatnonzero(~is_sorted)
    sizes = missing_bin[binned] + 1
    own_bins, column_of_bin = joined_ranges(np.zeros_like(sizes), sizes), binned.repeat(sizes)
    values = np.where(own_bins < missing_bin[column_of_bin], own_bins, np.nan)

    column, slot = np.divmod(np.flatnonzero((slots < np.inf) & ~is_sorted[:, None]), slots.shape[1])
    order, is_number = np.lexsort((slots[column, slot], column)), own_bins < n_numbers[column_of_bin]
    bin_of_slot, used = np.empty(slots.shape, np.uint16), (column[order], slot[order])
    values[is_number], bin_of_slot[used] = slots[used], own_bins[is_number]
    codes = np.empty((len(x), len(binned)), np.uint16)
    _fill_codes(x, binned, is_nominal, missing_bin, slots, bin_of_slot, codes)
    return is_sorted, codes, sizes, values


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
    x: Floats, binned: Ints, is_nominal: Flags, missing_bin: Ints, slots: Floats, bin_of_slot: Ints, codes: Ints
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
                codes[row, place] = bin_of_slot[column, _slot_of(value, slots, column)]


@step
def _slot_of(value: float, slots: Floats, column: np.uintp) -> np.uintp:
    """The one that holds the value, or else the free one where it belongs."""
    bits, last = np.float64(value + 0.0).view(np.uint64), np.uintp(slots.shape[1] - 1)  # the sum makes -0 into 0
    # Without the column, a common value would take the same line of the processor's cache in all of them.
    slot = (((bits ^ (bits >> np.uint64(32))) + column) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(40) & last
    while slots[column, slot] != value and slots[column, slot] != np.inf:
        slot = (slot + np.uintp(1)) & last
    return slot
