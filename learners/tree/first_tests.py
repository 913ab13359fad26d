"""Each column as the first test of a tree, by the information gain and gain ratio that ID3 and C4.5 define.

Rows with a missing cell gain nothing, and count as one more branch in the ratio.
"""

import math
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import as_int, lean_kernel, step
from learners.core.sample import Sample
from learners.tree.growing.columns import MISSING_RANK, Columns, prepare_columns

MOST_CUTS = 200  # of a sorted column. Beyond these its gain hardly changes
TIED = 1e-12


class FirstTest(NamedTuple):
    gain: float  # in bits
    gain_ratio: float
    threshold: float | None  # None where there is a branch for each level, or nothing to cut


def first_tests(sample: Sample, rows: Ints) -> tuple[float, list[FirstTest]]:
    """The entropy of the classes in these rows, and a test for each column."""
    table, columns = sample.table, sample.table.shared(prepare_columns)
    y, weights = table.y[rows].astype(np.uint32), sample.weights[rows] / sample.weights[rows].sum()
    most_bins = np.diff(columns.first_bin).max(initial=MOST_CUTS + 2)
    tally, sides = np.zeros((most_bins, table.schema.n_outputs)), np.empty((2, table.schema.n_outputs))
    found, bins = np.empty((len(table.schema.columns), 3)), np.empty(len(rows), np.uint32)
    _test_columns(columns, table.x, rows.astype(np.uintp), y, weights, bins, tally, sides, found)
    tests = [FirstTest(gain, ratio, None if math.isnan(cut) else cut) for gain, ratio, cut in found.tolist()]
    return sum(-share * math.log2(share) for share in np.bincount(y, weights).tolist() if share), tests


@lean_kernel
def _test_columns(
    columns: Columns,
    x: Floats,
    rows: Ints,
    y: Ints,
    weights: Floats,
    bins: Ints,
    tally: Floats,
    sides: Floats,
    found: Floats,
) -> None:
    """Fills `found` (columns, 3). `y`, `weights` and `bins` go with `rows`; the weights sum to 1.

    `bins`, `tally` (bins, classes) and `sides` (2, classes) are room to work in.
    """
    for column in range(len(found)):
        missing = _fill_bins(columns, column, rows, bins)
        known, before = _fill_tally(bins, y, weights, missing, tally, sides)
        if columns.is_nominal[column]:
            after, spread = _by_level(tally[:missing])
            threshold = np.nan
        else:
            after, spread, last_below = _best_cut(tally[:missing], sides, known)
            threshold = _midpoint(x, column, rows, bins, last_below, missing)
        gain = before - after if before - after > TIED else 0.0
        found[column, 0], found[column, 2] = gain, threshold
        found[column, 1] = gain / (spread + _bits(1 - known)) if gain else 0.0


@step
def _fill_bins(columns: Columns, column: int, rows: Ints, bins: Ints) -> int:
    """Returns the bin of missing cells, which is the last."""
    place = np.uintp(columns.place[column])
    if not columns.is_sorted[column]:
        for index in range(len(rows)):
            bins[index] = columns.codes[rows[index], place]
        return as_int(columns.first_bin[place + np.uintp(1)] - columns.first_bin[place]) - 1
    ranks, highest = columns.ranks[place], 0
    for row in rows:
        highest = max(highest, 0 if ranks[row] == MISSING_RANK else as_int(ranks[row]))
    per_rank = min(1.0, MOST_CUTS / max(highest, 1))
    for index in range(len(rows)):
        bins[index] = min(ranks[rows[index]] * per_rank, MOST_CUTS + 1)
    return MOST_CUTS + 1


@step
def _fill_tally(
    bins: Ints, y: Ints, weights: Floats, missing: int, tally: Floats, sides: Floats
) -> tuple[float, float]:
    """Puts all known cells on the second of `sides`. Returns their weight, and that times their entropy."""
    for number in range(missing + 1):
        for label in range(tally.shape[1]):
            tally[number, label] = 0.0
    for index in range(len(bins)):
        tally[bins[index], y[index]] += weights[index]
    known = by_class = 0.0
    for label in range(tally.shape[1]):
        sides[0, label] = sides[1, label] = 0.0
        for number in range(missing):
            sides[1, label] += tally[number, label]
        known, by_class = known + sides[1, label], by_class + _bits(sides[1, label])
    return known, by_class - _bits(known)


@step
def _by_level(tally: Floats) -> tuple[float, float]:
    """(the entropy left in the branches, that of their sizes)"""
    by_cell = by_branch = 0.0
    for number in range(len(tally)):
        size = 0.0
        for label in range(tally.shape[1]):
            size, by_cell = size + tally[number, label], by_cell + _bits(tally[number, label])
        by_branch += _bits(size)
    return by_cell - by_branch, by_branch


@step
def _best_cut(tally: Floats, sides: Floats, known: float) -> tuple[float, float, int]:
    """As `_by_level`, and then the last bin below the cut; -1 if there is none."""
    least, spread, last_below, size = np.inf, 0.0, -1, 0.0
    for number in range(len(tally)):
        by_cell = 0.0
        for label in range(tally.shape[1]):
            moved = tally[number, label]
            sides[0, label], sides[1, label], size = sides[0, label] + moved, sides[1, label] - moved, size + moved
            by_cell += _bits(sides[0, label]) + _bits(sides[1, label])
        by_branch = _bits(size) + _bits(known - size)
        if 0 < size < known - TIED and by_cell - by_branch < least - TIED:
            least, spread, last_below = by_cell - by_branch, by_branch, number
    return least, spread, last_below


@step
def _midpoint(x: Floats, column: int, rows: Ints, bins: Ints, last_below: int, missing: int) -> float:
    """NaN without a cut."""
    below, above = -np.inf, np.inf
    for index in range(len(rows) if last_below >= 0 else 0):
        cell = x[rows[index], column]
        below = max(below, cell if bins[index] <= last_below else -np.inf)
        above = min(above, cell if last_below < bins[index] < missing else np.inf)
    return below / 2 + above / 2


@step
def _bits(share: float) -> float:
    return -share * math.log2(share) if share > 0 else 0.0
