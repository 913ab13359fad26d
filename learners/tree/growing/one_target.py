"""The gain of a cut where the target is one number: regression, or two classes as 0 and 1.

With w the left side's weight and s its sum of the target less the node's mean, the gain in squared error is
s² N / (w (N - w)). Gini's is twice that. Entropy's is at most that over the node's variance (chi-squared), so for
every criterion a few products rule most cuts out.
"""

import numpy as np

from learners.core.arrays import Floats
from learners.core.compiled import as_int, step
from learners.tree.growing.state import Node


@step
def gain_scale(total: float, mean: float, n_present: int, entropy: bool) -> float:
    return total / (mean * (1 - mean)) if entropy else total * n_present


@step
def may_beat(left_sum: float, weight: float, node: Node, bar: float) -> bool:
    return left_sum * left_sum * node.scale > bar * (weight * (node.weight - weight))


@step
def gain_of(left_sum: float, weight: float, node: Node, n_log_n: Floats, entropy: bool) -> float:
    if not entropy:
        return left_sum * left_sum * node.scale / (weight * (node.weight - weight))
    on_left, on_right = as_int(weight), as_int(node.weight - weight)
    ones_left = as_int(left_sum + weight * node.mean + 0.5)
    ones_right = as_int(node.weight * node.mean + 0.5) - ones_left
    return node.impurity - _entropy(n_log_n, ones_left, on_left) - _entropy(n_log_n, ones_right, on_right)


@step
def _entropy(n_log_n: Floats, part: int, whole: int) -> float:
    return float(n_log_n[np.uintp(whole)] - n_log_n[np.uintp(part)] - n_log_n[np.uintp(whole - part)])
