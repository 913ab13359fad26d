"""Average precision: over the rows of a class, the mean share of that class among the rows scored at least as high."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats
from runner.study.metrics.answers import Answers
from runner.study.metrics.ranking import Weights, from_end, ratio
from runner.study.metrics.score import Score


@dataclass(frozen=True, eq=False)
class AveragePrecision(Score):
    """Small splits are ranked together, since on a few rows of a class the score is too high."""

    @property
    def name(self) -> str:
        return "average_precision"

    def _scores(self, answers: Answers) -> Floats:
        steps = answers.ranking(self.sought).weights(answers.weights)
        return np.where(steps.own.any(axis=1), average_precisions(steps), np.nan)

    def _by_line(self, answers: Answers, decisions: NDArray[Any] | None) -> tuple[Floats, Flags]:
        ranking = answers.ranking(self.sought)
        own, others = steps = ranking.weights(answers.weights)
        accepted, total = (own + others).cumsum(axis=1), own.sum(axis=1, keepdims=True)
        precision, score = _precision(steps), average_precisions(steps)[:, None]
        # A row counts in the precision of its own step and of every later one.
        reach = ratio(own, accepted)
        dilution = from_end(reach * precision)
        gain = precision - score + from_end(reach) - dilution
        scale = ratio(np.full_like(total, answers.weights.sum()), total)
        return ranking.by_row(1 - score - scale * gain, 1 - score + scale * dilution), total[: len(self.sought), 0] > 0


def average_precisions(steps: Weights) -> Floats:
    """(lines,)"""
    return ratio((steps.own * _precision(steps)).sum(axis=1), steps.own.sum(axis=1))


def _precision(steps: Weights) -> Floats:
    return ratio(steps.own.cumsum(axis=1), (steps.own + steps.others).cumsum(axis=1))
