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

MISSING_RANK = 2**32 - 1
MOST_NUMERIC_BINS = 1024
ROWS_PER_BIN_AND_CLASS = 8


class Columns(NamedTuple):
    searched: (
        Ints  # (searched columns,): the columns that a node may split on. The others are neither sorted nor binned
    )
    is_nominal: Flags  # (columns,)
    is_sorted: Flags  # (columns,)
    place: Ints  # (columns,): each column's index among the sorted columns, or among the binned ones
    orders: Ints  # (sorted columns, rows): rows by rising value, the missing last
    ranks: Ints  # (sorted columns, rows): equal where values are equal
    codes: Ints  # (rows, binned columns): the cell's bin within its column; a column's last bin is for missing cells
    first_bin: Ints  # (binned columns + 1,): where each column's bins start among all bins
    bin_value: Floats  # (bins,): a number or a level's code; NaN for missing
    bin_place: Ints  # (bins,): the binned column to which each bin belongs


def prepare_columns(table: Table) -> Columns:
    n_rows, n_columns = table.x.shape
    most_bins = min(MOST_NUMERIC_BINS, max(4, n_rows // (ROWS_PER_BIN_AND_CLASS * max(2, table.schema.n_outputs))))
    # Pages that are never written are never committed, so room for every column costs nothing.
    orders = np.empty((n_columns, n_rows), np.uint32)
    ranks = np.empty((n_columns, n_rows), np.uint32)
    codes = np.empty((n_columns, n_rows), np.uint16)
    is_sorted = np.zeros(n_columns, np.bool_)
    place = np.empty(n_columns, np.intp)
    bins: list[Floats] = []
    for index, column in enumerate(table.schema.columns):
        values = np.fmin(table.x[:, index], np.inf)  # missing becomes infinite: NumPy sorts fast only without NaN
        distinct = _few_distinct(values, most_bins) if column.levels is None else np.arange(float(len(column.levels)))
        if distinct is None:
            is_sorted[index], place[index] = True, index - len(bins)
            orders[place[index]] = np.argsort(values)
            _rank(values, orders[place[index]], ranks[place[index]])
        else:
            place[index] = len(bins)
            _find_bins(values, np.append(distinct, np.inf), codes[len(bins)])
            bins.append(np.append(distinct, np.nan))
    n_sorted = n_columns - len(bins)
    return Columns(
        np.arange(n_columns),
        np.array([column.is_nominal for column in table.schema.columns], np.bool_),
        is_sorted,
        place,
        orders[:n_sorted],
        ranks[:n_sorted],
        codes[: len(bins)].T.copy(),
        *_joined(bins),
    )


def with_ranks_for(columns: Columns, replaced: list[int], ranks: Ints) -> Columns:
    """The nominal columns `replaced` are no longer searched, and `ranks` (rows, new columns) follow all the others."""
    searched = np.array([column for column in columns.searched if column not in replaced], np.intp)
    binned = searched[~columns.is_sorted[searched]]
    old_places, n_added = columns.place[binned], ranks.shape[1]
    place = np.append(columns.place, len(binned) + np.arange(n_added))
    place[binned] = np.arange(len(binned))
    bins = [columns.bin_value[columns.first_bin[old] : columns.first_bin[old + 1]] for old in old_places]
    bins += [np.append(np.arange(highest + 1.0), np.nan) for highest in map(np.max, ranks.T)]
    codes = np.empty((len(ranks), len(bins)), np.uint16)
    _gather(columns.codes, old_places, ranks, codes)
    return Columns(
        np.append(searched, len(columns.place) + np.arange(n_added)),
        np.append(columns.is_nominal, np.zeros(n_added, np.bool_)),
        np.append(columns.is_sorted, np.zeros(n_added, np.bool_)),
        place,
        columns.orders,
        columns.ranks,
        codes,
        *_joined(bins),
    )


def _joined(bins: list[Floats]) -> tuple[Ints, Floats, Ints]:
    """(first_bin, bin_value, bin_place), from the values of each binned column's bins."""
    sizes = np.array([len(values) for values in bins], np.intp)
    first_bin = np.append(0, np.cumsum(sizes)).astype(np.uint32)
    return first_bin, np.concatenate([np.empty(0), *bins]), np.repeat(np.arange(len(bins), dtype=np.uint32), sizes)


def _few_distinct(values: Floats, most: int) -> Floats | None:
    for looked_at in (values[: 2 * most], values):
        distinct = np.unique(looked_at)
        distinct = distinct[distinct < np.inf]
        if len(distinct) > most:
            return None
    return distinct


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


@lean_kernel
def _find_bins(values: Floats, distinct: Floats, codes: NDArray[Any]) -> None:
    """Fills `codes` (rows,) with the place of each of `values` (rows,) in the rising `distinct` (bins,)."""
    for row in range(len(values)):
        low, span = 0, len(distinct)
        while span > 1:
            half = span >> 1
            low += half * (distinct[np.uintp(low + half)] <= values[row])
            span -= half
        codes[row] = low
