"""Calibrated probabilities and prediction intervals, judged on new rows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.core.errors import BestkError
from learners.core.loss import BrierLoss, CostLoss, LogLoss
from learners.naive_bayes.learner import NaiveBayes
from learners.polynomial.learner import Polynomial
from learners.tree.learner import Tree
from learners.uncertainty.calibration import POWERS, Blend
from runner.study.design.assessments import BiasCorrection
from runner.study.metrics.options import NamedLoss
from runner.study.resampling.kfold import KFold
from tests.studies import k_values, outcome_of
from tests.tables import table_of

QUICK = {"estimator": KFold(folds=5, repeats=1), "assessment": BiasCorrection()}


def echoes(n_rows, seed):
    """Eight copies of one clue, which naive Bayes counts eight times."""
    rng = np.random.default_rng(seed)
    y = rng.random(n_rows) < 0.3
    return (y + rng.normal(size=n_rows))[:, None] + 0.1 * rng.normal(size=(n_rows, 8)), y


def on_new_rows(name, calibrate):
    table, (x, y) = table_of(*echoes(1500, 0)), echoes(20_000, 1)
    conclusion = outcome_of(
        table, [NaiveBayes(family=k_values(8))], loss=NamedLoss(name=name), calibrate=calibrate, **QUICK
    )
    return conclusion, conclusion.predictor.predict(x), np.argsort(table.schema.target.labels)[y.astype(int)]


def test_overconfident_probabilities_are_calibrated_and_no_prediction_changes():
    (plain, before, y), (calibrated, after, _) = (on_new_rows("zero_one", calibrate) for calibrate in (False, True))
    assert calibrated.findings["goal"]["calibrated"] and not plain.findings["goal"]["calibrated"]
    brier = BrierLoss(2).per_row(after, y).mean()
    assert brier < 0.85 * BrierLoss(2).per_row(before, y).mean()
    assert calibrated.findings["diagnostics"]["brier"] == pytest.approx(brier, rel=0.1)
    assert (after.argmax(axis=1) == before.argmax(axis=1)).all()
    assert calibrated.findings["real_error"] == plain.findings["real_error"]


def test_under_log_loss_the_real_error_is_the_calibrated_models():
    conclusion, outputs, y = on_new_rows("log", True)
    error = conclusion.findings["real_error"]
    assert (
        error["low"] < LogLoss().per_row(outputs, y).mean() < error["high"] < conclusion.findings["chosen"]["estimated"]
    )


def test_true_probabilities_are_seldom_touched():
    rng, touched = np.random.default_rng(0), 0
    for _ in range(40):
        outputs = rng.dirichlet([1, 1], 500)
        touched += bool(Blend.learnt(outputs, (rng.random(500) < outputs[:, 1]) * 1, np.ones(500), LogLoss()))
    assert touched <= 4


def test_timid_probabilities_of_uneven_classes_are_spread_out():
    rng = np.random.default_rng(0)
    odds = np.exp(rng.normal(size=3000))
    y, timid = rng.random(3000) < odds / (4 + odds), odds ** (1 / 8) / (3.3 + odds ** (1 / 8))
    outputs = np.column_stack([1 - timid, timid])
    blended = Blend.learnt(outputs, y * 1, np.ones(3000), LogLoss()).apply(outputs)[:, 1]
    assert np.abs(blended - odds / (4 + odds)).mean() < 0.03


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 5), st.booleans())
def test_any_blend_gives_probabilities_and_keeps_every_decision(seed, n_classes, has_costs):
    rng = np.random.default_rng(seed)
    costs = (1 - np.eye(n_classes)) * (rng.integers(1, 9, (n_classes, n_classes)) if has_costs else 1)
    blend = Blend(POWERS, rng.dirichlet(np.full(len(POWERS), 0.3)), rng.dirichlet(np.ones(n_classes)), costs)
    votes = rng.integers(0, 4, (200, n_classes)) + np.eye(n_classes)[rng.integers(n_classes, size=200)]
    outputs, loss = votes / votes.sum(axis=1, keepdims=True), CostLoss("costs", costs)
    blended = blend.apply(outputs)
    assert blended.min() >= 0 and blended.sum(axis=1) == pytest.approx(1)
    assert (loss.decide(blended) == loss.decide(outputs)).all()


def prices(n_rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n_rows, 4))
    return x, np.exp(0.8 * x[:, 0] + 0.4 * x[:, 1] + 0.4 * rng.normal(size=n_rows))


def covered(conclusion, x, y, level=0.9):
    predicted = conclusion.loss.decide(conclusion.predictor.predict(x))
    lower, upper = conclusion.predictor.conformal.interval(
        x, predicted, conclusion.predictor.conformal.ratios_at(level)
    ).T
    assert (lower <= predicted).all() and (predicted <= upper).all()
    return (lower <= y) & (y <= upper), predicted


@pytest.mark.parametrize(("learner", "loss"), [(Tree(), "squared"), (Tree(), "squared_log"), (Polynomial(), "squared")])
def test_intervals_cover_a_skewed_target_at_its_top_too(learner, loss):
    conclusion = outcome_of(table_of(*prices(2000, 0), regression=True), [learner], loss=NamedLoss(name=loss), **QUICK)
    inside, predicted = covered(conclusion, *prices(20_000, 1))
    assert 0.88 <= inside.mean() <= 0.93
    assert inside[predicted >= np.quantile(predicted, 5 / 6)].mean() >= 0.8


def test_intervals_widen_with_a_column_that_leaves_the_mean_alone():
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(12_000, 5))
    y = 3 * x[:, 0] + rng.normal(size=12_000) * (0.1 + x[:, 3] ** 2)
    inside, _ = covered(
        outcome_of(table_of(x[:2000], y[:2000], regression=True), [Polynomial()], **QUICK), x[2000:], y[2000:]
    )
    noisy, quiet = x[2000:, 3] > 0.8, x[2000:, 3] < 0.2
    assert inside[noisy].mean() > 0.85 and inside[quiet].mean() < 0.95


@pytest.mark.parametrize(("level", "message"), [(0.99, "too few .* up to 0.95"), (90, "between 0 and 1")])
def test_a_level_that_the_rows_cannot_give_is_refused(level, message):
    x, y = prices(40, 0)
    with pytest.raises(BestkError, match=message):
        covered(outcome_of(table_of(x, y, regression=True), [Tree()], **QUICK), x, y, level)
