"""Bins of about equal size for ordered values, found for many columns at once."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.cells import CELLS_IN_CACHE, slices

MOST_BINS = 10
# No bin is made for a handful of rows: that would tell of them, and chance would swamp its count.
FEWEST_ROWS_IN_BIN = 10

Bins = tuple[list[float], list[int]]  # the edges, and the rows in each bin, with last those that are missing


def even_bins(cells: Floats, columns: Ints) -> Iterator[Bins]:
    """For these lines of `cells` (columns, rows)."""
    for block in slices(len(columns), cells.shape[1], CELLS_IN_CACHE):
        yield from _of_sorted(np.sort(cells[columns[block]]))


def _of_sorted(values: Floats) -> Iterator[Bins]:
    n_known = values.shape[1] - np.count_nonzero(np.isnan(values), axis=1)
    gaps, are_used = _gaps_nearest_quantiles(values, n_known)
    edges = _between(np.take_along_axis(values, gaps - 1, 1), np.take_along_axis(values, gaps, 1))
    lines = zip(values, n_known.tolist(), gaps.tolist(), edges.tolist(), are_used.tolist(), strict=True)
    for own, end, own_gaps, own_edges, is_used in lines:
        own_edges, own_gaps = list(compress(own_edges, is_used)), list(compress(own_gaps, is_used))
        if not own_gaps:
            own_edges, own_gaps = _around_usual_value(own[:end])
        bounds = [0, *own_gaps, end, len(own)]
        yield own_edges, list(map(int.__sub__, bounds[1:], bounds))


def _gaps_nearest_quantiles(values: Floats, n_known: Ints) -> tuple[Ints, Flags]:
    """Each is (columns, MOST_BINS - 1): the number of values below a gap, and whether that gap is an edge.

    An edge lies only between two different values, so a value that is common gets its own bin.
    """
    n_columns, n_rows = values.shape
    is_gap = np.zeros(values.shape, np.bool_)
    np.greater(values[:, 1:], values[:, :-1], out=is_gap[:, 1:])
    # The columns' gaps are numbered in one sequence, which ends with one that belongs to none.
    gaps, starts = np.append(np.flatnonzero(is_gap), values.size), np.arange(n_columns)[:, None] * n_rows
    first = gaps.searchsorted(starts + FEWEST_ROWS_IN_BIN)
    last = gaps.searchsorted(starts + n_known[:, None] - FEWEST_ROWS_IN_BIN, side="right") - 1
    n_bins, numbers = np.minimum(n_known // FEWEST_ROWS_IN_BIN, MOST_BINS)[:, None], np.arange(1, MOST_BINS)
    wanted = starts + numbers * n_known[:, None] / np.maximum(n_bins, 1)
    nearest = ((gaps[1:] + gaps[:-1]) / 2).searchsorted(wanted).clip(first, last)
    are_used = (first <= last) & (numbers < n_bins) & (np.diff(nearest, prepend=-1) > 0)
    return (gaps[nearest] - starts) * are_used, are_used


@np.errstate(all="ignore")
def _between(lower: Floats, upper: Floats) -> Floats:
    """Numbers of few digits, which are short to store and are no row's own value."""
    middle = lower / 2 + upper / 2
    edges, magnitude = np.where(middle < upper, middle, lower), np.floor(np.log10(np.abs(middle)))
    for digits in 8, 5, 3:
        # Only whole powers of ten are exact.
        up, down = 10 ** np.maximum(digits - 1 - magnitude, 0), 10 ** np.maximum(magnitude + 1 - digits, 0)
        short = np.rint(middle * up / down) * down / up
        edges = np.where((lower < short) & (short < upper), short, edges)
    return edges


def _around_usual_value(values: Floats) -> tuple[list[float], list[int]]:
    """(edges, gaps). A column that hardly varied may yet have moved, to either side."""
    middle = values[len(values) // 2 :][:1]
    usual = np.flatnonzero(values == middle)
    if len(usual) < FEWEST_ROWS_IN_BIN:
        return [], []
    return [float(np.nextafter(middle[0], -np.inf)), float(middle[0])], [int(usual[0]), int(usual[-1]) + 1]
