"""Fits bagging, random forests and extremely randomised trees."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Ints
from learners.core.contract import Grid, ModelPath
from learners.core.loss import Loss
from learners.ensembles.model import FirstMembers, MembersCut, TreeSum
from learners.tree import nesting
from learners.tree.credit import held_out_credit
from learners.tree.growing.grow import GrownTree
from learners.tree.growing.state import Rules
from learners.tree.growing.weights import weights_of
from learners.tree.leaves import node_outputs
from learners.tree.model import TreeModel
from learners.tree.path import NestedTrees
from learners.tree.structure import LEAF
from learners.tree.training import Training

DEPTHS = np.array([1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64])


@dataclass(frozen=True, eq=False)
class BaggedTrees:
    training: Training
    rules: Rules
    loss: Loss
    rng: np.random.Generator
    is_credited: bool  # if not, no split has a gain, and the models tell no importances

    def by_number(self, grid: Grid) -> ModelPath:
        grown = (self._grow() for _ in range(int(grid.k[-1])))
        members = (TreeModel.of(tree, node_outputs(tree, self.loss, tree.branches.column == LEAF)) for tree in grown)
        return FirstMembers(grid, TreeSum(tuple(members), "mean"))

    def by_depth(self, n_members: int, grid: Grid | None, grid_of: Callable[[Ints], Grid]) -> ModelPath:
        nested = []
        for _ in range(n_members):
            tree = self._grow()
            # The first member shows how deep these trees grow; half as much again leaves nearly all of them whole.
            deepest = min(self.rules.max_depth, int(1.5 * tree.facts.depth.max()) + 1)
            grid = grid or grid_of(np.append(DEPTHS[deepest > DEPTHS], deepest))
            nested.append(NestedTrees.cut(nesting.by_depth(tree), node_outputs(tree, self.loss), grid))
        return MembersCut(nested[0].grid, nested)

    def _grow(self) -> GrownTree:
        """A full tree gains on its own rows from any column, so its splits are credited by the rows that it missed."""
        sample = self.training.sample
        drawn = sample if self.rules.random_cuts else sample.bootstrap(self.rng)
        grown = self.training.grow(weights_of(drawn), self.rules, int(self.rng.integers(2**63)))
        grown.facts.gain[:] = 0
        if self.is_credited:
            missed = sample.rows[drawn.counts[sample.rows] == 0]
            grown.facts.gain[:] = held_out_credit(grown, missed, sample.weights[missed])
        return grown
