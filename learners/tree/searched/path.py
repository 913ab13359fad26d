"""The searched trees as a family of models, and the greedy ones that carry on from them."""

from dataclasses import dataclass, replace

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import Grid, ModelPath
from learners.core.loss import CostLoss, Loss, ProbabilityLoss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.tree.model import TreeModel
from learners.tree.outputs import in_chunks
from learners.tree.structure import LEAF, descend


@dataclass(frozen=True, eq=False)
class SearchedTrees(ModelPath):
    """The trees are not nested, so a row walks down each of them."""

    grid: Grid
    trees: TreeModel  # several, one after another
    start: Ints  # (k,): each member's root
    end: Ints  # (k,): where its nodes end

    def predict(self, x: Floats) -> Floats:
        leaves = self._leaves(np.require(x, np.float64, ["C", "W"]), np.arange(len(x)))
        return self.trees.outputs[leaves.ravel()].reshape(*leaves.shape, self.trees.outputs.shape[1])

    def at(self, position: int) -> TreeModel:
        nodes = np.arange(len(self.trees.column))
        is_own = (self.start[position] <= nodes) & (nodes < self.end[position])
        return self.trees.pruned_to(is_own & (self.trees.column != LEAF), int(self.start[position]))

    def only(self, positions: Ints) -> "SearchedTrees":
        return replace(self, grid=self.grid.only(positions), start=self.start[positions], end=self.end[positions])

    def sum_losses(self, scored: Sample, loss: Loss, blocks: Ints, n_blocks: int) -> Floats:
        table, n_members = scored.table, len(self.grid)
        outputs, sums = self.trees.outputs[np.arange(len(self.trees.column))], np.zeros(n_blocks * n_members)
        by_class = loss.by_class(outputs) if isinstance(loss, CostLoss | ProbabilityLoss) else None
        for chunk in in_chunks(len(scored.rows), n_members):
            rows = scored.rows[chunk.start : chunk.stop]
            leaves, truth = self._leaves(table.x, rows), table.y[rows, None]
            losses = loss.per_row(outputs[leaves], truth) if by_class is None else by_class[leaves, truth]
            cells = blocks[chunk.start : chunk.stop, None].astype(np.intp) * n_members + np.arange(n_members)
            sums += np.bincount(cells.ravel(), (losses * scored.weights[rows, None]).ravel(), len(sums))
        return sums.reshape(n_blocks, n_members)

    def _leaves(self, x: Floats, rows: Ints) -> Ints:
        """(rows, k)"""
        nodes = np.tile(self.start, (len(rows), 1))
        descend(self.trees.branches, self.trees.column != LEAF, x, np.repeat(rows, len(self.start)), nodes.ravel())
        return nodes


@dataclass(frozen=True, eq=False)
class JoinedPaths(ModelPath):
    """The members of one path, and then those of another."""

    grid: Grid
    smaller: ModelPath
    larger: ModelPath

    def predict(self, x: Floats) -> Floats:
        return np.concatenate([self.smaller.predict(x), self.larger.predict(x)], axis=1)

    def at(self, position: int) -> Predictor:
        n_smaller = len(self.smaller.grid)
        return self.smaller.at(position) if position < n_smaller else self.larger.at(position - n_smaller)

    def only(self, positions: Ints) -> ModelPath:
        n_smaller = len(self.smaller.grid)
        smaller, larger = positions[positions < n_smaller], positions[positions >= n_smaller] - n_smaller
        if not len(larger):
            return self.smaller.only(smaller)
        if not len(smaller):
            return self.larger.only(larger)
        return JoinedPaths(self.grid.only(positions), self.smaller.only(smaller), self.larger.only(larger))

    def sum_losses(self, scored: Sample, loss: Loss, blocks: Ints, n_blocks: int) -> Floats:
        return np.hstack([part.sum_losses(scored, loss, blocks, n_blocks) for part in (self.smaller, self.larger)])
