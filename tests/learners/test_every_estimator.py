"""Each learner under each estimator, through the whole study, on numeric and nominal columns with missing cells."""

from dataclasses import replace

import numpy as np
import pytest

from runner.config.catalogue import BUILT_IN, options_in
from runner.study.design.assessments import NoAssessment
from runner.study.resampling.bootstrap import Bootstrap
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.resampling.leave_one_out import LeaveOneOut
from runner.study.resampling.split_half import SplitHalf
from runner.study.resampling.time_ordered import TimeOrdered
from tests.fits import quick_learners, with_k
from tests.studies import outcome_of
from tests.tables import mixed_table

ROWS = 18
ESTIMATORS = [
    KFold(folds=3, repeats=1),
    Holdout(),
    SplitHalf(),
    LeaveOneOut(),
    Bootstrap(resamples=4, variant="point632plus"),
    TimeOrdered(folds=2),
]
# The library's fits are the slow ones, so two values of k must do.
FEW_K = {"gradient_boosting": (1, 3), "mlp": (1, 2), "svm": (1, 10), "sklearn": (0.1, 10)}
LEARNERS = quick_learners()


def test_no_estimator_is_left_out():
    assert {estimator.option for estimator in ESTIMATORS} == set(options_in([BUILT_IN], "estimator")) - {"auto"}


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: estimator.option)
@pytest.mark.parametrize(("option", "task"), [(name, task) for name, each in LEARNERS.items() for task in each.tasks])
def test_a_study_ends_in_a_model_and_its_errors(option, task, estimator):
    learner = with_k(LEARNERS[option], *FEW_K[option]) if option in FEW_K else LEARNERS[option]
    table = mixed_table(ROWS, 2 if task == "classification" else None, seed=0)
    assert np.isnan(table.x[:, :3]).any() and np.isnan(table.x[:, 3]).any()
    if isinstance(estimator, TimeOrdered):
        table = replace(table, time=np.arange(ROWS, dtype=float))
    outcome = outcome_of(table, learner, estimator=estimator, assessment=NoAssessment())
    curve, chosen = outcome.findings["curve"], outcome.findings["chosen"]
    assert chosen["estimated"] == pytest.approx(min(at["estimated"] for at in curve if at["estimated"] is not None))
    delivered = outcome.loss.per_row(outcome.predictor.predict(table.x), table.y).mean()
    assert delivered == pytest.approx(chosen["apparent"])
