"""The rule by which a tree answers each row. All the tests of one column are said together, and none twice."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags
from learners.core.loss import Loss
from learners.core.predictor import Predictor
from learners.core.schema import Column, Schema
from learners.core.words import Inputs
from learners.tree.rules import FALLBACK_MARK, conditions, conditions_on_levels
from learners.tree.structure import parents_of
from runner.results.tree_rules.plain_tree import PlainTree, plain_trees


class RowRules:
    def __init__(self, tree: PlainTree) -> None:
        self._tree, self._splits, self._parents = tree, tree.splits(), parents_of(tree.nodes.branches).tolist()
        self._rules: dict[int, str] = {}  # by leaf

    def __call__(self, inputs: Inputs) -> NDArray[Any]:
        leaves, of_row = np.unique(self._tree.leaves(inputs), return_inverse=True)
        self._rules |= {leaf: self._rule(leaf) for leaf in leaves.tolist() if leaf not in self._rules}
        return np.array([self._rules[leaf] for leaf in leaves.tolist()], object)[of_row]

    def _rule(self, node: int) -> str:
        path = []
        while node:
            path.append(node)
            node = self._parents[node]
        by_column: dict[int, list[int]] = {}
        for node in reversed(path):
            by_column.setdefault(self._splits[self._parents[node]].column, []).append(node)
        return " and ".join(self._on_column(column, nodes) for column, nodes in by_column.items()) or "always"

    def _on_column(self, position: int, nodes: list[int]) -> str:
        """What it takes to reach all of `nodes`."""
        tree, column = self._tree, self._tree.widened.columns[position]
        if not column.is_nominal:
            return self._range(nodes)
        arrives = np.all([tree.child_by_level(self._parents[node]) == node for node in nodes], axis=0)
        if tree.words and (word := position - len(tree.schema.columns)) >= 0:
            return tree.words.phrase(tree.schema, word, "lacks" if arrives[0] else "has")
        return _levels(column, arrives)

    def _range(self, nodes: list[int]) -> str:
        splits = {node: self._splits[self._parents[node]] for node in nodes}
        above = [node for node, split in splits.items() if node != split.children[0]]
        below = [node for node, split in splits.items() if node == split.children[0]]
        tightest = [
            pick(side, key=lambda node: splits[node].threshold) for pick, side in ((max, above), (min, below)) if side
        ]
        takes_missing = all(node == split.fallback for node, split in splits.items())
        texts = []
        for node in tightest:
            both = conditions(self._tree.nodes.branches, self._parents[node], self._tree.widened)
            text = both[splits[node].children.index(node)].removesuffix(FALLBACK_MARK)
            texts.append(f"{text} (or missing)" if takes_missing and np.isfinite(splits[node].threshold) else text)
        return " and ".join(texts)


def rule_columns(model: Predictor, schema: Schema, loss: Loss) -> dict[str, RowRules]:
    """By the name of their column in the output of `bestk predict`."""
    trees = plain_trees(model, schema, loss, "a rule for each row")
    return {"rule" if label is None else f"rule_{label}": RowRules(tree) for label, tree in trees.items()}


def _levels(column: Column, arrives: Flags) -> str:
    """`arrives` is (levels + 1,), missing cells last. Where those arrive, the shorter list is named."""
    every, known = np.ones_like(arrives), np.append(arrives[:-1], False)
    if not arrives[-1]:
        return conditions_on_levels(column, known, every)[1]
    if 0 < known.sum() < (~arrives).sum():
        return f"{conditions_on_levels(column, known, every)[1]} (or missing or new)"
    return conditions_on_levels(column, arrives, every)[1].removesuffix(FALLBACK_MARK)
