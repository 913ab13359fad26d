"""What a study will cost, roughly. No result depends on it."""

from learners.adapters.fit import seconds
from learners.core.contract import Learner
from runner.study.design.assessments import BiasCorrection, Nested
from runner.study.design.design import Plan
from runner.study.design.nesting import curve_fits, nested_fits
from runner.study.resampling.automatic import OWN_FOLDS
from runner.study.resampling.leave_one_out import LeaveOneOut
from runner.study.search.own_search import OwnSearch

# A shorter fit is mostly Python, and threads would only fight over the GIL.
SHORTEST_PARALLEL_FIT = 1e-3
SHORTEST_FIT_TO_ASK_IN_PARALLEL = 0.01  # since its answers take a small part of its time
LONG_SECONDS = 30


def gains_from_threads(plan: Plan) -> bool:
    return any(seconds(candidate.learner, plan.sample) >= SHORTEST_PARALLEL_FIT for candidate in plan.candidates)


def notice_of_long_work(plan: Plan, n_jobs: int) -> str | None:
    sample, learners = plan.sample, [candidate.learner for candidate in plan.candidates]
    fits = [_resampled_fits(learner, plan) for learner in learners]
    total = sum(seconds(each, sample) * (1 + n / min(n_jobs, n)) for each, n in zip(learners, fits, strict=True))
    if total < LONG_SECONDS:
        return None
    cure = "estimator=kfold" if isinstance(plan.estimator, LeaveOneOut) else "estimator=holdout assessment=none"
    if plan.estimator.n_splits(sample) == 1:
        cure = "fewer rows"
    unit, others = "fits", ", fewer family.values or another learner"
    if any(isinstance(learner, OwnSearch) for learner in learners):
        unit, cure, others = "fits of each learner", "learner.effort=quick", ""
    return (
        f"This will take a long time: roughly {_duration(total)} for {sum(fits) + len(fits):,} {unit} on "
        f"{sample.size:,} rows. It would be quicker with {cure}{others}."
    )


def _resampled_fits(learner: Learner, plan: Plan) -> int:
    fits = curve_fits(learner, plan.estimator, plan.sample)
    if isinstance(plan.assessment, Nested):
        return fits + nested_fits(learner, plan.estimator, plan.assessment, plan.sample)
    draws_own_folds = isinstance(plan.assessment, BiasCorrection) and not plan.estimator.judges_full_fit
    return fits + OWN_FOLDS * draws_own_folds


def _duration(total: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if total >= 2 * length:
            return f"{total / length:,.0f} {unit}"
    return f"{round(total, -1):.0f} seconds"
