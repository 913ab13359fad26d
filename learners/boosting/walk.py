"""Rows down the trees."""

import numpy as np
from numpy.typing import NDArray

from learners.boosting.trees import LEVEL_WORDS, Trees
from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import lean_kernel

ROWS_AT_ONCE = 64


def add_scores(trees: Trees, among: slice, x: Floats, scores: Floats) -> None:
    """Add to `scores` (rows, n_scores). The trees take turns at the scores, and `among` starts at a turn."""
    splits = trees.column, trees.threshold, trees.missing_go_right, trees.level_set, trees.left_levels, trees.children
    _add_scores(trees.roots[among], *splits, trees.values, x, np.empty(ROWS_AT_ONCE, np.int32), scores)


@lean_kernel
def _add_scores(
    roots: Ints,
    column: Ints,
    threshold: Floats,
    missing_go_right: Flags,
    level_set: Ints,
    left_levels: NDArray[np.uint32],
    children: Ints,
    values: Floats,
    x: Floats,
    nodes: Ints,
    scores: Floats,
) -> None:
    """A few rows take each step together, so that one need not wait for the memory that another has asked for."""
    for start in range(0, len(x), ROWS_AT_ONCE):
        block, sums = x[start : start + ROWS_AT_ONCE], scores[start : start + ROWS_AT_ONCE]
        for tree in range(len(roots)):
            for row in range(len(block)):
                nodes[row] = roots[tree]
            is_moving = roots[tree] >= 0
            while is_moving:
                is_moving = False
                for row in range(len(block)):
                    split = np.uintp(nodes[row] if nodes[row] >= 0 else roots[tree])
                    cell = block[row, np.uintp(column[split])]
                    goes_right = (cell > threshold[split]) | ((cell != cell) & missing_go_right[split])
                    if level_set[split] >= 0:
                        level = np.intp(cell) & (32 * LEVEL_WORDS - 1)
                        goes_right = (left_levels[np.uintp(level_set[split]), level >> 5] >> (level & 31)) & 1 == 0
                    child = children[split, np.uintp(goes_right)]
                    nodes[row] = child if nodes[row] >= 0 else nodes[row]
                    is_moving |= nodes[row] >= 0
            score = np.uintp(tree % sums.shape[1])
            for row in range(len(block)):
                sums[row, score] += values[np.uintp(~nodes[row])]
