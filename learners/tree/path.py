"""A family of nested trees, scored in one walk of each row."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel
from learners.core.contract import Grid, ModelPath
from learners.core.loss import DistanceLoss, Loss
from learners.core.sample import Sample
from learners.tree.model import TreeModel
from learners.tree.nesting import Nesting, leaves_by_position
from learners.tree.structure import Branches, descend, next_node


@dataclass(frozen=True, eq=False)
class NestedTrees(ModelPath):
    grid: Grid
    grown: TreeModel
    split_from: Ints  # for each node, the first position at which it is split; past the grid's end if never

    @classmethod
    def cut(cls, nesting: Nesting, outputs: Floats, grid: Grid) -> "NestedTrees":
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
        table, outputs = scored.table, self.grown.outputs
        if isinstance(loss, DistanceLoss):
            by_node, power = outputs, 2 if loss.name == "squared" else 1
        else:
            by_node, power = loss.by_class(outputs), 0
        sums = np.zeros((n_blocks, len(self.grid)))
        _sum_along_walks(
            self.grown.branches,
            self.split_from,
            by_node,
            power,
            table.x,
            scored.rows,
            table.y[scored.rows].astype(np.float64),
            scored.weights,
            blocks.astype(np.intp, copy=False),
            sums,
        )
        return sums


@lean_kernel
def _sum_along_walks(
    tree: Branches,
    split_from: Ints,
    by_node: Floats,
    power: int,
    x: Floats,
    rows: Ints,
    truth: Floats,
    weights: Floats,
    blocks: Ints,
    sums: Floats,
) -> None:
    """A row's loss changes only where it moves down a node, so note the changes and sum along k at the end.

    With a `power`, `by_node` holds each node's value; without, its loss for each true class.
    """
    n_members = sums.shape[1]
    for index in range(len(rows)):
        row, changes = np.uintp(rows[index]), sums[blocks[index]]
        node, position, previous = np.uintp(0), 0, 0.0
        label = np.uintp(0 if power else truth[index])
        while True:
            if split_from[node] > position:
                loss = by_node[node, label]
                if power:
                    loss = abs(loss - truth[index])
                    loss *= loss if power == 2 else 1.0
                changes[np.uintp(position)] += weights[row] * (loss - previous)
                position, previous = split_from[node], loss
                if position == n_members:
                    break
            node = next_node(tree, node, x, row)
    for block in range(len(sums)):
        running = 0.0
        for position in range(n_members):
            running += sums[block, position]
            sums[block, position] = max(running, 0.0) if power else running
