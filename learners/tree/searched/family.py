"""Searched trees up to a number of leaves, and the greedy tree's cost-complexity sequence beyond it."""

import numpy as np

from learners.core.arrays import Ints
from learners.core.contract import Grid, ModelPath
from learners.tree import nesting
from learners.tree.leaves import weighted_for
from learners.tree.path import NestedTrees
from learners.tree.searched.members import members_of
from learners.tree.searched.path import MixedPath, SearchedTrees
from learners.tree.searched.recurrence import TIED, sizes_worth_having
from learners.tree.searched.search import Search


def searched_path(search: Search, grid: Grid | None, wanted: tuple[float, ...] | None) -> ModelPath:
    """A resample answers a searched size with its own tree of that size, and a greedy one by its alpha."""
    greedy, sizes = search.trees[0], sizes_worth_having(search.root.least)
    nested = nesting.by_alpha(greedy.grown, greedy.risk, greedy.grown.facts.weight[0])
    grid = grid or nesting.nearest_sizes(_whole_grid(search, sizes, nested), wanted)

    def part_for(is_larger: int, positions: Ints) -> ModelPath:
        if is_larger:
            return NestedTrees.cut(nested, greedy.outputs, grid.only(positions))
        searched = _searched_trees(search, sizes, grid.only(positions))
        return _or_greedy_where_better(searched, search, nested) if search.training.orders else searched

    return MixedPath.of(grid, (grid.k > search.most_leaves).astype(np.intp), part_for)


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


def _or_greedy_where_better(searched: ModelPath, search: Search, pruned: nesting.Nesting) -> ModelPath:
    """The search went by ranks from other rows, but the apparent error is by a level's final rank."""
    greedy, grid, sample = search.trees[0], searched.grid, search.training.with_final_ranks()
    best_first, paths = nesting.best_first(greedy.grown), [searched]
    for nested, whole in (pruned, nesting.alpha_grid(pruned)), (best_first, nesting.leaves_grid(best_first)):
        no_larger = whole.only(np.searchsorted(whole.k, grid.k, side="right") - 1)
        paths.append(NestedTrees.cut(nested, greedy.outputs, no_larger))
    scored, one_block = weighted_for(search.loss, sample), np.zeros(len(sample.rows), np.intp)
    losses = np.vstack([path.sum_losses(scored, search.loss, one_block, 1) for path in paths])
    losses[[path.grid.k != grid.k for path in paths]] = np.inf
    least = losses.min(axis=0)
    source = np.argmax(losses <= least + TIED * np.abs(least), axis=0)
    return MixedPath.of(grid, source, lambda key, positions: paths[key].only(positions))
