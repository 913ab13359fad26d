"""Fits bagging and random forests."""

from typing import TYPE_CHECKING

import numpy as np

from learners.core.contract import Grid, ModelPath
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.target import Classes
from learners.ensembles.model import FirstMembers, MembersCut, TreeSum
from learners.tree.growing.grow import GrownTree, grow
from learners.tree.growing.state import Rules
from learners.tree.leaves import node_outputs
from learners.tree.model import TreeModel
from learners.tree.nesting import by_depth
from learners.tree.path import NestedTrees

if TYPE_CHECKING:
    from learners.ensembles.learner import Bagging

DEPTHS = np.array([1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64])


def fit_bagging(
    bagging: "Bagging", sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator
) -> ModelPath:
    schema = sample.table.schema
    rules = Rules(
        entropy=bagging.criterion == "entropy" and isinstance(schema.target, Classes),
        min_leaf=bagging.min_leaf,
        max_depth=bagging.max_depth or Rules().max_depth,
        columns_tried=bagging.n_columns_tried(schema),
    )

    def grow_member() -> GrownTree:
        return grow(sample.table, sample.bootstrap(rng).counts, rules, int(rng.integers(2**63)))

    if bagging.family_name == "members":
        grid = grid or bagging.counts_up_to(bagging.members)
        grown = (grow_member() for _ in range(int(grid.k[-1])))
        members = tuple(TreeModel.of(tree, node_outputs(tree, loss)) for tree in grown)
        return FirstMembers(grid, TreeSum(members, "mean"))

    nested = []
    for _ in range(bagging.members):
        tree = grow_member()
        # The first member shows how deep these trees grow; half as much again leaves nearly all of them whole.
        deepest = min(rules.max_depth, int(1.5 * tree.facts.depth.max()) + 1)
        grid = grid or bagging.grid_of(np.append(DEPTHS[deepest > DEPTHS], deepest))
        nested.append(NestedTrees.cut(by_depth(tree), node_outputs(tree, loss), grid))
    return MembersCut(nested[0].grid, nested)
