from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from learners.core.contract import Family
from learners.core.loss import CostLoss, DistanceLoss
from learners.majority import Majority
from learners.tree.learner import Tree
from runner.study.assessment.drift import forecast
from runner.study.assessment.intervals import Scatter, interval
from runner.study.design.assessments import BiasCorrection, FinalSet
from runner.study.metrics.metric import Metric
from runner.study.metrics.options import NamedLoss
from runner.study.resampling.kfold import KFold
from tests.studies import noise_table, study
from tests.tables import table_of


def width(findings):
    return findings["real_error"]["high"] - findings["real_error"]["low"]


def of_constant(table, **design):
    return study(table, Majority(), **{"assessment": BiasCorrection()} | design)


@pytest.mark.parametrize("wrong", [0, 12, 80])
def test_the_interval_of_a_share_is_wilsons(wrong):
    share = wrong / 80
    scatter = Scatter(share, np.sqrt(share * (1 - share) / 79), 80, 80, 80)
    expected = stats.binomtest(wrong, 80).proportion_ci(method="wilson")
    assert interval(share, scatter, Metric(CostLoss.zero_one(2))) == pytest.approx(expected)


def test_the_interval_allows_for_a_dear_mistake_that_was_never_seen():
    loss = CostLoss("costs", np.array([[0, 1], [100.0, 0]]))
    assert interval(0.1, Scatter(0.1, 0.03, 100, 100, 100), Metric(loss))[1] > 3


def test_the_interval_of_a_squared_error_is_positive_and_skewed():
    low, high = interval(2.0, Scatter(2.0, 1.5, 50, 50, 50), Metric(DistanceLoss("squared")))
    assert 0 < 2 - low < 2 < high - 2


@pytest.mark.parametrize("assessment", [BiasCorrection(), FinalSet()])
@pytest.mark.parametrize("regression", [False, True])
def test_rows_that_weigh_next_to_nothing_do_not_narrow_the_interval(regression, assessment):
    rng = np.random.default_rng(0)
    y = rng.random(1000) if regression else rng.random(1000) < 0.3
    table, heavy = table_of(np.zeros(1000), y, regression=regression), np.arange(1000) < 200
    uneven = of_constant(replace(table, weights=np.where(heavy, 1, 1e-6)), assessment=assessment)
    alone = of_constant(table_of(np.zeros(200), y[heavy], regression=regression), assessment=assessment)
    assert width(uneven) == pytest.approx(width(alone), rel=0.25)
    assert uneven["curve"][0]["se"] == pytest.approx(alone["curve"][0]["se"], rel=0.1)


def test_the_unit_of_the_weights_changes_nothing():
    table, weights = noise_table(), np.random.default_rng(0).lognormal(size=100)
    small, large = (of_constant(replace(table, weights=unit * weights))["real_error"] for unit in (1e-3, 1e6))
    assert small == pytest.approx(large)


def test_one_row_with_nearly_all_the_weight_leaves_the_error_unknown():
    table = table_of(np.zeros(200), np.arange(200) < 20)
    assert width(of_constant(replace(table, weights=np.where(np.arange(200) == 199, 1e5, 1.0)))) > 0.7


def test_a_perfect_ranking_of_five_rows_proves_little():
    y = np.arange(1000) < 5
    error = study(table_of(y + np.random.default_rng(0).random(1000) / 2, y), loss=NamedLoss(name="auc"))["real_error"]
    assert error["estimate"] < 0.01 < 0.1 < error["high"]


def test_a_wild_row_widens_the_interval_but_hides_no_signal():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=800)
    y = 6 * x + rng.normal(size=800) + 33 * (np.arange(800) == 0)
    findings = study(table_of(x, y, regression=True))
    assert findings["real_error"]["high"] > findings["baseline"]
    assert findings["beats_baseline"]


def test_the_forecast_follows_a_clear_trend_and_a_clear_step():
    noise, even = 0.05 * np.random.default_rng(0).normal(size=60), np.ones(60)
    assert forecast(np.linspace(1, 3, 60) + noise, even).change == pytest.approx(1.1, abs=0.1)
    assert forecast(np.repeat([1.0, 3.0], [45, 15]) + noise, even).change == pytest.approx(1.5, abs=0.2)


def test_the_forecast_promises_no_less_than_any_stretch_has_had():
    errors = np.linspace(2, 0.01, 20) + 0.001 * np.cos(np.arange(20))
    assert errors.mean() + forecast(errors, np.ones(20)).change == pytest.approx(errors.min())


@pytest.mark.parametrize("errors", [np.zeros(30), np.full(30, 0.1), np.arange(4.0)])
def test_there_is_no_forecast_from_equal_or_few_stretches(errors):
    assert forecast(errors, np.ones(len(errors))) is None


def test_a_model_that_gets_worse_is_said_to():
    time = np.arange(2000.0)
    y = time / 200 + np.random.default_rng(0).normal(size=2000)
    findings = of_constant(table_of(np.zeros(2000), y, regression=True, time=time))
    assert findings["real_error"]["estimate"] > 1.4 * findings["chosen"]["estimated"]
    assert any("worse as time goes on" in warning for warning in findings["warnings"])


def test_on_many_rows_only_a_model_that_overfits_is_given_room_for_its_own_luck():
    table = noise_table(25_000, 2)
    design = {"estimator": KFold(folds=5), "assessment": BiasCorrection(), "calibrate": False}
    plain, overgrown = (study(table, each, **design) for each in (Majority(), Tree(family=Family("depth", (10,)))))
    factors = [
        width(each) / (2 * 1.96 * max(each["curve"][0]["se"], 0.5 / np.sqrt(25_000))) for each in (plain, overgrown)
    ]
    assert factors == pytest.approx([1.3, 1.64], rel=0.01)
