"""The last step of a search: what the chosen model learns from its own answers on rows that it had not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.adapters.each_label import YES, EachLabel
from learners.core.arrays import Floats, Ints
from learners.core.loss import LabelsLoss, Loss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.table import Table
from learners.core.target import Amount
from learners.uncertainty.calibration import Blend, Calibrated
from learners.uncertainty.conformal import Conformal, WithIntervals
from runner.execution.pools import Pools
from runner.study.metrics.f1 import F1
from runner.study.metrics.metric import Metric
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tuner import Tuned, Tuner


@dataclass(frozen=True, eq=False)
class Delivered:
    predictor: Predictor
    loss: Loss  # by which it decides
    is_calibrated: bool = False
    gain: float = 0.0  # how much lower the out-of-sample error is for the calibration, which the curve knows nothing of

    def predict(self, table: Table, rows: Ints, metric: Metric, split: int = 0) -> OutOfSample:
        return OutOfSample.of(table, rows, self.predictor.predict_inputs(table.inputs(rows)), self.loss, metric, split)

    def with_calibration(self, outputs: Floats) -> Floats:
        return _blended(self.predictor, outputs) if self.is_calibrated else outputs

    def calibrated(self, plain: OutOfSample, table: Table, metric: Metric) -> OutOfSample:
        """The answers of models that had no calibration, given this one's."""
        if not self.is_calibrated:
            return plain
        outputs = _blended(self.predictor, plain.outputs)
        if not metric.judges_probabilities:  # a blend then changes no decision
            return plain._replace(outputs=outputs)
        decisions, losses = metric.loss.decide(outputs), metric.loss.per_row(outputs, table.y[plain.rows])
        return plain._replace(outputs=outputs, decisions=decisions, losses=losses).decided(table, metric)


def deliver(tuner: Tuner, tuned: Tuned, pools: Pools) -> tuple[Delivered, OutOfSample]:
    """With the out-of-sample answers as the delivered model would have given them."""
    table, metric = tuned.splits.sample.table, tuner.metric
    delivered, found = Delivered(tuned.model(), tuned.fitted.loss), tuned.out_of_sample(pools)
    if tuner.calibrates and not isinstance(table.schema.target, Amount):
        delivered, found = _calibrated(delivered, found, table, metric)
    if isinstance(metric, F1):
        delivered = replace(delivered, loss=metric.best_rule(found.answers(table)))
    return delivered, found


def search_and_deliver(tuner: Tuner, train: Sample) -> tuple[Tuned, Delivered]:
    """For nested assessment, which needs only the steps that can change the error."""
    pools, metric = Pools.inline(train.table), tuner.metric
    changes_error = isinstance(metric, F1) or (tuner.calibrates and metric.judges_probabilities)
    tuned = tuner.run(train, pools, keep=changes_error)
    return tuned, deliver(tuner, tuned, pools)[0] if changes_error else Delivered(tuned.model(), tuned.fitted.loss)


def with_intervals(predictor: Predictor, unseen: OutOfSample, table: Table) -> Predictor:
    if not isinstance(table.schema.target, Amount):
        return predictor
    weights = Sample.whole(table).weights[unseen.rows]
    return WithIntervals(predictor, Conformal.learnt(table, unseen.rows, unseen.decisions, weights))


def _calibrated(plain: Delivered, found: OutOfSample, table: Table, metric: Metric) -> tuple[Delivered, OutOfSample]:
    weights = Sample.whole(table).weights[found.rows]
    if (predictor := _with_blends(plain, found.outputs, table.y[found.rows], weights)) is None:
        return plain, found
    delivered = Delivered(predictor, plain.loss, is_calibrated=True)
    after = delivered.calibrated(found, table, metric)
    gain = float(np.average(found.losses - after.losses, weights=weights))
    # A better Brier score may yet be a worse log loss, and then the user's own loss has the last word.
    if gain < 0 and not metric.compares_rows:
        return plain, found
    return replace(delivered, gain=gain), after


def _with_blends(plain: Delivered, outputs: Floats, y: NDArray[Any], weights: Floats) -> Predictor | None:
    """None where no blend helps."""
    if not isinstance(plain.loss, LabelsLoss):
        blend = Blend.learnt(outputs, y, weights, plain.loss)
        return None if blend is None else Calibrated(plain.predictor, blend)
    assert isinstance(plain.predictor, EachLabel)
    members = list(plain.predictor.members)
    for label, yes in enumerate(outputs.T):
        if blend := Blend.learnt(_no_and_yes(yes), y[:, label].astype(np.intp), weights, plain.loss.each):
            members[label] = Calibrated(members[label], blend)
    return None if members == list(plain.predictor.members) else EachLabel(tuple(members))


def _blended(predictor: Predictor, outputs: Floats) -> Floats:
    if isinstance(predictor, EachLabel):
        by_label = zip(predictor.members, outputs.T, strict=True)
        return np.column_stack([_blended(member, _no_and_yes(yes))[:, YES] for member, yes in by_label])
    return predictor.blend.apply(outputs) if isinstance(predictor, Calibrated) else outputs


def _no_and_yes(yes: Floats) -> Floats:
    return np.column_stack([1 - yes, yes])
