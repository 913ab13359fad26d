"""Poisson deviance, for counts."""

from dataclasses import dataclass, replace

import numpy as np

from learners.core.loss import DistanceLoss, Loss
from learners.core.sample import Sample
from runner.study.metrics.metric import Metric


@dataclass(frozen=True, eq=False)
class PoissonDeviance(Metric):
    loss: DistanceLoss

    def loss_for(self, train: Sample) -> Loss:
        """A rate of 0 would make any count impossible. The least is one more average row, shared among all."""
        mean = np.average(train.table.y, weights=train.weights)
        return replace(self.loss, floor=float(mean or 1) / (train.weights.sum() + 1))
