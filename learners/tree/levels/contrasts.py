"""Each column as a split in two, to find levels in which that column acts differently."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel, step
from learners.core.schema import Schema


def contrasts(schema: Schema, cells: Floats) -> Floats:
    """(rows, columns), centred: whether a number is above its mean, or a level is its column's commonest.

    A residual times a contrast shows a level that changes the effect of another column, and nothing on average.
    """
    n_levels = np.array([len(column.levels or ()) for column in schema.columns], np.intp)
    centred = np.empty(cells.shape)
    _fill_contrasts(cells, n_levels, np.empty(n_levels.max() + 1, np.intp), centred)
    return centred


@lean_kernel
def _fill_contrasts(cells: Floats, n_levels: Ints, sizes: Ints, centred: Floats) -> None:
    """`n_levels` (columns,) is 0 for numbers. `sizes` (most levels + 1,) is room to count in."""
    for place in range(len(n_levels)):
        values, contrast = cells[:, place], centred[:, place]
        if n_levels[place]:
            n_high = _mark_commonest(values, sizes[: n_levels[place] + 1], contrast)
        else:
            n_high = _mark_above_mean(values, contrast)
        share = n_high / len(values)
        for row in range(len(values)):
            contrast[row] -= share


@step
def _mark_commonest(levels: Floats, sizes: Ints, marks: Floats) -> int:
    """Missing cells are one more level, the first. Returns the number of rows marked."""
    for code in range(len(sizes)):
        sizes[code] = 0
    for level in levels:
        sizes[int(level) + 1 if level >= 0 else 0] += 1
    commonest = 0
    for code in range(len(sizes)):
        if sizes[code] > sizes[commonest]:
            commonest = code
    for row in range(len(levels)):
        marks[row] = (levels[row] + 1 if levels[row] >= 0 else 0) == commonest
    return int(sizes[commonest])


@step
def _mark_above_mean(numbers: Floats, marks: Floats) -> int:
    """Returns the number of rows marked."""
    n_known, mean, n_marked = 0, 0.0, 0
    for number in numbers:
        n_known += number == number
    for number in numbers:
        mean += number / n_known if number == number else 0.0
    for row in range(len(numbers)):
        marks[row] = numbers[row] > mean
        n_marked += numbers[row] > mean
    return n_marked
