"""What each split is worth on rows that it was not grown on.

Its credit is the covariance, over the rows that reach it, of the target with the mean of the child that a row takes,
times their weight. On the training rows this is the fall in squared error or in the Gini index. On other rows it
averages 0 for a split on noise, however well the split fitted.
"""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import as_int, lean_kernel, step
from learners.core.target import Amount
from learners.tree.class_counts import ClassCounts
from learners.tree.growing.grow import GrownTree
from learners.tree.growing.state import NodeFacts
from learners.tree.structure import Branches, leaves_of


def held_out_credit(grown: GrownTree, rows: Ints, weights: Floats) -> Floats:
    """(nodes,), from `rows` of the grown tree's table and their `weights` (rows,). It may be negative."""
    table = grown.table
    is_amount = isinstance(table.schema.target, Amount)
    leaves, y = leaves_of(grown.branches, table.x, rows), table.y[rows] - grown.origin
    reached, credit = np.zeros((2, len(grown.facts.parent)))
    _add_credit(grown.branches, grown.facts, grown.counts, is_amount, leaves, y, weights, reached, credit)
    return np.asarray(credit)


@lean_kernel
def _add_credit(
    tree: Branches,
    facts: NodeFacts,
    counts: ClassCounts,
    is_amount: bool,
    leaves: Ints,
    y: Floats,
    weights: Floats,
    reached: Floats,
    credit: Floats,
) -> None:
    """`leaves`, `y` and `weights` are (rows,). Fills `credit` (nodes,), and `reached` with each node's weight."""
    for index in range(len(leaves)):
        reached[leaves[index]] += weights[index]
    for node in range(len(reached) - 1, 0, -1):
        reached[facts.parent[node]] += reached[node]
    for index in range(len(leaves)):
        node = leaves[index]
        while node:
            parent = facts.parent[node]
            own = _foresight(facts, counts, is_amount, node, parent, y[index])
            for other in range(tree.first_child[parent], tree.first_child[parent] + tree.n_children[parent]):
                if other != node:
                    advantage = own - _foresight(facts, counts, is_amount, as_int(other), parent, y[index])
                    credit[parent] += weights[index] * advantage * reached[other] / reached[parent]
            node = as_int(parent)


@step
def _foresight(facts: NodeFacts, counts: ClassCounts, is_amount: bool, node: int, parent: int, y: float) -> float:
    """The node's mean times a row's target; for classes, the node's share of the row's class."""
    if is_amount:
        centre = facts.target_sum[parent] / facts.weight[parent]  # changes no covariance, and keeps precision
        return float((facts.target_sum[node] / facts.weight[node] - centre) * (y - centre))
    for entry in range(counts.first[node], counts.first[node + 1]):
        if counts.label[entry] == y:
            return float(counts.weight[entry] / facts.weight[node])
    return 0.0
