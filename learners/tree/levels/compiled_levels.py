"""`ExampleLevels` with its pass over the examples compiled: trees have loaded Numba, and other learners need not."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel
from learners.levels.agreement import ExampleLevels


class CompiledLevels(ExampleLevels):
    def _powers(self, centred: Floats, is_joint: bool) -> tuple[Floats, Floats, Floats]:
        if self._is_crossed:
            return super()._powers(centred, is_joint)
        n_tests = 1 if is_joint else centred.shape[1]
        sums, squares = np.zeros((self.n_levels, centred.shape[1])), np.zeros((2, self.n_levels, n_tests))
        _add_powers(self._of_observation, centred, sums, squares)
        return sums, squares[0], squares[1]


@lean_kernel
def _add_powers(levels: Ints, values: Floats, sums: Floats, squares: Floats) -> None:
    """Adds `values` (observations, width) to `sums` (levels, width), and their second and fourth powers to `squares`.

    That is (2, levels, tests). With one test, they are the powers of each observation's length.
    """
    n_observations, width = values.shape
    if squares.shape[2] == 1:
        for index in range(n_observations):
            level, square = np.uintp(levels[index]), 0.0
            for place in range(width):
                value = values[index, place]
                sums[level, place] += value
                square += value * value
            squares[0, level, 0] += square
            squares[1, level, 0] += square * square
        return
    for index in range(n_observations):
        level = np.uintp(levels[index])
        for place in range(width):
            value = values[index, place]
            square = value * value
            sums[level, place] += value
            squares[0, level, place] += square
            squares[1, level, place] += square * square
