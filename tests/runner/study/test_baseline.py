"""The verdict says what is so."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import bestk
from learners.majority import Majority
from learners.tree.learner import Tree
from runner.study.design.assessments import FinalSet, NoAssessment
from runner.study.resampling.automatic import AutomaticEstimator
from runner.study.resampling.bootstrap import Bootstrap
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.resampling.leave_one_out import LeaveOneOut
from tests.studies import k_values, noise_table, study
from tests.tables import table_of


def trend(rows=120):
    time = np.arange(float(rows))
    return table_of(time, time / 4 + np.random.default_rng(0).normal(size=rows), regression=True, time=time)


@pytest.mark.parametrize("estimator", [AutomaticEstimator(), Holdout()])
def test_with_time_the_baseline_is_what_a_constant_learnt_from_the_past_scores(estimator):
    findings, majority = (study(trend(), learner, estimator=estimator) for learner in (Tree(), Majority()))
    on_windows = study(trend(), Majority(), estimator=AutomaticEstimator(folds=20))  # those of the nesting
    assert findings["baseline"] == pytest.approx(on_windows["chosen"]["estimated"])
    assert findings["baseline"] > 1.3 * trend().y.var()
    assert (findings["beats_baseline"], majority["beats_baseline"]) == (True, False)


def test_on_a_final_set_of_later_rows_too():
    findings = study(trend(), Majority(), assessment=FinalSet())
    assert findings["baseline"] == pytest.approx(findings["real_error"]["estimate"])


def verdict_on(x, y):
    return " ".join(bestk.run(data=pd.DataFrame({"x": x, "y": y}), target="y", record=False).verdict)


def test_a_small_table_with_a_signal_has_too_few_rows_to_tell():
    x = np.arange(24) % 2
    said = verdict_on(x, np.where((x == 1) ^ (np.arange(24) % 7 < 2), "a", "b"))
    assert "too few rows to tell" in said and "no signal" not in said


def test_a_large_table_of_noise_has_no_signal():
    assert study(noise_table(3000))["signal"] == "none"


@pytest.mark.parametrize("strength", [0, 1])
def test_a_rare_class_that_the_columns_rank_gets_the_loss_that_uses_it(strength):
    rng = np.random.default_rng(0)
    is_rare = rng.random(2500) < 0.05
    said = verdict_on((rng.normal(size=2500) + strength * is_rare).round(1), np.where(is_rare, "fraud", "fine"))
    assert ("loss=balanced" in said, "rare class, 'fraud'" in said, "no signal" not in said) == (bool(strength),) * 3


def test_of_several_rare_classes_the_one_that_the_columns_rank_is_named():
    rng = np.random.default_rng(0)
    y = rng.choice(["common", "ranked", "rarest"], 4000, p=[0.9, 0.08, 0.02])
    assert "rare class, 'ranked'" in verdict_on((rng.normal(size=4000) + 1.2 * (y == "ranked")).round(), y)


@pytest.mark.parametrize("estimator", [LeaveOneOut(), KFold(), KFold(folds=150), Bootstrap(resamples=10)])
def test_the_auc_compares_only_rows_that_one_model_scored(estimator):
    rng = np.random.default_rng(0)
    y = rng.random(150) < 0.4
    x = (rng.random(150) < np.where(y, 0.75, 0.3)) * 1.0
    design = {"estimator": estimator, "assessment": NoAssessment()}
    assert study(table_of(x, y), Majority(), **design)["diagnostics"]["auc"] == 0.5
    stump = study(table_of(x, y), Tree(family=k_values(2)), **design)
    assert stump["diagnostics"]["auc"] == pytest.approx(roc_auc_score(y, x), abs=0.04)


def test_the_end_of_an_own_estimators_values_gets_a_warning():
    words = "data=wine", "learner=sklearn", "learner.values=[0.0001,0.001]", "estimator=holdout", "assessment=none"
    (warning,) = bestk.run(*words, record=False).to_dict()["warnings"]
    assert "most complex end" in warning and "learner.values" in warning
