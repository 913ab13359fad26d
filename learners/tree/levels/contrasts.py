"""Each column as a split in two, to find levels in which that column acts differently."""

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import as_int, lean_kernel, step
from learners.core.schema import Schema


def contrasts(schema: Schema, cells: Floats) -> Floats:
    """(rows, columns), centred: whether a number is above its mean, or a level is its column's commonest.

    A residual times a contrast shows a level that changes the effect of another column, and nothing on average.
    """
    n_levels = np.array([len(column.levels or ()) for column in schema.columns], np.intp)
    # Each column has a tally for its missing cells, and then one for each level or for all its numbers.
    first = np.cumulative_sum(np.maximum(n_levels, 1) + 1, include_initial=True)
    centred = np.empty(cells.shape)
    _fill_contrasts(cells, n_levels > 0, first, np.zeros(first[-1], np.intp), np.zeros((2, len(n_levels))), centred)
    return centred


@lean_kernel
def _fill_contrasts(cells: Floats, is_nominal: Flags, first: Ints, sizes: Ints, room: Floats, centred: Floats) -> None:
    """`sizes` (tallies,) and `room` (2, columns) start at 0."""
    (n_rows, n_columns), usual, share = cells.shape, room[0], room[1]
    for row in range(n_rows):
        for place in range(n_columns):
            cell = cells[row, place]
            sizes[np.uintp(first[place] + _tally_of(cell, is_nominal[place]))] += 1
            usual[place] += cell * (1 / n_rows) if cell == cell else 0.0
    for place in range(n_columns):
        own = sizes[first[place] : first[place + 1]]
        usual[place] = _commonest(own) if is_nominal[place] else usual[place] * (n_rows / own[1])
    for row in range(n_rows):
        for place in range(n_columns):
            cell = cells[row, place]
            centred[row, place] = _tally_of(cell, True) == usual[place] if is_nominal[place] else cell > usual[place]
            share[place] += centred[row, place]
    for row in range(n_rows):
        for place in range(n_columns):
            centred[row, place] -= share[place] / n_rows


@step
def _tally_of(cell: float, is_nominal: bool) -> int:
    return 0 if cell != cell else 1 + as_int(cell) * is_nominal


@step
def _commonest(sizes: Ints) -> int:
    commonest = 0
    for code in range(len(sizes)):
        if sizes[code] > sizes[commonest]:
            commonest = code
    return commonest
