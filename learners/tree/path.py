"""A family of nested trees, scored in one walk of each row."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import as_int, lean_kernel, step
from learners.core.contract import Grid, ModelPath
from learners.core.loss import CostLoss, DistanceLoss, Loss, ProbabilityLoss
from learners.core.sample import Sample
from learners.core.words import Inputs
from learners.tree.model import TreeModel
from learners.tree.nesting import Nesting, leaves_by_position
from learners.tree.outputs import NodeOutputs, SparseOutputs, decisions_of, in_chunks
from learners.tree.structure import ROWS_ABREAST, Branches, leaves_of, next_node

NOT_A_DISTANCE, SQUARED, SLOPED, POISSON = range(4)


class _Distance(NamedTuple):
    """A loss as the kernel takes it. A sloped one costs `under` for each unit too low, and `over` for each too high."""

    kind: int
    under: float = 1.0
    over: float = 1.0

    @classmethod
    def of(cls, loss: Loss) -> "_Distance":
        if not isinstance(loss, DistanceLoss):
            return cls(NOT_A_DISTANCE)
        if loss.name == "quantile":
            return cls(SLOPED, loss.level, 1 - loss.level)
        return cls({"squared": SQUARED, "absolute": SLOPED, "poisson": POISSON}[loss.name])


class _Walkers(NamedTuple):
    """Room for the rows that are on their way down."""

    scored: Ints  # its index among the rows scored
    node: Ints
    position: Ints  # the first in the grid at which the row comes to that node
    loss: Floats  # at the node's parent


@dataclass(frozen=True, eq=False)
class NestedTrees(ModelPath):
    grid: Grid
    grown: TreeModel
    split_from: Ints  # (nodes,): the first position at which it is split; past the grid's end if never

    @classmethod
    def cut(cls, nesting: Nesting, outputs: NodeOutputs, grid: Grid) -> "NestedTrees":
        return cls(grid, TreeModel.of(nesting.grown, outputs), nesting.split_from(grid))

    def predict(self, x: Floats) -> Floats:
        nodes = np.empty((len(x), len(self.grid)), np.int32)
        _fill_leaves(self.grown.branches, self.split_from, np.require(x, np.float64, ["C", "W"]), nodes)
        n_nodes, n_outputs = self.grown.outputs.shape
        if nodes.size < n_nodes:
            return self.grown.outputs[nodes.ravel()].reshape(*nodes.shape, n_outputs)
        return self.grown.outputs[np.arange(n_nodes)].take(nodes, axis=0)

    def at(self, position: int) -> TreeModel:
        return self.grown.pruned_to(self.split_from <= position)

    def predict_at(self, position: int, inputs: Inputs) -> Floats:
        return self.grown.outputs[leaves_of(self.grown.branches, inputs.x, is_split=self.split_from <= position)]

    def only(self, positions: Ints) -> "NestedTrees":
        return NestedTrees(self.grid.only(positions), self.grown, np.searchsorted(positions, self.split_from))

    @property
    def n_leaves(self) -> Floats:
        return leaves_by_position(self.split_from, self.grown.n_children, len(self.grid))

    def sum_losses(self, scored: Sample, loss: Loss, blocks: Ints, n_blocks: int) -> Floats:
        tree, x, rows = self.grown.branches, scored.table.x, scored.rows
        truth, blocks = scored.table.y[rows].astype(np.float64), blocks.astype(np.intp, copy=False)
        distance, whole = _Distance.of(loss), np.empty((3, ROWS_ABREAST), np.uintp)
        walkers = _Walkers(whole[0], whole[1], whole[2], np.empty(ROWS_ABREAST))
        changes = np.zeros((n_blocks, len(self.grid)))
        for lookup, lines, lowest in _lookups(self.grown.outputs, loss):
            of_rows = x, rows, truth - lowest, scored.weights, blocks
            _add_changes(tree, self.split_from, lookup, lines, distance, *of_rows, walkers, changes)
        # From the largest tree down, since a small tree's loss may be so great that it would round the others away.
        changes[:, ::-1].cumsum(axis=1, out=changes[:, ::-1])
        return np.maximum(changes, 0, out=changes) if distance.kind else changes


def _lookups(outputs: NodeOutputs, loss: Loss) -> Iterator[tuple[Floats, Ints, int]]:
    """(lookup, each node's line in it, the class of its first column), none as large as nodes x many classes."""
    nodes = np.arange(outputs.shape[0], dtype=np.int32)
    if not isinstance(outputs, SparseOutputs):
        yield outputs, nodes, 0
    elif isinstance(loss, CostLoss):
        yield np.ascontiguousarray(loss.costs.T), decisions_of(outputs, loss).astype(np.int32, copy=False), 0
    else:
        assert isinstance(loss, ProbabilityLoss)
        squares = outputs.sums_of_squares()[:, None]
        for classes in in_chunks(outputs.n_classes, len(nodes)):
            yield loss.of_truth(outputs.of_classes(nodes, classes), squares), nodes, classes.start


@lean_kernel
def _fill_leaves(tree: Branches, split_from: Ints, x: Floats, nodes: Ints) -> None:
    """Fills `nodes` (rows, k) with the leaf at which each row ends in each member."""
    for row in range(len(nodes)):
        node = np.uintp(0)
        for position in range(nodes.shape[1]):
            while split_from[node] <= position:
                node = next_node(tree, node, x, np.uintp(row))
            nodes[row, position] = node


@step
def _missed_by(distance: _Distance, value: float, truth: float) -> float:
    """`DistanceLoss.per_row`, for one row."""
    short = truth - value
    if distance.kind == SQUARED:
        return short * short
    if distance.kind == SLOPED:
        return max(distance.under * short, -distance.over * short)
    return 2 * ((truth * math.log(truth / value) if truth > 0 else 0.0) - short)


@lean_kernel
def _add_changes(
    tree: Branches,
    split_from: Ints,
    lookup: Floats,
    line_of_node: Ints,
    distance: _Distance,
    x: Floats,
    rows: Ints,
    truth: Floats,
    weights: Floats,
    blocks: Ints,
    walkers: _Walkers,
    changes: Floats,
) -> None:
    """A row's loss changes only where it moves down a node, so `changes` (blocks, k) need only be summed along k.

    An entry is a member's loss less that of the next member, or for the last member its whole loss.

    With a `distance`, a node's line of `lookup` (lines, 1) holds its value. Without, that of `lookup` (lines, some
    classes) holds its loss for each of those, and rows of other classes are passed over. `truth` and `blocks` go with
    `rows`; `x` and `weights` have an entry for each table row.
    """
    for start in range(0, len(rows), len(walkers.scored)):
        n_walking = 0
        for index in range(start, min(start + len(walkers.scored), len(rows))):
            walkers.scored[n_walking] = index
            walkers.node[n_walking] = walkers.position[n_walking] = walkers.loss[n_walking] = 0
            n_walking += distance.kind != NOT_A_DISTANCE or 0 <= truth[index] < lookup.shape[1]
        while n_walking:
            n_before, n_walking = n_walking, 0
            for place in range(n_before):
                own, node, kept = walkers.scored[place], walkers.node[place], np.uintp(n_walking)
                row = np.uintp(rows[own])
                loss = lookup[np.uintp(line_of_node[node]), np.uintp(0 if distance.kind else as_int(truth[own]))]
                if distance.kind:
                    loss = _missed_by(distance, loss, truth[own])
                block, position = np.uintp(blocks[own]), walkers.position[place]
                if position:
                    changes[block, position - np.uintp(1)] += weights[row] * (walkers.loss[place] - loss)
                if split_from[node] < changes.shape[1]:
                    walkers.scored[kept], walkers.node[kept] = own, next_node(tree, node, x, row)
                    walkers.position[kept], walkers.loss[kept] = split_from[node], loss
                    n_walking += 1
                else:
                    changes[block, -1] += weights[row] * loss
