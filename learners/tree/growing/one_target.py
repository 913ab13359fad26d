"""The gain of a cut where the target is one number: regression, or two classes as 0 and 1.

With w the left side's weight and s its sum of the target less the node's mean, the gain in squared error is
s² N / (w (N - w)). Gini's is twice that. Entropy's is at most that over the node's variance (chi-squared), so for
every criterion a few products rule most cuts out.
"""

import numpy as np

from learners.core.arrays import Floats
from learners.core.compiled import step
from learners.tree.growing.state import Node
from learners.tree.growing.weights import n_log_n


@step
def gain_scale(total: float, mean: float, n_present: int, entropy: bool) -> float:
    return total / (mean * (1 - mean)) if entropy else total * n_present


@step
def may_beat(left_sum: float, weight: float, node: Node, bar: float) -> bool:
    return left_sum * left_sum * node.scale > bar * (weight * (node.weight - weight))


@step
def gain_of(left_sum: float, weight: float, node: Node, table: Floats | None, entropy: bool) -> float:
    if not entropy:
        return left_sum * left_sum * node.scale / (weight * (node.weight - weight))
    ones_left, ones = left_sum + weight * node.mean, node.weight * node.mean
    if table is not None:
        ones_left, ones = np.rint(ones_left), np.rint(ones)
    return node.impurity - _entropy(table, ones_left, weight) - _entropy(table, ones - ones_left, node.weight - weight)


@step
def _entropy(table: Floats | None, part: float, whole: float) -> float:
    return n_log_n(table, whole) - n_log_n(table, part) - n_log_n(table, whole - part)
