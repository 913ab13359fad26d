"""Hands a node's histogram on to its children."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import step
from learners.tree.growing.columns import Columns
from learners.tree.growing.state import Histograms, Rows
from learners.tree.growing.weights import Weights


@step
def take_from_histogram(
    members: Ints, present: Ints, columns: Columns, rows: Rows, histograms: Histograms, start: int, end: int, top: int
) -> tuple[int, int]:
    """Take `members` out of the list from `start` to `end`, into a new list at `top`. Returns both lists' ends.

    The largest child keeps what is left of its parent's list, so its rows are never read. `present` lists the
    slots that the parent uses.
    """
    bins, statistics, tally = histograms.bins, histograms.statistics, histograms.tally
    is_regression = len(rows.values) > 0
    if is_regression:
        _tally_amounts(members, rows.values, rows.weights, columns.codes, columns.first_bin, tally)
    else:
        _tally_classes(members, rows.classes, rows.weights, columns.codes, columns.first_bin, tally, histograms.ones)

    # Most nodes use just two slots, which are worth handling outside a loop.
    first, second, others = present[0], np.uint32(0) if is_regression else present[-1], present[1:-1]
    kept = start
    for entry in range(start, end):
        bin_number = bins[np.uintp(entry)]
        moved, source = tally[bin_number], statistics[np.uintp(entry)]
        taken, rest, weight = statistics[np.uintp(top)], statistics[np.uintp(kept)], source[0]
        taken_weight = _move(first, moved, source, taken, rest) * (not is_regression)
        taken_weight += _move(second, moved, source, taken, rest)
        for slot in others:
            taken_weight += _move(slot, moved, source, taken, rest)
        taken[0], rest[0] = taken_weight, weight - taken_weight
        bins[np.uintp(top)] = bins[np.uintp(kept)] = bin_number
        top += taken_weight > 0
        kept += weight > taken_weight
    return kept, top


@step
def _tally_amounts(
    members: Ints, values: Floats, weights: Weights, codes: Ints, first_bin: Ints, tally: Floats
) -> None:
    for row in members:
        own, weight, weighted_value = codes[row], np.float64(weights[row]), weights[row] * values[row]
        for place in range(len(own)):
            tally[first_bin[place] + own[place], 0] += weight
            tally[first_bin[place] + own[place], 1] += weighted_value


@step
def _tally_classes(
    members: Ints, classes: Ints, weights: Weights, codes: Ints, first_bin: Ints, tally: Floats, ones: Floats
) -> None:
    """The processor seeks out one bin at a time, but can add up the codes of several flags at once."""
    n_flags = np.uintp(ones.shape[1] - 1)
    for row in members:
        own, weight, slot = codes[row], np.float64(weights[row]), np.uintp(classes[row] + 1)
        for place in range(n_flags):
            ones[slot, place] += weight * own[place]
        ones[slot, n_flags] += weight
        for place in range(n_flags, np.uintp(len(own))):
            tally[first_bin[place] + own[place], slot] += weight
    for line in range(len(ones) if n_flags else 0):
        total, ones[line, n_flags] = ones[line, n_flags], 0.0
        for place in range(n_flags if total else np.uintp(0)):
            tally[first_bin[place], line] = total - ones[line, place]
            tally[first_bin[place] + np.uint32(1), line], ones[line, place] = ones[line, place], 0.0


@step
def _move(slot: np.uint32, moved: Floats, source: Floats, taken: Floats, rest: Floats) -> float:
    amount: float = moved[slot]
    moved[slot], taken[slot], rest[slot] = 0.0, amount, source[slot] - amount
    return amount
