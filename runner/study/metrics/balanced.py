"""Balanced error: the share of wrong answers, where every class weighs the same in all."""

from dataclasses import dataclass, replace

import numpy as np

from learners.core.arrays import Floats
from learners.core.loss import CostLoss, Loss
from learners.core.sample import Sample
from learners.fitting.targets import class_counts
from runner.study.metrics.metric import Metric


@dataclass(frozen=True, eq=False)
class BalancedError(Metric):
    """Each set of rows has weights of its own.

    With one table's weights everywhere, a training part would favour whichever class it has a little too much of,
    which is the class that its fold lacks.
    """

    loss: CostLoss

    def weigh(self, sample: Sample) -> Sample:
        return sample.weighted_by_class(_class_weights(sample))

    def loss_for(self, train: Sample) -> Loss:
        return replace(self.loss, class_weights=_class_weights(train))


def _class_weights(sample: Sample) -> Floats:
    """An absent class gets 1: more would turn the little probability that smoothing gives it into a decision."""
    sizes = class_counts(sample)
    weights: Floats = np.divide(sizes.sum(), np.count_nonzero(sizes) * sizes, np.ones_like(sizes), where=sizes > 0)
    return weights
