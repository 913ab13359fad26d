"""The error on subjects that the model has never seen: what the same run would report with `data.group`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np

from learners.core.arrays import Floats
from learners.core.errors import BestkError
from learners.core.predictor import Predictor
from learners.core.table import Table
from runner.data.dataset import Dataset
from runner.data.repeats.groups import joined, renumbered
from runner.execution.pools import Pools
from runner.study.assessment.real_error import assess, on_the_curves_splits
from runner.study.assessment.redraws import Redraws
from runner.study.assessment.subjects import subject_column
from runner.study.delivery import deliver
from runner.study.design.assessments import AutomaticAssessment
from runner.study.design.design import Plan
from runner.study.fields import RealError, UnseenSubjects
from runner.study.resampling.automatic import OWN_FOLDS, AutomaticEstimator
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tuner import Tuner

# An error on new subjects must be this many times the stated one, and each outside the other's interval.
WORSE = 1.25

OpenPools = Callable[[Table], AbstractContextManager[Pools]]


def possible_subjects(dataset: Dataset, found: OutOfSample, model: Predictor) -> dict[str, Floats]:
    """The cells of each column that is worth a second study, by its name."""
    # A population's rows are independent, and a user who has named the groups has thought of it.
    if dataset.truth is not None or dataset.summary["group"] is not None:
        return {}
    table = dataset.table
    column = subject_column(table, found, model.importances(table.schema))
    used = {} if column is None else {table.schema.columns[column].name: table.x[:, column]}
    # A key that was left out still marks subjects, whom the model may know by their other columns.
    return used | dataset.repeating_keys


def on_unseen_subjects(
    plan: Plan, tuner: Tuner, name: str, cells: Floats, stated: RealError, open_pools: OpenPools
) -> UnseenSubjects | None:
    """None where new subjects are about as easy as known ones, or too few to hold any out."""
    table = _grouped_by(plan.sample.table, name, cells)
    assert table.groups is not None
    n_subjects, bar = int(table.groups.max()) + 1, max(stated["high"], WORSE * stated["estimate"])
    estimator = AutomaticEstimator(folds=max(2, min(OWN_FOLDS, n_subjects)))
    try:
        grouped = replace(plan.design, estimator=estimator, assessment=AutomaticAssessment()).plan(table)
        tuner = replace(tuner, estimator=grouped.estimator)
        with open_pools(table) as pools:
            tuned = tuner.run(grouped.sample, pools)
            redraws = Redraws.of(tuner, tuned)
            # Bias correction costs no fit, and settles most cases.
            if on_the_curves_splits(tuner, redraws)["estimate"] <= bar:
                return None
            assessed = assess(grouped, tuner, redraws, *deliver(tuner, tuned, pools), pools)
    except BestkError:
        return None
    is_worse = assessed.as_judged["estimate"] > bar and assessed.as_judged["low"] > stated["estimate"]
    return {"column": name, "subjects": n_subjects, "real_error": assessed.error} if is_worse else None


def _grouped_by(table: Table, name: str, cells: Floats) -> Table:
    """The column itself is emptied: it says nothing of a new subject. A row without one is a subject of its own."""
    subjects = np.unique(cells, return_inverse=True, equal_nan=False)[1]
    x = table.x.copy()
    x[:, np.flatnonzero([column.name == name for column in table.schema.columns])] = np.nan
    return replace(table, x=x, groups=renumbered(subjects if table.groups is None else joined(table.groups, subjects)))
