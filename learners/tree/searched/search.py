"""Tries several splits of a node, completes each with greedy trees, and goes on under the most promising."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.loss import Loss
from learners.tree.growing.grow import GrownTree
from learners.tree.growing.state import Rules
from learners.tree.growing.weights import weights_of
from learners.tree.leaves import node_outputs, training_errors, training_risk
from learners.tree.outputs import NodeOutputs
from learners.tree.searched.candidates import Candidates, Rule, Split
from learners.tree.searched.recurrence import TIED, Least, keep_better, least_by_pruning, least_of_split
from learners.tree.training import Training

# The search of all trees grows exponentially, so its work is limited. That is counted in cells: each split that it
# tries may read all those of the table, and has a fixed cost besides.
MOST_WORK, WORK_PER_SPLIT = 1e9, 1000


class GreedyTree:
    """A tree grown on some of the rows. Its nodes' least losses start as those of its prunings, and fall from there."""

    def __init__(self, grown: GrownTree, whole: GrownTree, loss: Loss, most_leaves: int, first_number: int) -> None:
        self.grown, self._whole, self._loss = grown, whole, loss
        self.first_number = first_number  # the nodes of all trees are numbered in one sequence
        self.risk = training_errors(grown) if loss.name == "zero_one" else training_risk(grown, self.outputs, loss)
        tree, n_rows = grown.branches, grown.facts.end - grown.facts.start
        self.least = Least(*least_by_pruning(tree.first_child, tree.n_children, n_rows, self.risk, most_leaves))

    @cached_property
    def outputs(self) -> NodeOutputs:
        return node_outputs(self.grown, self._loss, whole=self._whole)


class Node(NamedTuple):
    tree: GreedyTree
    place: int

    @property
    def number(self) -> int:
        return self.tree.first_number + self.place

    @property
    def least(self) -> Floats:
        return self.tree.least.of(self.place)

    @property
    def rows(self) -> Ints:
        grown = self.tree.grown
        return grown.members[grown.facts.start[self.place] : grown.facts.end[self.place]]

    @property
    def impurity(self) -> float:
        return float(self.tree.grown.facts.impurity[self.place])

    @property
    def children(self) -> list["Node"]:
        branches = self.tree.grown.branches
        first = int(branches.first_child[self.place])
        return [Node(self.tree, first + child) for child in range(branches.n_children[self.place])]


class Alternative(NamedTuple):
    """A split of a node, other than its greedy one, that gave the least loss at some size."""

    node: Node
    rule: Rule
    children: list[Node]


@dataclass(eq=False)
class Search:
    training: Training
    rules: Rules
    loss: Loss
    most_leaves: int
    trees: list[GreedyTree] = field(default_factory=list)  # the first is the full tree of all rows
    alternatives: list[Alternative] = field(default_factory=list)

    def __post_init__(self) -> None:
        sample, columns = self.training.sample, self.training.columns
        self._weights = weights_of(sample)
        is_nominal = columns.is_nominal.tolist()
        self._candidates = Candidates(sample.table.x, self._weights, columns.searched, is_nominal, self.rules)
        self._node_of_rows: dict[bytes, Node] = {}
        self._leaves_exhausted: dict[int, int] = {}  # by a node's number: up to this size, no tree is left to try
        self._n_tried, self._most_tried = 0, int(MOST_WORK / (WORK_PER_SPLIT + sample.table.x.size))
        self.root = self._add(self.training.grow(self._weights, self.rules))

    def run(self, width: int | Literal["all"]) -> None:
        if width == "all":
            # Trees of three leaves already pair each split with each other, which rules most tables out at once.
            n_at_root = sum(1 for _ in islice(self._candidates.all(self.root.rows), self._most_tried + 1))
            self._check_work(n_at_root ** min(self.most_leaves - 1, 2))
            self._try_all(self.root, self.most_leaves)
        else:
            self._try_some(self.root, width, depth=0)

    def _try_some(self, node: Node, width: int, depth: int) -> None:
        """Only one split is searched further, with half the width, so the work is at most twice that at the root.

        Following more of them lowered the apparent error, but not the error on test rows.
        """
        if width < 2 or not (own_children := node.children):
            return
        rows = node.rows
        # Trees of the sizes sought are seldom more than a level deeper than a balanced one.
        levels_left = max(self.most_leaves.bit_length() - depth, 1)
        tried: list[tuple[Split | None, list[Node]]] = [(None, own_children)]
        for split in islice(_distinct(self._candidates.from_below(node.tree.grown, node.place, rows)), 1, width):
            tried.append((split, self._children(split, rows, levels_left)))
        offers = np.array([self._least_of(node, children) for _, children in tried])
        best = _most_promising(offers, node.least[0], max(self.most_leaves >> depth, 3))
        for child in tried[best][1]:
            self._try_some(child, width // 2, depth + 1)
        offers[best] = self._least_of(node, tried[best][1])
        for (other, children), offered in zip(tried, offers, strict=True):
            self._offer(node, other, children, offered)

    def _try_all(self, node: Node, most_leaves: int) -> None:
        most_leaves = min(most_leaves, len(node.least))
        if most_leaves <= self._leaves_exhausted.get(node.number, 1) or node.impurity <= 0:
            return
        self._leaves_exhausted[node.number], rows = most_leaves, node.rows
        for split in self._candidates.all(rows):
            if len(perfect := np.flatnonzero(node.least[:most_leaves] == 0)):  # only a smaller tree can be of use
                most_leaves = int(perfect[0])
            if split.n_children > most_leaves:
                continue
            self._n_tried += 1
            self._check_work(self._n_tried)
            children = self._children(split, rows, levels=0)
            for child in children:
                self._try_all(child, most_leaves - len(children) + 1)
            self._offer(node, split, children, self._least_of(node, children))

    def _check_work(self, n_splits: int) -> None:
        if n_splits > self._most_tried:
            raise BestkError(
                f"learner.search_width=all tries every tree of up to {self.most_leaves} leaves, and this table has too "
                "many. Lower learner.search_leaves, or give the width as a number, such as 32."
            )

    def _children(self, split: Split, rows: Ints, levels: int) -> list[Node]:
        return [self._node_of(rows[split.child_of_row == child], levels) for child in range(split.n_children)]

    def _node_of(self, rows: Ints, levels: int) -> Node:
        """The root of a greedy tree on these rows. Splits taken in another order lead to the same one."""
        key = rows.tobytes()
        if key not in self._node_of_rows:
            weights = np.zeros_like(self._weights)
            weights[rows] = self._weights[rows]
            self._node_of_rows[key] = self._add(self.training.grow(weights, self.rules._replace(max_depth=levels)))
        return self._node_of_rows[key]

    def _add(self, grown: GrownTree) -> Node:
        whole = self.trees[0].grown if self.trees else grown
        first_number = self.trees[-1].first_number + len(self.trees[-1].risk) if self.trees else 0
        self.trees.append(GreedyTree(grown, whole, self.loss, self.most_leaves, first_number))
        return Node(self.trees[-1], 0)

    def _least_of(self, node: Node, children: list[Node]) -> Floats:
        return least_of_split([child.least for child in children], len(node.least))

    def _offer(self, node: Node, split: Split | None, children: list[Node], offered: Floats) -> None:
        """No split stands for the node's greedy one."""
        if keep_better(node.least, offered) and split:
            self.alternatives.append(Alternative(node, self._candidates.as_rule(split, node.rows), children))


def _distinct(splits: Iterator[Split]) -> Iterator[Split]:
    """One of each that parts the rows in its own way."""
    seen = set()
    for split in splits:
        key = (split.child_of_row ^ split.child_of_row[0]).tobytes()
        if key not in seen:
            seen.add(key)
            yield split


def _most_promising(offers: Floats, as_leaf: float, most_leaves: int) -> int:
    """Of `offers` (splits, sizes), the least loss over the sizes that matter. Each doubling of size counts alike."""
    reached = np.minimum.accumulate(np.minimum(offers[:, :most_leaves], as_leaf), axis=1)
    scores = reached @ (1 / np.arange(1, reached.shape[1] + 1))
    return int(np.argmax(scores <= scores.min() + TIED * abs(scores.min())))
