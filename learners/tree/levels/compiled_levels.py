"""`ExampleLevels` with its passes over the examples compiled: trees have loaded Numba, and other learners need not."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel
from learners.levels.agreement import ExampleLevels


class CompiledLevels(ExampleLevels):
    def _powers(self, centred: Floats, is_joint: bool) -> tuple[Floats, ...]:
        sums = np.zeros((self.n_levels, centred.shape[1]))
        squares = np.zeros((2, self.n_levels, 1 if is_joint else centred.shape[1]))
        _add_powers(self._of_observation, centred, sums, squares)
        return sums, squares[0], squares[1]

    def _sums_by(self, index: Ints, values: Floats, length: int) -> Floats:
        sums = np.zeros((length, values.shape[1]))
        _add_rows(index.astype(np.intp, copy=False), np.ascontiguousarray(values), sums)
        return sums


@lean_kernel
def _add_rows(index: Ints, values: Floats, sums: Floats) -> None:
    for row in range(len(index)):
        own, added = sums[np.uintp(index[row])], values[row]
        for place in range(len(added)):
            own[place] += added[place]


@lean_kernel
def _add_powers(levels: Ints, values: Floats, sums: Floats, squares: Floats) -> None:
    """Adds `values` (observations, width) to `sums` (levels, width), and their second and fourth powers to `squares`.

    That is (2, levels, tests). With one test, they are the powers of each observation's length.
    """
    for index in range(len(values)):
        level, added = np.uintp(levels[index]), values[index]
        first, second, fourth, length = sums[level], squares[0, level], squares[1, level], 0.0
        if len(second) == 1:
            for place in range(len(added)):
                first[place], length = first[place] + added[place], length + added[place] * added[place]
            second[0], fourth[0] = second[0] + length, fourth[0] + length * length
        else:
            for place in range(len(added)):
                value = added[place]
                first[place] += value
                second[place] += value * value
                fourth[place] += (value * value) * (value * value)
