"""One fitted tree."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.loss import Loss
from learners.core.predictor import OutlineNode, Predictor
from learners.core.schema import Schema
from learners.core.target import Amount
from learners.tree.growing.grow import GrownTree
from learners.tree.rules import conditions
from learners.tree.structure import LEAF, Branches, check_branches, leaves_of, subtree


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
    outputs: Floats
    rows: Floats
    gain: Floats

    @classmethod
    def of(cls, grown: GrownTree, outputs: Floats) -> "TreeModel":
        """Copies, because the grown tree's arrays are the ends of much longer ones."""
        arrays = (*grown.branches, outputs, grown.facts.totals[:, 0], grown.facts.gain)
        return cls(*(array.copy() for array in arrays))  # type: ignore[arg-type]

    @cached_property
    def branches(self) -> Branches:
        return Branches(*(getattr(self, name) for name in Branches._fields))

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.column == LEAF))

    def pruned_to(self, is_split: Flags) -> "TreeModel":
        """The tree that splits only the nodes flagged, whose ancestors must be flagged too."""
        branches, kept = subtree(self.branches, is_split)
        return TreeModel(*branches, self.outputs[kept], self.rows[kept], self.gain[kept] * is_split[kept])

    def predict(self, x: Floats) -> Floats:
        return self.outputs.take(leaves_of(self.branches, x), axis=0)

    def check(self, schema: Schema) -> None:
        check_branches(self.branches, schema)
        n_nodes = len(self.column)
        shapes = (self.outputs, (n_nodes, schema.n_outputs)), (self.rows, (n_nodes,)), (self.gain, (n_nodes,))
        if any(a.dtype != np.float64 or a.shape != shape or not np.isfinite(a).all() for a, shape in shapes):
            raise ValueError("the tree's outputs do not fit its nodes")

    def outline(self, schema: Schema, loss: Loss) -> list[OutlineNode]:
        decisions = loss.decide(self.outputs).tolist()
        lines = []
        pending = [(0, 0, "")]
        while pending:
            node, depth, condition = pending.pop()
            decision, is_leaf = decisions[node], bool(self.column[node] == LEAF)
            purity = None if isinstance(schema.target, Amount) else float(self.outputs[node, decision])
            lines.append(
                OutlineNode(depth, condition, schema.target.answer(decision), float(self.rows[node]), purity, is_leaf)
            )
            if not is_leaf:
                children = enumerate(conditions(self.branches, node, schema), int(self.first_child[node]))
                pending.extend((child, depth + 1, text) for child, text in reversed(list(children)))
        return lines

    def gains_by_column(self, schema: Schema) -> Floats:
        is_split = self.column != LEAF
        return np.bincount(self.column[is_split], self.gain[is_split], len(schema.columns)).astype(np.float64)

    def importances(self, schema: Schema) -> Floats | None:
        return shares_of(self.gains_by_column(schema))


def shares_of(gains: Floats) -> Floats | None:
    return gains / gains.sum() if gains.any() else None
