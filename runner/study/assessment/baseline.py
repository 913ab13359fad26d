"""What a model must beat, and what can be said when it does not."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats
from learners.core.sample import Sample
from learners.core.table import Table
from learners.core.target import Classes
from learners.fitting.targets import class_counts
from learners.majority import Majority
from runner.execution.pools import Pools
from runner.study.assessment.real_error import Assessed, on_the_curves_splits
from runner.study.assessment.redraws import Redraws
from runner.study.design.assessments import NoAssessment
from runner.study.design.design import Plan
from runner.study.fields import RareClass, RealError, Signal
from runner.study.metrics.metric import Metric
from runner.study.metrics.options import NamedLoss
from runner.study.resampling.automatic import OWN_FOLDS, one_pass
from runner.study.search.candidates import Candidate
from runner.study.search.evaluation import NothingFittedError
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.selection import Minimum
from runner.study.search.tuner import Tuned, Tuner
from runner.study.search.work import Fit
from runner.study.seeds import Seeds

# A model whose error may be below this share of the baseline's may well be useful.
USEFUL = 0.8
# Below this ratio of the commonest class to the rarest, balanced error is nearly the plain one.
UNEVEN = 1.5


@dataclass(frozen=True)
class AgainstBaseline:
    baseline: float
    signal: Signal
    rare_class: RareClass | None
    warnings: tuple[str, ...]


def compare(plan: Plan, tuner: Tuner, tuned: Tuned, assessed: Assessed, pools: Pools) -> AgainstBaseline:
    error, warnings = assessed.as_judged, _drift(assessed)
    if plan.sample.table.time is not None:
        baseline = bar = _constant_from_the_past(plan, tuner, assessed)
    else:
        baseline = bar = tuner.scale
        if assessed.judges.size < plan.sample.table.n_rows:  # which may by luck be easier than the others
            bar = min(baseline, best_constant(assessed.judges, plan.metric))
    if error["high"] < bar:
        return AgainstBaseline(baseline, "found", None, ())
    if error["high"] < baseline:
        warnings.append(
            f"On the rows that judged the model, one constant answer has an error of {bar:.3g}, against "
            f"{baseline:.3g} on all rows. The model cannot be told from that."
        )
    rare_class = None if isinstance(plan.assessment, NoAssessment) else _rare_class(tuner, tuned, pools)
    return AgainstBaseline(baseline, _short_of_proof(error, bar, rare_class), rare_class, tuple(warnings))


def best_constant(train: Sample, metric: Metric, scored: Sample | None = None) -> float:
    """The error of the best constant answer for `train`, on those rows or on others."""
    fitted, weighed = (
        Fit(Majority(), metric, None, Seeds(0), train.counts).run(train.table),
        metric.weigh(scored or train),
    )
    return float(fitted.total(weighed, metric)[0] / weighed.weights.sum())


def _drift(assessed: Assessed) -> list[str]:
    estimate, judged = assessed.error["estimate"], assessed.as_judged
    if judged["low"] <= estimate <= judged["high"]:
        return []
    way = "worse" if estimate > judged["high"] else "better"
    return [
        f"The model has been doing {way} as time goes on, so the real error is a forecast for the rows that come "
        "next. The curve, the baseline and the comparison with it are over all the windows."
    ]


def _constant_from_the_past(plan: Plan, tuner: Tuner, assessed: Assessed) -> float:
    """The best constant for all rows would know the future. This one is learnt and judged as the model was."""
    if plan.final_set is not None:
        return best_constant(plan.sample, plan.metric, plan.final_set)
    estimator, seeds = assessed.splits or (plan.estimator, tuner.seeds)
    majority = Tuner((Candidate(Majority()),), plan.metric, estimator, Minimum(), seeds)
    return majority.run(plan.sample, Pools.inline(plan.sample.table)).winner.estimated


def _short_of_proof(error: RealError, bar: float, rare_class: RareClass | None) -> Signal:
    # Halfway to the end of the interval is more than one standard error.
    if bar - error["estimate"] > (error["high"] - error["estimate"]) / 2:
        return "unclear"
    if rare_class:
        return "ranking"
    return "unclear" if error["low"] < USEFUL * bar else "none"


def _rare_class(tuner: Tuner, tuned: Tuned, pools: Pools) -> RareClass | None:
    """Always answering the commonest class is hard to beat on mistakes, even where the columns do tell the others."""
    sample = tuned.splits.sample
    if not (tuner.metric.counts_mistakes and isinstance(sample.table.schema.target, Classes)):
        return None
    sizes = class_counts(sample)
    is_rare = (sizes > 0) & (UNEVEN * sizes <= sizes.max())
    if not is_rare.any():
        return None
    metric = NamedLoss(name="balanced").for_table(sample.table)
    balanced = Tuner((tuned.winner.candidate,), metric, one_pass(sample, OWN_FOLDS), Minimum(), tuner.seeds, 1.0)
    try:
        retuned = balanced.run(sample, pools, keep=True)
        error = on_the_curves_splits(balanced, Redraws.of(balanced, retuned))
    except NothingFittedError:
        return None
    chance = best_constant(retuned.winner.scores.scored, metric)
    if error["high"] >= chance:
        return None
    evidence = _hits_beyond_chance(retuned.out_of_sample(pools), sample.table)
    label = sample.table.schema.target.answer(np.argmax(np.where(is_rare, evidence, -np.inf)))
    return {"label": str(label), "balanced_error": error["estimate"], "chance": chance}


def _hits_beyond_chance(found: OutOfSample, table: Table) -> Floats:
    """(classes,): in standard deviations, against giving the same answers to rows at random."""
    y, n_classes = table.y[found.rows], table.schema.n_outputs
    expected = np.bincount(y, minlength=n_classes) * np.bincount(found.decisions, minlength=n_classes) / len(y)
    excess: Floats = (np.bincount(y, found.decisions == y, n_classes) - expected) / np.sqrt(expected + 1)
    return excess
