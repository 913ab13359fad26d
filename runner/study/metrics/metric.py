"""How a model is scored. A `Loss` fits and decides; a `Metric` judges the result."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.contract import ModelPath
from learners.core.loss import CostLoss, Loss
from learners.core.sample import Sample

SMALL_STEP = 1e-6


@dataclass(frozen=True, eq=False)
class Metric(ABC):
    """Statistics that add over rows, and a `finish` that turns their weighted means into an error. Lower is better.

    Because they add, sums over blocks of rows are all that standard errors, redraws and races need.
    """

    n_statistics: ClassVar[int] = 1

    loss: Loss

    @abstractmethod
    def statistics(self, loss: Loss, outputs: Floats, y: NDArray[Any]) -> Floats:
        """(..., statistics) for outputs of shape (..., n_outputs), from a model that decides by `loss`."""

    @abstractmethod
    def finish(self, means: Floats) -> Floats:
        """From (..., statistics) to (...)."""

    @property
    @abstractmethod
    def worst(self) -> float:
        """The largest error that there can be, which may be infinite."""

    @property
    def name(self) -> str:
        return self.loss.name

    @property
    def counts_mistakes(self) -> bool:
        """Whether each row is plainly right or wrong, so that the binomial law applies."""
        return False

    def weigh(self, sample: Sample) -> Sample:
        """The sample with the weights that its rows have under this metric."""
        return sample

    def loss_for(self, train: Sample) -> Loss:
        """What a model of these rows is fitted and decides by."""
        return self.loss

    def sums(self, path: ModelPath, loss: Loss, scored: Sample, blocks: Ints, n_blocks: int) -> Floats:
        """(n_blocks, k, statistics), weighted. `blocks` has an entry for each of `scored.rows`."""
        return path.sum_by_block(scored, partial(self.statistics, loss), blocks, n_blocks)

    def slopes(self, means: Floats) -> Floats:
        """(..., statistics): how the error moves with each mean. Standard errors follow from it."""
        steps = SMALL_STEP * np.eye(means.shape[-1])
        return (self.finish(means[..., None, :] + steps) - self.finish(means[..., None, :] - steps)) / (2 * SMALL_STEP)

    def worst_row(self, sample: Sample) -> float:
        """The most that one row of a weighed sample can add to the sum, where the mean row weighs 1."""
        weights = sample.table.weights
        return self.worst * (1 if weights is None else weights[sample.rows].max() * sample.size / sample.weights.sum())


@dataclass(frozen=True, eq=False)
class MeanLoss(Metric):
    def statistics(self, loss: Loss, outputs: Floats, y: NDArray[Any]) -> Floats:
        return loss.per_row(outputs, y)[..., None]

    def finish(self, means: Floats) -> Floats:
        return means[..., 0]

    @property
    def worst(self) -> float:
        return float(self.loss.costs.max()) if isinstance(self.loss, CostLoss) else np.inf

    @property
    def counts_mistakes(self) -> bool:
        return self.name == "zero_one"

    def sums(self, path: ModelPath, loss: Loss, scored: Sample, blocks: Ints, n_blocks: int) -> Floats:
        return path.sum_losses(scored, loss, blocks, n_blocks)[..., None]

    def slopes(self, means: Floats) -> Floats:
        return np.ones_like(means)
