"""The rule by which a tree answers each row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.loss import LabelsLoss, Loss
from learners.core.predictor import Predictor
from learners.core.schema import Schema
from learners.core.words import Inputs
from learners.tree.rules import FALLBACK_MARK
from learners.tree.structure import parents_of
from runner.results.tree_rules.plain_tree import PlainTree, Split, plain_trees


class RowRules:
    def __init__(self, tree: PlainTree) -> None:
        self._tree, self._parents = tree, parents_of(tree.nodes.branches).tolist()
        outline = tree.model.outline(tree.schema, tree.loss.each if isinstance(tree.loss, LabelsLoss) else tree.loss)
        splits, pending, self._conditions = tree.splits(), [0], dict[int, str]()
        columns = tree.widened.columns
        for line in outline or ():  # depth first
            node = pending.pop()
            if node:
                split = splits[self._parents[node]]
                self._conditions[node] = _in_full(line.condition, node, split, columns[split.column].name)
            pending.extend(reversed(splits[node].children) if node in splits else ())

    def __call__(self, inputs: Inputs) -> NDArray[Any]:
        leaves, of_row = np.unique(self._tree.leaves(inputs), return_inverse=True)
        return np.array([self._rule(leaf) for leaf in leaves.tolist()], object)[of_row]

    def _rule(self, node: int) -> str:
        conditions = []
        while node:
            conditions.append(self._conditions[node])
            node = self._parents[node]
        return " and ".join(reversed(conditions)) or "always"


def rule_columns(model: Predictor, schema: Schema, loss: Loss) -> dict[str, RowRules]:
    """By the name of their column in the output of `bestk predict`."""
    trees = plain_trees(model, schema, loss, "a rule for each row")
    return {"rule" if label is None else f"rule_{label}": RowRules(tree) for label, tree in trees.items()}


def _in_full(condition: str, node: int, split: Split, name: str) -> str:
    """A rule stands alone, with no legend for the mark."""
    if node != split.fallback or not condition.endswith(FALLBACK_MARK):
        return condition
    condition = condition.removesuffix(FALLBACK_MARK)
    if condition.removeprefix(name).startswith((" != ", " not in ", " is any other", " is missing")):
        return condition
    return f"{condition} (or {'missing or new' if np.isnan(split.threshold) else 'missing'})"
