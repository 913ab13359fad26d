"""The balanced loss weighs classes by their counts, so each set of rows has its own. Other losses pass through.

With one table's weights everywhere, a training part favours whichever class it has a little too much of, which is the
class that its fold lacks.
"""

from dataclasses import dataclass
from typing import TypeGuard

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.loss import CostLoss, Loss
from learners.core.sample import Sample


@dataclass(frozen=True, eq=False)
class _Repriced(CostLoss):
    """The model decides as it was taught to, and pays other prices."""

    decider: Loss

    def decide(self, outputs: Floats) -> Ints:
        return np.asarray(self.decider.decide(outputs), np.intp)


def _class_sizes(sample: Sample) -> Floats:
    return np.bincount(sample.table.y, sample.counts, sample.table.schema.n_outputs).astype(np.float64)


def balanced_loss(sample: Sample) -> CostLoss:
    weights = _weights(_class_sizes(sample))
    return CostLoss("balanced", weights[:, None] * (1 - np.eye(len(weights))))


def rebalanced(loss: Loss, sample: Sample) -> Loss:
    return balanced_loss(sample) if loss.name == "balanced" else loss


def charged(decider: Loss, prices: Loss) -> Loss:
    return _Repriced(prices.name, prices.costs, decider) if _is_balanced(prices) else decider


def restated(outputs: Floats, taught: Loss, loss: Loss) -> Floats:
    """Outputs from which `loss` decides as `taught` would."""
    if not (_is_balanced(taught) and _is_balanced(loss)):
        return outputs
    return _shifted(outputs, taught.costs.max(axis=1), loss)


def restated_without(outputs: Floats, rows: Ints, sample: Sample, loss: Loss) -> Floats:
    """The same for (rows, k, classes), each from a fit to the sample without that row."""
    if not _is_balanced(loss):
        return outputs
    left_out = np.eye(len(loss.costs))[sample.table.y[rows]] * sample.counts[rows, None]
    return _shifted(outputs, _weights(_class_sizes(sample) - left_out)[:, None], loss)


def _shifted(outputs: Floats, weights: Floats, loss: CostLoss) -> Floats:
    shifted = outputs * weights / loss.costs.max(axis=1)
    probabilities: Floats = shifted / np.maximum(shifted.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
    return probabilities


def _is_balanced(loss: Loss) -> TypeGuard[CostLoss]:
    return loss.name == "balanced"


def _weights(sizes: Floats) -> Floats:
    """An absent class gets 1: more would turn the little probability that smoothing gives it into a decision."""
    present = np.count_nonzero(sizes, axis=-1, keepdims=True)
    weights: Floats = np.divide(
        sizes.sum(axis=-1, keepdims=True), present * sizes, np.ones_like(sizes), where=sizes > 0
    )
    return weights
