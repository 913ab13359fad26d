"""The error on subjects that the model has never seen: what the same run would report with `data.group`."""

from dataclasses import replace

import numpy as np

from learners.core.arrays import Floats
from learners.core.errors import BestkError
from learners.core.table import Table
from runner.common.progress import Progress
from runner.data.repeats.groups import joined, renumbered
from runner.execution.executor import Executor
from runner.execution.pools import Pools
from runner.study.assessment.real_error import assess, by_bias_correction
from runner.study.assessment.redraws import Redraws
from runner.study.design.assessments import AutomaticAssessment
from runner.study.design.design import Plan
from runner.study.fields import RealError, UnseenSubjects
from runner.study.resampling.automatic import OWN_FOLDS, AutomaticEstimator
from runner.study.search.tuner import Tuner

# An error on new subjects must be this many times the stated one, and each outside the other's interval.
WORSE = 1.25


def on_unseen_subjects(
    plan: Plan,
    tuner: Tuner,
    name: str,
    cells: Floats,
    stated: RealError,
    executor: Executor,
    n_jobs: int,
    progress: Progress,
) -> UnseenSubjects | None:
    """None where new subjects are about as easy as known ones, or too few to hold any out."""
    table = _grouped_by(plan.sample.table, name, cells)
    assert table.groups is not None
    n_subjects, bar = int(table.groups.max()) + 1, max(stated["high"], WORSE * stated["estimate"])
    estimator = AutomaticEstimator(folds=max(2, min(OWN_FOLDS, n_subjects)))
    try:
        grouped = replace(plan.design, estimator=estimator, assessment=AutomaticAssessment()).plan(table)
        tuner = replace(tuner, estimator=grouped.estimator)
        with Pools.open(executor, table, n_jobs, progress) as pools:
            redraws = Redraws.of(tuner, tuner.run(grouped.sample, pools))
            # Bias correction costs no fit, and settles most cases.
            if by_bias_correction(tuner, redraws, pools).error["estimate"] <= bar:
                return None
            error = assess(grouped, tuner, redraws, pools).error
    except BestkError:
        return None
    is_worse = error["estimate"] > bar and error["low"] > stated["estimate"]
    return {"column": name, "subjects": n_subjects, "real_error": error} if is_worse else None


def _grouped_by(table: Table, name: str, cells: Floats) -> Table:
    """The column itself is emptied: it says nothing of a new subject. A row without one is a subject of its own."""
    subjects = np.unique(cells, return_inverse=True, equal_nan=False)[1]
    x = table.x.copy()
    x[:, [column.name == name for column in table.schema.columns]] = np.nan
    return replace(table, x=x, groups=renumbered(subjects if table.groups is None else joined(table.groups, subjects)))
