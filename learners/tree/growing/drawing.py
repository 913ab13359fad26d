"""Random draws inside a kernel."""

import numpy as np

from learners.core.arrays import Ints
from learners.core.compiled import as_int, step
from learners.tree.growing.state import Choice


@step
def draw_bits(state: Ints) -> int:
    """31 of them, from a 64-bit linear congruential generator whose `state` is (1,)."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return as_int(state[0] >> np.uint64(33))


@step
def draw_column(choice: Choice, turn: int) -> int:
    """One step of a Fisher-Yates shuffle."""
    order = choice.column_order
    drawn = turn + (draw_bits(choice.random_state) * (len(order) - turn) >> 31)
    order[turn], order[drawn] = order[drawn], order[turn]
    column: int = order[turn]
    return column
