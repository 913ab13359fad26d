"""What a study will cost, by formula and never by the clock, and the defaults that follow from it."""

from learners.core.contract import Learner
from learners.core.sample import Sample
from runner.study.assessment import Assessment, Automatic, BiasCorrection, Nested
from runner.study.design import FEWEST_UNITS_TO_NEST, Design
from runner.study.estimators import Estimator, LeaveOneOut
from runner.study.real_error import OWN_FOLDS
from runner.study.sweep import may_shortcut

# On more units than this, the optimism that bias correction leaves on pure noise is under 1.5 points.
MOST_UNITS_TO_NEST = 700
MOST_SECONDS_TO_NEST = 5.0
# For slow learners on small tables: 40 fits, beside the 50 that the default curve takes there.
LIGHT_NESTING = Nested(folds=10, inner_folds=3)
MOST_CELLS_TO_NEST_LIGHTLY = 1_000_000
# A shorter fit is mostly Python, and threads would only fight over the GIL.
SHORTEST_PARALLEL_FIT = 1e-3
LONG_SECONDS = 30


def assessment_for(design: Design, sample: Sample) -> Assessment:
    """The assessment actually used."""
    if not isinstance(design.assessment, Automatic):
        return design.assessment
    if not FEWEST_UNITS_TO_NEST <= sample.n_units <= MOST_UNITS_TO_NEST:
        return BiasCorrection()
    seconds = _assessment_fits(design, Nested(), sample) * design.learner.seconds(sample)
    if seconds <= MOST_SECONDS_TO_NEST:
        return Nested()
    is_small = sample.size * len(sample.table.schema.columns) <= MOST_CELLS_TO_NEST_LIGHTLY
    curve_fits = _fits(design.learner, design.estimator_for(sample.table), sample)
    is_affordable = _assessment_fits(design, LIGHT_NESTING, sample) <= curve_fits
    return LIGHT_NESTING if is_small and is_affordable else BiasCorrection()


def notice_of_long_work(design: Design, sample: Sample, n_jobs: int) -> str | None:
    estimator, one_fit = design.estimator_for(sample.table), design.learner.seconds(sample)
    splits = _fits(design.learner, estimator, sample) + _assessment_fits(design, assessment_for(design, sample), sample)
    seconds = one_fit * (1 + splits / min(n_jobs, splits))
    if seconds < LONG_SECONDS:
        return None
    cure = "estimator=kfold" if isinstance(estimator, LeaveOneOut) else "estimator=holdout assessment=none"
    if estimator.n_splits(sample) == 1:
        cure = "fewer rows"
    return (
        f"This will take a long time: roughly {_duration(seconds)} for {splits + 1:,} fits on {sample.size:,} rows. "
        f"It would be quicker with {cure}, fewer family.values or another learner."
    )


def _fits(learner: Learner, estimator: Estimator, sample: Sample) -> int:
    return 1 if may_shortcut(learner, estimator, sample) else estimator.n_splits(sample)


def _assessment_fits(design: Design, assessment: Assessment, sample: Sample) -> int:
    estimator = design.estimator_for(sample.table)
    if isinstance(assessment, Nested):
        inner = estimator.within(sample, assessment.inner_folds)
        return min(assessment.folds, sample.n_units) * (1 + _fits(design.learner, inner, sample))
    return OWN_FOLDS if isinstance(assessment, BiasCorrection) and not estimator.judges_full_fit else 0


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{round(seconds, -1):.0f} seconds"
