"""Default values of k, and how a range of them is extended."""

from collections.abc import Iterable

import numpy as np

from learners.core.arrays import Floats
from learners.core.contract import Grid, Learner

_ROUND_STEPS = (10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 85)


def whole_numbers(most: int, all_up_to: int = 10) -> Floats:
    """Every number up to `all_up_to`, then round ones about a fifth apart, then `most`."""
    round_numbers = [step * 10**power for power in range(len(str(most))) for step in _ROUND_STEPS]
    numbers = np.unique([*range(1, all_up_to + 1), *round_numbers, most]).astype(np.float64)
    return numbers[numbers <= most]


def extended(learner: Learner, grid: Grid, candidates: Iterable[float]) -> Grid | None:
    """The grid with those candidates that lie outside its range; None if there are none."""
    beyond = [k for k in candidates if not grid.k.min() <= k <= grid.k.max()]
    return learner.grid_of([*grid.k, *beyond]) if beyond else None
