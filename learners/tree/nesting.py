"""Ways to cut one grown tree into a family of nested trees.

Each gives every node a stage, which never falls on the way down and is infinite at a leaf. The member that is matched
by the value m splits the nodes whose stage is at most m.
"""

import heapq
from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import kernel
from learners.core.contract import Grid
from learners.tree.growing.grow import GrownTree
from learners.tree.structure import LEAF
from learners.tree.weakest_link import collapse_alphas

SAME_ALPHA = 1e-10


@dataclass(frozen=True, eq=False)
class Nesting:
    grown: GrownTree
    stage: Floats  # (nodes,)

    def split_from(self, grid: Grid) -> Ints:
        """For each node, the first position in the grid at which it is split."""
        split_from, is_split = np.full(len(self.stage), len(grid)), np.flatnonzero(self.stage < np.inf)
        is_split = is_split[np.argsort(self.stage[is_split])]  # sorted keys are found several times as fast
        split_from[is_split] = np.searchsorted(grid.k if grid.match is None else grid.match, self.stage[is_split])
        return split_from

    def risk_by_position(self, grid: Grid, risk: Floats) -> Floats:
        """The summed `risk` (nodes,) of each member's leaves."""
        saved = risk - np.bincount(self.grown.facts.parent[1:], risk[1:], len(risk))
        risks: Floats = risk[0] - np.cumsum(np.bincount(self.split_from(grid), saved, len(grid) + 1)[:-1])
        return risks

    @property
    def stages(self) -> Floats:
        return np.unique(self.stage[self.stage < np.inf])


def leaves_by_position(split_from: Ints, n_children: Ints, n_members: int) -> Floats:
    added = np.bincount(split_from, n_children - 1, n_members + 1)
    return 1 + np.cumsum(added[:-1], dtype=np.float64)


def by_alpha(grown: GrownTree, risk: Floats, weight: float) -> Nesting:
    """The stage is minus alpha, per unit of `weight`, so that samples of different sizes are matched fairly."""
    alpha = collapse_alphas(grown.branches, grown.facts.parent, risk) / weight
    return Nesting(grown, np.where(alpha > 0, -alpha, np.inf))


def alpha_grid(nesting: Nesting) -> Grid:
    """Each member is best over a range of alpha, and is matched by that range's geometric mean."""
    alphas = np.append(-nesting.stages, 0.0)
    apart = alphas[1:] < alphas[:-1] * (1 - SAME_ALPHA)
    match = np.append(-np.inf, -(np.sqrt(alphas[:-1]) * np.sqrt(alphas[1:]))[apart])
    split_from = np.searchsorted(match, nesting.stage)
    return Grid(leaves_by_position(split_from, nesting.grown.branches.n_children, len(match)), match)


def best_first(grown: GrownTree) -> Nesting:
    """The stage is the number of leaves once the node is split, the leaf of greatest gain being split next."""
    return Nesting(grown, _leaves_once_split(grown.branches.first_child, grown.branches.n_children, grown.facts.gain))


def leaves_grid(nesting: Nesting) -> Grid:
    k = np.append(1.0, nesting.stages)
    return Grid(k, k)


def by_depth(grown: GrownTree) -> Nesting:
    return Nesting(grown, np.where(grown.branches.column == LEAF, np.inf, grown.facts.depth + 1.0))


def nearest_sizes(grid: Grid, wanted: tuple[float, ...] | None) -> Grid:
    """For each size wanted, the largest member with no more leaves than that."""
    if wanted is None or grid.match is None:
        return grid
    return grid.only(np.unique(np.searchsorted(grid.k, wanted, side="right") - 1))


@kernel
def _leaves_once_split(first_child: Ints, n_children: Ints, gain: Floats) -> Floats:
    """All are (nodes,)."""
    stage = np.full(len(gain), np.inf)
    frontier = [(-gain[0], 0)]
    n_leaves = 1
    while frontier:
        _, node = heapq.heappop(frontier)
        if n_children[node]:
            n_leaves += n_children[node] - 1
            stage[node] = n_leaves
            for child in range(first_child[node], first_child[node] + n_children[node]):
                heapq.heappush(frontier, (-gain[child], child))
    return stage
