"""True errors on a known population: of each k, and of the delivered model with its calibration and thresholds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import SeparateModels
from learners.core.loss import Loss
from runner.data.dataset import Truth
from runner.data.fields import PopulationSummary
from runner.study.delivery import Delivered
from runner.study.metrics.answers import Answers
from runner.study.metrics.f1 import F1
from runner.study.metrics.score import Score
from runner.study.search.tuner import Tuned

ROWS_FOR_TIES = 20_000


class TrueErrors(NamedTuple):
    curve: Floats
    delivered: float
    population: PopulationSummary


def true_errors(truth: Truth, tuned: Tuned, delivered: Delivered) -> TrueErrors:
    (path, loss, _), metric, position = tuned.fitted, tuned.splits.metric, tuned.winner.position
    scorer = _Scorer(metric) if isinstance(metric, Score) else None
    curve = truth.errors(path, loss, scorer)
    error = curve[position]
    if isinstance(metric, F1) or (delivered.is_calibrated and metric.judges_probabilities):
        n_outputs = tuned.splits.sample.table.schema.n_outputs
        alone = SeparateModels(path.grid.only(np.array([position])), [delivered.predictor], n_outputs)
        (error,) = truth.errors(alone, loss, scorer and _Scorer(scorer.score, delivered.loss))
    return TrueErrors(curve, float(error), truth.summary(loss, path, scorer))


@dataclass(frozen=True, eq=False)
class _Scorer:
    score: Score
    rule: Loss | None = None  # under F1, a member without one gets the thresholds that are best for the population

    def errors(self, outputs: Floats, y: Ints, weights: Floats) -> Floats:
        rows = np.arange(len(y))
        members = (Answers(outputs[:, [k]], rows, y, weights, np.zeros_like(rows)) for k in range(outputs.shape[1]))
        return np.array([self._error(answers) for answers in members])

    def least(self, posterior: Floats, y: Ints, weights: Floats) -> float | None:
        if isinstance(self.score, F1) and len(self.score.sought) > 1:
            return None  # each class's best threshold need not give the best mean over the classes
        # Average precision gains from any order among rows that tie, so each row is cut into slices that have one.
        slices = max(ROWS_FOR_TIES // len(y), 1)
        outputs = posterior + 1e-15 * np.arange(slices)[:, None, None]
        sliced = outputs.reshape(-1, 1, posterior.shape[1]), np.tile(y, slices), np.tile(weights, slices)
        return float(self.errors(*sliced)[0])

    def _error(self, answers: Answers) -> float:
        decisions = None
        if isinstance(self.score, F1):
            decisions = (self.rule or self.score.best_rule(answers)).decide(answers.outputs)
        return float(np.average(self.score.losses(answers, decisions)[:, 0], weights=answers.weights))
