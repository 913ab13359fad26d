"""The searched trees as a family of models, and how greedy trees join them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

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
class MixedPath(ModelPath):
    """Each member comes from one of several paths, which hold just the members that they give."""

    grid: Grid
    parts: Mapping[int, ModelPath]
    source: Ints  # (k,): the key of each member's part

    @classmethod
    def of(cls, grid: Grid, source: Ints, part_for: Callable[[int, Ints], ModelPath]) -> ModelPath:
        """`part_for` takes a source and the positions in `grid` that it serves."""
        parts = {key: part_for(key, np.flatnonzero(source == key)) for key in np.unique(source).tolist()}
        return cls(grid, parts, source) if len(parts) > 1 else parts[source[0]]

    def predict(self, x: Floats) -> Floats:
        return self._in_order([part.predict(x) for part in self.parts.values()])

    def at(self, position: int) -> Predictor:
        return self.parts[self.source[position]].at(int(self._within[position]))

    def only(self, positions: Ints) -> ModelPath:
        grid, source, within = self.grid.only(positions), self.source[positions], self._within[positions]
        return self.of(grid, source, lambda key, own: self.parts[key].only(within[own]))

    def sum_losses(self, scored: Sample, loss: Loss, blocks: Ints, n_blocks: int) -> Floats:
        return self._in_order([part.sum_losses(scored, loss, blocks, n_blocks) for part in self.parts.values()])

    @cached_property
    def _within(self) -> Ints:
        """(k,): each member's position in its part."""
        within = np.empty(len(self.source), np.intp)
        for key, part in self.parts.items():
            within[self.source == key] = np.arange(len(part.grid))
        return within

    def _in_order(self, by_part: list[Floats]) -> Floats:
        """Each array has its members on the second axis."""
        joined = np.empty((len(by_part[0]), len(self.grid), *by_part[0].shape[2:]))
        for key, values in zip(self.parts, by_part, strict=True):
            joined[:, self.source == key] = values
        return joined
