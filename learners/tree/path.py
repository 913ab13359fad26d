"""A family of nested trees, scored in one walk of each row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel
from learners.core.contract import Grid, ModelPath
from learners.core.loss import CostLoss, DistanceLoss, LogLoss, Loss
from learners.core.sample import Sample
from learners.tree.model import TreeModel
from learners.tree.nesting import Nesting, leaves_by_position
from learners.tree.outputs import NodeOutputs, SparseOutputs, decisions_of, in_chunks
from learners.tree.structure import Branches, descend, next_node


@dataclass(frozen=True, eq=False)
class NestedTrees(ModelPath):
    grid: Grid
    grown: TreeModel
    split_from: Ints  # (nodes,): the first position at which it is split; past the grid's end if never

    @classmethod
    def cut(cls, nesting: Nesting, outputs: NodeOutputs, grid: Grid) -> "NestedTrees":
        return cls(grid, TreeModel.of(nesting.grown, outputs), nesting.split_from(grid))

    def predict(self, x: Floats) -> Floats:
        x = np.require(x, np.float64, ["C", "W"])
        rows, nodes = np.arange(len(x)), np.zeros(len(x), np.intp)
        outputs = np.empty((len(x), len(self.grid), self.grown.outputs.shape[1]))
        for position in range(len(self.grid)):
            descend(self.grown.branches, self.split_from <= position, x, rows, nodes)
            outputs[:, position] = self.grown.outputs[nodes]
        return outputs

    def at(self, position: int) -> TreeModel:
        return self.grown.pruned_to(self.split_from <= position)

    @property
    def n_leaves(self) -> Floats:
        return leaves_by_position(self.split_from, self.grown.n_children, len(self.grid))

    def sum_losses(self, scored: Sample, loss: Loss, blocks: Ints, n_blocks: int) -> Floats:
        tree, x, rows = self.grown.branches, scored.table.x, scored.rows
        truth, blocks = scored.table.y[rows].astype(np.float64), blocks.astype(np.intp, copy=False)
        power = {"squared": 2, "absolute": 1}[loss.name] if isinstance(loss, DistanceLoss) else 0
        changes = np.zeros((n_blocks, len(self.grid)))
        for lookup, lines, lowest in _lookups(self.grown.outputs, loss):
            _add_changes(
                tree, self.split_from, lookup, lines, power, x, rows, truth - lowest, scored.weights, blocks, changes
            )
        sums: Floats = changes.cumsum(axis=1)
        return sums.clip(0) if power else sums


def _lookups(outputs: NodeOutputs, loss: Loss) -> Iterator[tuple[Floats, Ints, int]]:
    """(lookup, each node's line in it, the class of its first column), none as large as nodes x many classes."""
    nodes = np.arange(outputs.shape[0], dtype=np.int32)
    if not isinstance(outputs, SparseOutputs):
        yield outputs, nodes, 0
    elif isinstance(loss, CostLoss):
        yield np.ascontiguousarray(loss.costs.T), decisions_of(outputs, loss).astype(np.int32, copy=False), 0
    else:
        for classes in in_chunks(outputs.n_classes, len(nodes)):
            yield LogLoss().by_class(outputs.of_classes(nodes, classes)), nodes, classes.start


@lean_kernel
def _add_changes(
    tree: Branches,
    split_from: Ints,
    lookup: Floats,
    line_of_node: Ints,
    power: int,
    x: Floats,
    rows: Ints,
    truth: Floats,
    weights: Floats,
    blocks: Ints,
    changes: Floats,
) -> None:
    """A row's loss changes only where it moves down a node, so `changes` (blocks, k) need only be summed along k.

    With a `power`, a node's line of `lookup` (lines, 1) holds its value. Without, that of `lookup` (lines, some
    classes) holds its loss for each of those, and rows of other classes are passed over. `truth` and `blocks` go with
    `rows`; `x` and `weights` have an entry for each table row.
    """
    n_members = changes.shape[1]
    for index in range(len(rows)):
        if not (power or 0 <= truth[index] < lookup.shape[1]):
            continue
        row, in_block = np.uintp(rows[index]), changes[blocks[index]]
        node, position, previous = np.uintp(0), 0, 0.0
        label = np.uintp(0 if power else truth[index])
        while True:
            if split_from[node] > position:
                loss = lookup[np.uintp(line_of_node[node]), label]
                if power:
                    loss = abs(loss - truth[index])
                    loss *= loss if power == 2 else 1.0
                in_block[np.uintp(position)] += weights[row] * (loss - previous)
                position, previous = split_from[node], loss
                if position == n_members:
                    break
            node = next_node(tree, node, x, row)
