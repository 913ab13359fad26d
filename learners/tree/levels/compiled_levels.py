"""`ExampleLevels` with its pass over the examples compiled: trees have loaded Numba, and other learners need not."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel
from learners.levels.agreement import ExampleLevels

_NO_WEIGHTS = np.empty(0)


class CompiledLevels(ExampleLevels):
    def _powers(self, values: Floats, is_joint: bool) -> tuple[Floats, Floats, Floats]:
        if self._is_crossed:
            return super()._powers(values, is_joint)
        observed, width = np.ascontiguousarray(self._observed(values)), values.shape[1]
        powers, weights = np.zeros((self.n_levels, 3, width)), _NO_WEIGHTS if self._weights is None else self._weights
        _add_powers(self._of_observation, observed, weights, is_joint, np.zeros(width), powers)
        n_tests = 1 if is_joint else width
        return powers[:, 0], powers[:, 1, :n_tests], powers[:, 2, :n_tests]


@lean_kernel
def _add_powers(levels: Ints, values: Floats, weights: Floats, is_joint: bool, mean: Floats, powers: Floats) -> None:
    """Adds the first, second and fourth powers of the centred `values` (observations, width) to `powers`.

    That is (levels, 3, width). `weights` (observations,) may be empty, and `mean` (width,) starts at 0.
    """
    n_observations, width = values.shape
    for place in range(width):
        total = 0.0
        for index in range(n_observations):
            total += values[index, place] * (weights[index] if len(weights) else 1.0)
        mean[place] = total / n_observations
    for index in range(n_observations):
        level, weight, length = np.uintp(levels[index]), weights[index] if len(weights) else 1.0, 0.0
        for place in range(width):
            value = weight * (values[index, place] - mean[place])
            square = value * value
            powers[level, 0, place] += value
            if is_joint:
                length += square
            else:
                powers[level, 1, place] += square
                powers[level, 2, place] += square * square
        if is_joint:
            powers[level, 1, 0] += length
            powers[level, 2, 0] += length * length
