"""Searched trees up to a number of leaves, and the greedy tree's cost-complexity sequence beyond it."""

import numpy as np

from learners.core.arrays import Ints
from learners.core.contract import Grid, ModelPath
from learners.tree import nesting
from learners.tree.path import NestedTrees
from learners.tree.searched.members import members_of
from learners.tree.searched.path import JoinedPaths, SearchedTrees
from learners.tree.searched.recurrence import TIED, sizes_worth_having
from learners.tree.searched.search import Search


def searched_path(search: Search, grid: Grid | None, wanted: tuple[float, ...] | None) -> ModelPath:
    """A resample answers a searched size with its own tree of that size, and a greedy one by its alpha."""
    greedy, sizes = search.trees[0], sizes_worth_having(search.root.least)
    nested = nesting.by_alpha(greedy.grown, greedy.risk, greedy.grown.facts.weight[0])
    grid = grid or nesting.nearest_sizes(_whole_grid(search, sizes, nested), wanted)
    is_searched = grid.k <= search.most_leaves
    smaller, larger = grid.only(np.flatnonzero(is_searched)), grid.only(np.flatnonzero(~is_searched))
    if not len(larger):
        return _searched_trees(search, sizes, smaller)
    pruned = NestedTrees.cut(nested, greedy.outputs, larger)
    return JoinedPaths(grid, _searched_trees(search, sizes, smaller), pruned) if len(smaller) else pruned


def _whole_grid(search: Search, sizes: Ints, nested: nesting.Nesting) -> Grid:
    """A greedy tree that is both larger and worse than the last searched one is left out."""
    pruned = nesting.alpha_grid(nested)
    assert pruned.match is not None
    risk, searched_risk = nested.risk_by_position(pruned, search.trees[0].risk), search.root.least[sizes[-1] - 1]
    is_kept = (pruned.k > search.most_leaves) & (risk < searched_risk - TIED * abs(risk[0]))
    return Grid(np.append(sizes, pruned.k[is_kept]), np.append(np.full(len(sizes), -np.inf), pruned.match[is_kept]))


def _searched_trees(search: Search, sizes: Ints, grid: Grid) -> SearchedTrees:
    """For each k, the largest of `sizes` that does not exceed it."""
    needed, member = np.unique(sizes[np.searchsorted(sizes, grid.k, side="right") - 1], return_inverse=True)
    trees, roots = members_of(search, needed)
    return SearchedTrees(grid, trees, roots[member], np.append(roots[1:], len(trees.column))[member])
