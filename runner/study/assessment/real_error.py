"""The delivered model's error, free of the luck of having been chosen."""

from dataclasses import dataclass, replace

from learners.core.sample import Sample
from runner.execution.pools import Pools
from runner.study.assessment.intervals import (
    CROSS_VALIDATION_WIDENING,
    NESTED_WIDENING,
    Scatter,
    clopper_pearson,
    interval,
)
from runner.study.assessment.nested import OuterFolds, cross_validate
from runner.study.assessment.redraws import Redraws
from runner.study.design.assessments import AutomaticAssessment, Nested
from runner.study.design.design import Plan
from runner.study.fields import RealError
from runner.study.resampling.automatic import OWN_FOLDS, one_pass
from runner.study.resampling.estimator import Estimator
from runner.study.search.evaluation import Evaluation, NothingFittedError, evaluate
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tally import Scores
from runner.study.search.tuner import Tuned, Tuner
from runner.study.seeds import Purpose, Seeds


@dataclass(frozen=True, eq=False)
class Assessed:
    error: RealError
    judges: Sample  # the rows that it rests on
    splits: tuple[Estimator, Seeds] | None = None  # those that scored them, unless the curve's did
    outer_folds: OuterFolds | None = None


def assess(plan: Plan, tuner: Tuner, redraws: Redraws, pools: Pools) -> Assessed:
    """By resampling, as the plan says."""
    if isinstance(plan.assessment, Nested):
        try:
            return by_nesting(tuner, redraws, plan.assessment, pools)
        except NothingFittedError:
            # Parts of parts may be too small to fit; `auto` then has another way.
            if not isinstance(plan.design.assessment, AutomaticAssessment):
                raise
    return by_bias_correction(tuner, redraws, pools)


def by_bias_correction(tuner: Tuner, redraws: Redraws, pools: Pools) -> Assessed:
    tuned = redraws.tuned
    own = None if tuner.estimator.judges_full_fit else one_pass(tuned.splits.sample, OWN_FOLDS)
    judges = _scores_on(own, tuned, pools) if own else [trial.scores for trial in tuned.trials]
    estimate, judge = redraws.corrected(judges), judges[tuned.trials.index(tuned.winner)]
    scatter = Scatter.of(judge, tuned.winner.position, tuner.metric)
    ends = interval(estimate, scatter, tuner.metric, CROSS_VALIDATION_WIDENING)
    splits = (own, tuner.seeds.branch(Purpose.ASSESSMENT)) if own else None
    return Assessed(_real_error("bbc", estimate, ends), judge.scored, splits)


def by_nesting(tuner: Tuner, redraws: Redraws, nesting: Nested, pools: Pools) -> Assessed:
    """Nesting is unbiased but noisy, and bias correction the reverse, so the interval lies around their midpoint."""
    tuned = redraws.tuned
    outer_folds = cross_validate(tuner, tuned.splits.sample, nesting, pools)
    scatter, judges = _scatter(outer_folds.outputs, tuned.splits.sample, tuner)
    if tuner.estimator.judges_full_fit:
        midpoint = (scatter.error + redraws.corrected([trial.scores for trial in tuned.trials])) / 2
        low, high = interval(midpoint, scatter, tuner.metric, CROSS_VALIDATION_WIDENING)
    else:
        low, high = interval(scatter.error, scatter, tuner.metric, NESTED_WIDENING)
    error = _real_error("nested", scatter.error, (min(low, scatter.error), max(high, scatter.error)))
    splits = one_pass(tuned.splits.sample, nesting.folds), tuner.seeds.branch(Purpose.ASSESSMENT)
    return Assessed(error, judges, splits, outer_folds)


def on_final_set(tuner: Tuner, outputs: OutOfSample, final_set: Sample) -> Assessed:
    scatter, judges = _scatter(outputs, final_set, tuner)
    if tuner.metric.counts_mistakes and scatter.worst_row == 1 and final_set.n_units == final_set.size:
        ends = clopper_pearson(round(scatter.error * final_set.size), final_set.size)
    else:
        ends = interval(scatter.error, scatter, tuner.metric)
    return Assessed(_real_error("final_set", scatter.error, ends), judges)


def without_refits(tuner: Tuner, redraws: Redraws, outputs: OutOfSample) -> Assessed:
    """Only to say whether the baseline is beaten when no assessment was asked for."""
    scatter, judges = _scatter(outputs, redraws.tuned.splits.sample, tuner)
    estimate = max(scatter.error, redraws.corrected([trial.scores for trial in redraws.tuned.trials]))
    ends = interval(estimate, scatter, tuner.metric, CROSS_VALIDATION_WIDENING)
    return Assessed(_real_error("none", estimate, ends), judges)


def _scores_on(estimator: Estimator, tuned: Tuned, pools: Pools) -> list[Scores]:
    splits = replace(tuned.splits, estimator=estimator, seeds=tuned.splits.seeds.branch(Purpose.ASSESSMENT))
    evaluations = [Evaluation(each.candidate.learner, each.entrant.evaluation.grid, splits) for each in tuned.trials]
    evaluate(evaluations, pools, f"Assessing by {estimator.describe(splits.sample)}")
    return [evaluation.scores() for evaluation in evaluations]


def _scatter(outputs: OutOfSample, sample: Sample, tuner: Tuner) -> tuple[Scatter, Sample]:
    scores = outputs.scores(sample, tuner.metric, tuner.seeds.rng(Purpose.BLOCKS))
    return Scatter.of(scores, 0, tuner.metric), scores.scored


def _real_error(method: str, estimate: float, ends: tuple[float, float]) -> RealError:
    return {"estimate": estimate, "low": float(ends[0]), "high": float(ends[1]), "method": method}
