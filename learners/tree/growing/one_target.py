"""The gain of a cut where the target is one number: regression, or two classes as 0 and 1.

With w the left side's weight and s its sum of the target less the node's mean, the gain in squared error is
s² N / (w (N - w)). Gini's is twice that. Entropy's is at most a known multiple of it, so for every criterion a few
products rule most cuts out.
"""

import math

import numpy as np

from learners.core.arrays import Floats
from learners.core.compiled import step
from learners.tree.growing.n_log_n import n_log_n
from learners.tree.growing.state import Node


@step
def gain_bound(total: float, mean: float, n_present: int, entropy: bool) -> float:
    """The most that a cut can gain for each s² / (w (N - w)). Under Gini and squared error, what it does gain."""
    if not entropy:
        return total * n_present
    # A side's entropy gain is the largest multiple of its squared shift where it holds only the commoner class.
    rarer = min(mean, 1 - mean)
    return total * -math.log1p(-rarer) / (rarer * rarer) * (1 + 1e-9)


@step
def may_beat(left_sum: float, weight: float, node: Node, bar: float) -> bool:
    return left_sum * left_sum * node.bound > bar * (weight * (node.weight - weight))


@step
def gain_of(left_sum: float, weight: float, node: Node, table: Floats, entropy: bool) -> float:
    if not entropy:
        return left_sum * left_sum * node.bound / (weight * (node.weight - weight))
    ones_left, ones = left_sum + weight * node.mean, node.weight * node.mean
    if table.ndim == 1:
        ones_left, ones = np.rint(ones_left), np.rint(ones)
    return node.impurity - _entropy(table, ones_left, weight) - _entropy(table, ones - ones_left, node.weight - weight)


@step
def _entropy(table: Floats, part: float, whole: float) -> float:
    return n_log_n(table, whole) - n_log_n(table, part) - n_log_n(table, whole - part)
