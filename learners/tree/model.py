"""One fitted tree."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import ClassVar

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.loss import Loss
from learners.core.predictor import OutlineNode, Predictor
from learners.core.schema import Schema
from learners.core.target import Amount
from learners.store.parts import check_array
from learners.tree.growing.grow import GrownTree
from learners.tree.outputs import NodeOutputs, SparseOutputs, node_chunks
from learners.tree.rules import conditions
from learners.tree.structure import LEAF, Branches, check_branches, leaves_of, subtree

_branch_fields = attrgetter(*Branches._fields)


@dataclass(frozen=True, eq=False)
class TreeModel(Predictor):
    """The fields of `Branches`, then for each node its outputs, its training rows and its split's gain."""

    kind: ClassVar[str] = "tree"

    column: Ints
    threshold: Floats
    first_child: Ints
    n_children: Ints
    fallback: Ints
    route_start: Ints
    route_end: Ints
    route_level: Ints
    route_child: Ints
    outputs: NodeOutputs  # (nodes, n_outputs). An ensemble's members may hold them for their leaves only
    rows: Floats
    gain: Floats  # in bagging, the credit from rows outside the member's sample

    @classmethod
    def of(cls, grown: GrownTree, outputs: NodeOutputs) -> "TreeModel":
        """Copies, because the grown tree's arrays are the ends of much longer ones."""
        branches = Branches._make(map(np.ndarray.copy, grown.branches))
        return cls(*branches, outputs, grown.facts.weight.copy(), grown.facts.gain.copy())

    @property
    def branches(self) -> Branches:
        return Branches._make(_branch_fields(self))

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.column == LEAF))

    def pruned_to(self, is_split: Flags, root: int = 0) -> "TreeModel":
        """The tree that splits only the nodes flagged, whose ancestors from `root` down must be flagged too."""
        branches, kept = subtree(self.branches, is_split, root)
        outputs = self.outputs.of_nodes(kept) if isinstance(self.outputs, SparseOutputs) else self.outputs[kept]
        return TreeModel(*branches, outputs, self.rows[kept], self.gain[kept] * is_split[kept])

    def predict(self, x: Floats) -> Floats:
        return self.outputs[leaves_of(self.branches, x)]

    def check(self, schema: Schema) -> None:
        check_branches(self.branches, schema)
        n_nodes = len(self.column)
        if self.outputs.shape != (n_nodes, schema.n_outputs):
            raise ValueError("the tree's outputs do not fit its nodes")
        if isinstance(self.outputs, SparseOutputs):
            self.outputs.check()
        else:
            check_array("outputs", self.outputs, (None, None))
        check_array("rows", self.rows, (n_nodes,))
        check_array("gain", self.gain, (n_nodes,))

    @property
    def is_one_tree(self) -> bool:
        return True

    def outline(self, schema: Schema, loss: Loss) -> list[OutlineNode]:
        return self.outline_with(lambda node: conditions(self.branches, node, schema), schema, loss)

    def outline_with(self, describe: Callable[[int], list[str]], schema: Schema, loss: Loss) -> list[OutlineNode]:
        """`describe` gives the condition for each child of a node."""
        decisions: list[float] = []
        purities: list[float | None] = []
        for nodes in node_chunks(self.outputs):
            outputs = self.outputs[nodes]
            decided = loss.decide(outputs)
            decisions += decided.tolist()
            is_amount = isinstance(schema.target, Amount)
            purities += (
                [None] * len(nodes) if is_amount else outputs[np.arange(len(nodes)), decided.astype(np.intp)].tolist()
            )
        lines = []
        pending = [(0, 0, "")]
        while pending:
            node, depth, condition = pending.pop()
            answer, is_leaf = schema.target.answer(decisions[node]), bool(self.column[node] == LEAF)
            lines.append(OutlineNode(depth, condition, answer, float(self.rows[node]), purities[node], is_leaf))
            if not is_leaf:
                children = enumerate(describe(node), int(self.first_child[node]))
                pending.extend((child, depth + 1, text) for child, text in reversed(list(children)))
        return lines

    def gains_by_column(self, schema: Schema) -> Floats:
        is_split = self.column != LEAF
        return np.bincount(self.column[is_split], self.gain[is_split], len(schema.columns)).astype(np.float64)

    def importances(self, schema: Schema) -> Floats | None:
        return shares_of(self.gains_by_column(schema))


def shares_of(gains: Floats) -> Floats | None:
    """A column whose splits did harm on other rows has no share."""
    gains = np.maximum(gains, 0)
    return gains / gains.sum() if gains.any() else None
