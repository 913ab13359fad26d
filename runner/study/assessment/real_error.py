"""The delivered model's error, free of the luck of having been chosen."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from learners.core.sample import Sample
from runner.execution.pools import Pools
from runner.study.assessment import intervals
from runner.study.assessment.drift import Forecast, forecast, within_classes
from runner.study.assessment.intervals import Scatter, clopper_pearson, interval, room_for_worse_rows
from runner.study.assessment.nested import OuterFolds, cross_validate, for_all_rows
from runner.study.assessment.other_choices import as_other_rows_choose
from runner.study.assessment.redraws import Redraws
from runner.study.delivery import Delivered
from runner.study.design.assessments import AutomaticAssessment, Nested, NoAssessment
from runner.study.design.design import Plan
from runner.study.design.nesting import LIGHT_NESTING, MOST_UNITS_TO_NEST
from runner.study.fields import RealError
from runner.study.metrics.metric import Metric
from runner.study.resampling.automatic import OWN_FOLDS, one_pass
from runner.study.resampling.estimator import Estimator
from runner.study.search.evaluation import Evaluation, NothingFittedError, evaluate
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tally import Scores
from runner.study.search.tuner import KEPT_BYTES, Tuned, Tuner
from runner.study.seeds import Purpose, Seeds


@dataclass(frozen=True, eq=False)
class Assessed:
    error: RealError  # on new rows
    # On rows like the judges. It is the one to compare with another model's, as drift and wild rows would hit both.
    as_judged: RealError
    judges: Sample  # the rows that both rest on
    outputs: OutOfSample  # for those rows, as free of the choice's luck as the error is
    splits: tuple[Estimator, Seeds] | None = None  # those that scored them, unless the curve's did
    outer_folds: OuterFolds | None = None


class _Evidence(NamedTuple):
    """The scores of the one member that stands for the delivered model."""

    scores: Scores
    position: int
    metric: Metric

    @classmethod
    def of(cls, outputs: OutOfSample, sample: Sample, tuner: Tuner) -> "_Evidence":
        return cls(outputs.scores(sample, tuner.metric, tuner.seeds.rng(Purpose.BLOCKS)), 0, tuner.metric)

    @property
    def error(self) -> float:
        return float(self.scores.error[self.position])

    def around(self, estimate: float, method: str, widening: float = 1.0) -> RealError:
        return _real_error(method, estimate, *interval(estimate, Scatter.of(*self), self.metric, widening))

    def for_new_rows(self, judged: RealError, outputs: OutOfSample) -> RealError:
        """New rows may be wilder than any of these and, where there is a time, they come later."""
        estimate, low, high = judged["estimate"], judged["low"], judged["high"]
        high += room_for_worse_rows(estimate, Scatter.of(*self), self.metric)
        if ahead := self._forecast(outputs):
            estimate = min(max(estimate + ahead.change, 0), self.metric.worst)
            low, high = min(low, estimate - ahead.margin), max(high, estimate + ahead.margin)
        return _real_error(judged["method"], estimate, max(low, 0), min(high, self.metric.worst))

    def _forecast(self, outputs: OutOfSample) -> Forecast | None:
        scores, position, metric = self
        if scores.scored.table.time is None:
            return None
        if metric.name == "balanced":
            scores, position = within_classes(outputs, scores.scored, metric), 0
        return forecast(scores.sums[:, position], scores.weights)


def assess(
    plan: Plan, tuner: Tuner, redraws: Redraws, delivered: Delivered, on_splits: OutOfSample, pools: Pools
) -> Assessed:
    """`on_splits` are the delivered model's answers on the curve's splits."""
    if plan.final_set is not None:
        return _on_final_set(tuner, delivered, plan.final_set)
    if isinstance(plan.assessment, NoAssessment):
        return _without_refits(tuner, redraws, delivered, on_splits)
    if isinstance(plan.assessment, Nested):
        try:
            return _by_nesting(tuner, redraws, delivered, plan.assessment, pools)
        except NothingFittedError:
            # Parts of parts may be too small to fit; `auto` then has another way.
            if not isinstance(plan.design.assessment, AutomaticAssessment):
                raise
    return _by_bias_correction(tuner, redraws, delivered, on_splits, pools)


def on_the_curves_splits(tuner: Tuner, redraws: Redraws) -> RealError:
    """Bias correction at the cost of no fit and no prediction, for the checks that make a study of their own."""
    winner = redraws.tuned.winner
    evidence = _Evidence(winner.scores, winner.position, tuner.metric)
    return evidence.around(_corrected(redraws), "bbc", intervals.CROSS_VALIDATION_WIDENING)


def _by_bias_correction(
    tuner: Tuner, redraws: Redraws, delivered: Delivered, on_splits: OutOfSample, pools: Pools
) -> Assessed:
    tuned, splits = redraws.tuned, None
    evaluations = [trial.entrant.evaluation for trial in tuned.trials]
    judges, won = [trial.scores for trial in tuned.trials], tuned.trials.index(tuned.winner)
    if not tuner.estimator.judges_full_fit:
        splits = one_pass(tuned.splits.sample, OWN_FOLDS), tuner.seeds.branch(Purpose.ASSESSMENT)
        evaluations = _evaluated_on(*splits, tuned, pools)
        judges = [evaluation.scores() for evaluation in evaluations]
    estimate = max(redraws.corrected(judges) - delivered.gain, 0)
    evidence = _Evidence(judges[won], tuned.winner.position, tuner.metric)
    judged = evidence.around(estimate, "bbc", _widening_of_correction(tuned, evidence))
    if splits:
        plain = evaluations[won].out_of_sample(tuned.winner.position, pools)
        on_splits = delivered.calibrated(plain, tuned.splits.sample.table, tuner.metric)
    outputs = as_other_rows_choose(tuner, redraws, delivered, on_splits, evaluations, judges, pools)
    return Assessed(evidence.for_new_rows(judged, outputs), judged, evidence.scores.scored, outputs, splits)


def _by_nesting(tuner: Tuner, redraws: Redraws, delivered: Delivered, nesting: Nested, pools: Pools) -> Assessed:
    """Nesting is unbiased but noisy, and bias correction the reverse, so the interval lies around their midpoint."""
    sample = redraws.tuned.splits.sample
    outer_folds = cross_validate(tuner, sample, nesting, pools)
    outputs = outer_folds.outputs
    evidence = _Evidence.of(outputs, sample, tuner)
    estimate = evidence.error
    if tuner.estimator.judges_full_fit:
        if nesting == LIGHT_NESTING:
            estimate = for_all_rows(estimate, outer_folds, redraws.tuned.winner.estimated)
        widening = _after_repeats(redraws.tuned) or intervals.CROSS_VALIDATION_WIDENING
        ends = evidence.around((estimate + _corrected(redraws, delivered.gain)) / 2, "nested", widening)
    else:
        ends = evidence.around(estimate, "nested", intervals.NESTED_WIDENING)
    judged = _real_error("nested", estimate, ends["low"], ends["high"])
    if not tuner.metric.judges_probabilities:  # then the outer folds have skipped it
        outputs = delivered.calibrated(outputs, sample.table, tuner.metric)
    splits = one_pass(sample, nesting.folds), tuner.seeds.branch(Purpose.ASSESSMENT)
    return Assessed(
        evidence.for_new_rows(judged, outputs), judged, evidence.scores.scored, outputs, splits, outer_folds
    )


def _on_final_set(tuner: Tuner, delivered: Delivered, final_set: Sample) -> Assessed:
    """The estimate is always the plain score. Only the interval allows for drift."""
    table, metric = final_set.table, tuner.metric
    outputs = delivered.predict(table, final_set.rows, metric).judged(table, metric)
    evidence = _Evidence.of(outputs, final_set, tuner)
    if metric.counts_mistakes and table.weights is None and final_set.n_units == final_set.size:
        exact = clopper_pearson(round(evidence.error * final_set.size), final_set.size)
        judged = _real_error("final_set", evidence.error, *exact)
    else:
        judged = evidence.around(evidence.error, "final_set")
    error = evidence.for_new_rows(judged, outputs) | {"estimate": judged["estimate"]}
    return Assessed(error, judged, evidence.scores.scored, outputs)


def _without_refits(tuner: Tuner, redraws: Redraws, delivered: Delivered, on_splits: OutOfSample) -> Assessed:
    """Only to say whether the baseline is beaten when no assessment was asked for."""
    evidence = _Evidence.of(on_splits, redraws.tuned.splits.sample, tuner)
    estimate = max(evidence.error, _corrected(redraws, delivered.gain))
    judged = evidence.around(estimate, "none", intervals.CROSS_VALIDATION_WIDENING)
    return Assessed(judged, judged, evidence.scores.scored, on_splits)


def _corrected(redraws: Redraws, gain: float = 0.0) -> float:
    return max(redraws.corrected([trial.scores for trial in redraws.tuned.trials]) - gain, 0)


def _widening_of_correction(tuned: Tuned, evidence: _Evidence) -> float:
    if widening := _after_repeats(tuned):
        return widening
    sample, (scores, position, _) = tuned.splits.sample, evidence
    overfits = evidence.error - tuned.winner.curve.apparent[position] > scores.se[position]
    # A model that does not overfit hardly depends on its rows. With a time, the forecast allows for one that does.
    if overfits and sample.table.time is None:
        return intervals.with_luck_of_the_fit(intervals.CROSS_VALIDATION_WIDENING, sample.n_units)
    return intervals.CROSS_VALIDATION_WIDENING


def _after_repeats(tuned: Tuned) -> float | None:
    """The widening, or None for too few. Groups gained less from repeats in the calibration study, so get none."""
    sample = tuned.splits.sample
    if tuned.splits.estimator.passes(sample) <= 2 or sample.table.groups is not None:
        return None
    is_small = sample.n_units <= MOST_UNITS_TO_NEST
    return intervals.REPEATED_ON_FEW_ROWS_WIDENING if is_small else intervals.REPEATED_WIDENING


def _evaluated_on(estimator: Estimator, seeds: Seeds, tuned: Tuned, pools: Pools) -> list[Evaluation]:
    splits, keep_bytes = replace(tuned.splits, estimator=estimator, seeds=seeds), KEPT_BYTES / len(tuned.trials)
    evaluations = [
        Evaluation(each.candidate.learner, each.entrant.evaluation.grid, splits, keep_bytes) for each in tuned.trials
    ]
    evaluate(evaluations, pools, f"Assessing by {estimator.describe(splits.sample)}")
    return evaluations


def _real_error(method: str, estimate: float, low: float, high: float) -> RealError:
    return {
        "estimate": estimate,
        "low": float(min(low, estimate)),
        "high": float(max(high, estimate)),
        "method": method,
    }
