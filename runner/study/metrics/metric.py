"""How a model is scored. A `Loss` fits and decides; a `Metric` judges the result."""

import math
from dataclasses import dataclass
from typing import ClassVar

from learners.core.arrays import Floats, Ints
from learners.core.contract import ModelPath
from learners.core.loss import BrierLoss, CostLoss, LabelsLoss, Loss, ProbabilityLoss
from learners.core.sample import Sample
from runner.study.metrics.answers import Answers


@dataclass(frozen=True, eq=False)
class Metric:
    """Gives each row a loss, whose weighted mean is the error. Lower is better.

    So sums over blocks of rows are all that standard errors, redraws and races need.
    """

    # Whether a row's loss depends on the other rows, as under AUC. Then the error is 1 less a score.
    compares_rows: ClassVar[bool] = False

    loss: Loss

    @property
    def name(self) -> str:
        return self.loss.name

    @property
    def worst(self) -> float:
        """The largest error that there can be, which may be infinite."""
        if isinstance(loss := self._of_one_answer, CostLoss):
            return float(loss.costs.max())
        return loss.worst if isinstance(loss, BrierLoss) else math.inf

    @property
    def judges_probabilities(self) -> bool:
        return isinstance(self._of_one_answer, ProbabilityLoss)

    @property
    def _of_one_answer(self) -> Loss:
        return self.loss.each if isinstance(self.loss, LabelsLoss) else self.loss

    @property
    def counts_mistakes(self) -> bool:
        """Whether each row is plainly right or wrong, so that the binomial law applies."""
        return self.name in ("zero_one", "subset")

    def weigh(self, sample: Sample) -> Sample:
        """The sample with the weights that its rows have when they are scored."""
        return sample

    def loss_for(self, train: Sample) -> Loss:
        """What a model of these rows is fitted and decides by."""
        return self.loss

    def row_losses(self, answers: Answers, loss: Loss) -> Floats:
        """(rows, k), for models that decide by `loss`."""
        return loss.per_row(answers.outputs, answers.y[:, None])

    def sums(self, path: ModelPath, loss: Loss, scored: Sample, blocks: Ints, n_blocks: int) -> Floats:
        """(n_blocks, k), weighted. `blocks` has an entry for each of `scored.rows`."""
        return path.sum_losses(scored, loss, blocks, n_blocks)

    def worst_row(self, sample: Sample) -> float:
        """The most that one row of a weighed sample can add to the sum, where the mean row weighs 1."""
        weights = sample.table.weights
        return self.worst * (1 if weights is None else weights[sample.rows].max() * sample.size / sample.weights.sum())
