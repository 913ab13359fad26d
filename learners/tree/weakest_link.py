"""The exact cost-complexity sequence (Breiman et al., 1984), in one pass from the leaves up."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import as_int, lean_kernel, step
from learners.tree.structure import Branches

NONE = -1
ROUNDING = 1e-12


def collapse_alphas(tree: Branches, parent: Ints, risk: Floats) -> Floats:
    """For each node, the price per leaf from which it is no longer split; 0 where splitting never pays."""
    alpha, saved, extra_leaves = np.zeros((3, len(risk)))
    heap, left, right = np.full((3, len(risk)), NONE, np.intp)
    _collapse(tree, parent, risk, alpha, saved, extra_leaves, heap, left, right)
    return np.asarray(alpha)


@lean_kernel
def _collapse(
    tree: Branches,
    parent: Ints,
    risk: Floats,
    alpha: Floats,
    saved: Floats,
    extra_leaves: Floats,
    heap: Ints,
    left: Ints,
    right: Ints,
) -> None:
    """Each node heads a block of splits that fall together, at alpha = risk saved / leaves added.

    A split cannot outlast its parent, so a node takes into its block the best block below it for as long as that
    raises its own alpha. Say a split saves nothing and a split under it saves 4: alone they would fall at 0 and 4,
    and together they fall at 2. `heap[node]` holds the blocks at or below the node, highest alpha on top. All the
    arrays are (nodes,), and those after `risk` are filled here.
    """
    for node in range(len(risk) - 1, -1, -1):
        if tree.n_children[node] == 0:
            continue
        below = as_int(NONE)
        saved[node], extra_leaves[node] = risk[node], tree.n_children[node] - 1
        for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
            saved[node] -= risk[child]
            below = _merge(below, heap[child], alpha, left, right)
        while below != NONE and alpha[below] > saved[node] / extra_leaves[node]:
            saved[node] += saved[below]
            extra_leaves[node] += extra_leaves[below]
            below = _merge(left[below], right[below], alpha, left, right)
        if saved[node] > ROUNDING * abs(risk[node]):
            alpha[node] = saved[node] / extra_leaves[node]
            heap[node], left[node] = node, below
    for node in range(1, len(risk)):
        alpha[node] = min(alpha[node], alpha[parent[node]])


@step
def _merge(first: int, second: int, alpha: Floats, left: Ints, right: Ints) -> int:
    """Two skew heaps as one."""
    if first == NONE or second == NONE:
        return max(first, second)
    if alpha[second] > alpha[first]:
        first, second = second, first
    top = last = first
    while True:
        first, right[last] = right[last], left[last]
        if first == NONE:
            left[last] = second
            return top
        if alpha[second] > alpha[first]:
            first, second = second, first
        left[last] = first
        last = first
