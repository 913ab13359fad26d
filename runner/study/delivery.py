"""The last step of a search: what the chosen model learns from its own answers on rows that it had not seen."""

from dataclasses import dataclass, replace

import numpy as np

from learners.adapters.each_label import YES, EachLabel
from learners.core.arrays import Ints
from learners.core.loss import LabelsLoss, Loss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.table import Table
from learners.core.target import Amount, Classes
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
    y, weights = table.y[found.rows], Sample.whole(table).weights[found.rows]
    if isinstance(table.schema.target, Classes):
        if (blend := Blend.learnt(found.outputs, y, weights, plain.loss)) is None:
            return plain, found
        predictor: Predictor = Calibrated(plain.predictor, blend)
        outputs = blend.apply(found.outputs)
    else:
        assert isinstance(plain.predictor, EachLabel) and isinstance(plain.loss, LabelsLoss)
        members, outputs = list(plain.predictor.members), found.outputs.copy()
        for label, yes in enumerate(found.outputs.T):
            both = np.column_stack([1 - yes, yes])
            if blend := Blend.learnt(both, y[:, label].astype(np.intp), weights, plain.loss.each):
                members[label], outputs[:, label] = Calibrated(members[label], blend), blend.apply(both)[:, YES]
        if members == list(plain.predictor.members):
            return plain, found
        predictor = EachLabel(tuple(members))
    if not metric.judges_probabilities:
        return Delivered(predictor, plain.loss, True), found._replace(outputs=outputs)
    after = found._replace(outputs=outputs, decisions=plain.loss.decide(outputs), losses=plain.loss.per_row(outputs, y))
    after = after.decided(table, metric)
    gain = float(np.average(found.losses - after.losses, weights=weights))
    # A better Brier score may yet be a worse log loss, and then the user's own loss has the last word.
    if gain < 0 and not metric.compares_rows:
        return plain, found
    return Delivered(predictor, plain.loss, True, gain), after
