"""F1: twice the hits over the rows that have a class and those that are given it. It needs a threshold."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats
from learners.core.loss import LabelsLoss, Loss, Thresholds
from runner.study.metrics.answers import Answers, has_class
from runner.study.metrics.ranking import Ranking, ratio
from runner.study.metrics.score import Score, losses_of_ratio

PARTS = 5


@dataclass(frozen=True, eq=False)
class F1(Score):
    @property
    def name(self) -> str:
        return "f1"

    def best_rule(self, answers: Answers) -> Loss:
        """The thresholds for the one member that gave these answers."""
        return self._rule(self._thresholds(answers.ranking(self.sought), answers, answers.weights)[0])

    def decide(self, answers: Answers) -> NDArray[Any]:
        """(rows, k, ...). No row helps to choose its own threshold: each part takes the best one for the others."""
        ranking, parts = answers.ranking(self.sought), np.unique(answers.rows, return_inverse=True)[1] % PARTS
        thresholds = [self._thresholds(ranking, answers, answers.weights * (parts != part)) for part in range(PARTS)]
        return self._rule(np.array(thresholds)[parts]).decide(answers.outputs)

    def _merged(self, answers: Answers) -> tuple[Answers, slice]:
        """Equal rows may be judged by different thresholds."""
        return answers, slice(None)

    def _scores(self, answers: Answers) -> Floats:
        """At the best thresholds for these very rows, as befits an apparent error."""
        rule = self._rule(self._thresholds(answers.ranking(self.sought), answers, answers.weights))
        is_own, is_given = has_class(answers.y, self.sought), has_class(rule.decide(answers.outputs), self.sought)
        return f1_scores(is_own, is_given.transpose(2, 0, 1), answers.weights).ravel()

    def _by_line(self, answers: Answers, decisions: NDArray[Any] | None) -> tuple[Floats, Flags]:
        is_own = has_class(answers.y, self.sought)
        is_given = has_class(self.decide(answers) if decisions is None else decisions, self.sought).transpose(2, 0, 1)
        wrong, involved = (each.reshape(-1, is_own.shape[1]) for each in (is_given != is_own, 1.0 * is_given + is_own))
        return losses_of_ratio(1.0 * wrong, involved, answers.weights), np.any(is_own, axis=1)

    def _thresholds(self, ranking: Ranking, answers: Answers, weights: Floats) -> Floats:
        """(k, n_outputs), with NaN for a class that is not sought."""
        thresholds = np.full(answers.outputs.shape[1:], np.nan)
        thresholds[:, self.sought] = ranking.best_thresholds(weights).reshape(len(thresholds), -1)
        return thresholds

    def _rule(self, thresholds: Floats) -> Loss:
        if isinstance(self.loss, LabelsLoss):
            return replace(self.loss, thresholds=thresholds)
        return Thresholds(thresholds=thresholds)


def f1_scores(is_own: Flags, is_given: Flags, weights: Floats) -> Floats:
    """From (classes, rows) and (..., classes, rows). NaN for a class that no row has."""
    hits, given, actual = (np.einsum("...r,r->...", each, weights) for each in (is_own & is_given, is_given, is_own))
    return np.where(actual > 0, ratio(2 * hits, given + actual), np.nan)
