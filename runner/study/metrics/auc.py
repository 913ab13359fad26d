"""The area under the ROC curve. The error is the share of pairs of rows that are put in the wrong order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats
from runner.study.metrics.answers import Answers, has_class
from runner.study.metrics.ranking import Weights, from_end, ratio
from runner.study.metrics.score import Score, losses_of_ratio


@dataclass(frozen=True, eq=False)
class Auc(Score):
    """A tie counts half. The standard error is DeLong's.

    Only rows that one model scored are compared. Across splits, a model that lacks some rows of a class gives that
    class a little less, so that even a constant would seem to rank them last.
    """

    unjudged: ClassVar[float] = 0.5

    @property
    def name(self) -> str:
        return "auc"

    def _scores(self, answers: Answers) -> Floats:
        return areas(answers.steps_by_split(self.sought))

    def _by_line(self, answers: Answers, decisions: NDArray[Any] | None) -> tuple[Floats, Flags]:
        n_members, is_own = answers.outputs.shape[1], has_class(answers.y, self.sought)
        lost, rivals = np.empty((n_members * len(is_own), len(answers.y))), np.empty(is_own.shape)
        for split in answers.by_split():
            ranking, weights = answers.ranking(self.sought, split), answers.weights[split]
            own, others = ranking.weights(weights)
            lost[:, split] = ranking.by_row(_above(others), from_end(own) - own / 2)
            own_total, others_total = (each[: len(is_own)].sum(axis=1, keepdims=True) for each in (own, others))
            rivals[:, split] = np.where(is_own[:, split], others_total, own_total)
        losses = losses_of_ratio(lost, np.tile(rivals, (n_members, 1)), answers.weights, counted=2)
        return losses, np.any(rivals > 0, axis=1)


def areas(by_split: Sequence[Weights]) -> Floats:
    """(lines,). NaN where no split has a pair of rows to compare."""
    lost = np.sum([(own * _above(others)).sum(axis=1) for own, others in by_split], axis=0)
    pairs = np.sum([own.sum(axis=1) * others.sum(axis=1) for own, others in by_split], axis=0)
    return np.where(pairs > 0, 1 - ratio(lost, pairs), np.nan)


def _above(by_step: Floats) -> Floats:
    above: Floats = by_step.cumsum(axis=1) - by_step / 2
    return above
