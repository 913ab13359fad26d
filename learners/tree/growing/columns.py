"""The table as the kernel reads it, prepared once for all resamples.

A column of many distinct values is kept as its rows in sorted order. Any other gets a bin for each distinct value, and
is searched through histograms. Both ways try every threshold, so the choice between them changes only the speed.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import lean_kernel
from learners.core.table import Table
from learners.tree.growing.binning import Binned, bin_columns
from learners.tree.structure import joined_ranges

MISSING_RANK = 2**32 - 1
MOST_NUMERIC_BINS = 1024
ROWS_PER_BIN_AND_CLASS = 8


class Columns(NamedTuple):
    searched: Ints  # (searched columns,): those that a node may split on. The others are neither sorted nor binned
    is_nominal: Flags  # (columns,)
    is_sorted: Flags  # (columns,)
    place: Ints  # (columns,): each column's index among the sorted columns, or among the binned ones
    orders: Ints  # (sorted columns, rows): rows by rising value, the missing last
    ranks: Ints  # (sorted columns, rows): equal where values are equal
    codes: Ints  # (rows, binned columns): the cell's bin within its column; a column's last bin is for missing cells
    first_bin: Ints  # (binned columns + 1,): where each column's bins start among all bins
    bin_value: Floats  # (bins,): a number or a level's code; NaN for missing
    bin_place: Ints  # (bins,): the binned column to which each bin belongs
    n_flags: int  # so many of the binned columns, the first, have only the codes 0 and 1


def prepare_columns(table: Table) -> Columns:
    n_rows, n_columns = table.x.shape
    is_nominal = np.array([column.is_nominal for column in table.schema.columns], np.bool_)
    n_levels = np.array([len(column.levels or ()) for column in table.schema.columns], np.intp)
    binned = bin_columns(table.x, is_nominal, n_levels, _most_bins(table))
    is_sorted = np.bincount(binned.columns, minlength=n_columns) == 0
    orders, ranks = np.empty((2, np.count_nonzero(is_sorted), n_rows), np.uint32)
    for order, rank, column in zip(orders, ranks, np.flatnonzero(is_sorted), strict=True):
        values = np.fmin(table.x[:, column], np.inf)  # missing becomes infinite: NumPy sorts fast only without NaN
        order[:] = np.argsort(values)
        _rank(values, order, rank)
    return _columns(np.arange(n_columns), is_nominal, is_sorted, orders, ranks, binned)


def with_ranks_for(columns: Columns, replaced: list[int], ranks: Ints) -> Columns:
    """The nominal columns `replaced` are no longer searched, and `ranks` (rows, new columns) follow all the others."""
    searched = np.array([column for column in columns.searched if column not in replaced], np.intp)
    kept, added = searched[~columns.is_sorted[searched]], len(columns.place) + np.arange(ranks.shape[1])
    kept = kept[columns.place[kept].argsort()]
    places, codes = columns.place[kept], np.empty((len(ranks), len(kept) + len(added)), np.uint16)
    _gather(columns.codes, places, ranks, codes)
    old_sizes, new_sizes = np.diff(columns.first_bin).astype(np.intp)[places], ranks.max(axis=0).astype(np.intp) + 2
    new_values = joined_ranges(np.zeros_like(new_sizes), new_sizes).astype(np.float64)
    new_values[new_sizes.cumsum() - 1] = np.nan
    values = np.append(columns.bin_value[joined_ranges(columns.first_bin[places], old_sizes)], new_values)
    binned = Binned(np.append(kept, added), columns.n_flags, codes, np.append(old_sizes, new_sizes), values)
    neither = np.zeros(len(added), np.bool_)
    is_nominal, is_sorted = np.append(columns.is_nominal, neither), np.append(columns.is_sorted, neither)
    return _columns(np.append(searched, added), is_nominal, is_sorted, columns.orders, columns.ranks, binned)


def _columns(searched: Ints, is_nominal: Flags, is_sorted: Flags, orders: Ints, ranks: Ints, binned: Binned) -> Columns:
    place = np.cumsum(is_sorted) - 1
    place[binned.columns] = np.arange(len(binned.columns))
    return Columns(
        searched,
        is_nominal,
        is_sorted,
        place,
        orders,
        ranks,
        binned.codes,
        first_bin=np.cumulative_sum(binned.sizes, dtype=np.uint32, include_initial=True),
        bin_value=binned.values,
        bin_place=np.arange(len(binned.sizes), dtype=np.uint32).repeat(binned.sizes),
        n_flags=binned.n_flags,
    )


def _most_bins(table: Table) -> int:
    return min(MOST_NUMERIC_BINS, max(4, table.n_rows // (ROWS_PER_BIN_AND_CLASS * max(2, table.schema.n_outputs))))


@lean_kernel
def _gather(codes: Ints, places: Ints, added: Ints, gathered: Ints) -> None:
    """Fills each row of `gathered` with its `codes` at `places`, and then with its row of `added`."""
    for row in range(len(codes)):
        for place in range(len(places)):
            gathered[row, place] = codes[row, np.uintp(places[place])]
        for place in range(added.shape[1]):
            gathered[row, len(places) + place] = added[row, place]


@lean_kernel
def _rank(values: Floats, order: Ints, ranks: NDArray[Any]) -> None:
    """All are (rows,). Fills `ranks`."""
    rank, previous = 0, -np.inf
    for row in order:
        rank += values[row] > previous
        previous = values[row]
        ranks[row] = MISSING_RANK if previous == np.inf else rank
