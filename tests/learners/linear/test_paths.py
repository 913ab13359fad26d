"""The paths against scikit-learn, which is given the same z-scores and solves one penalty to many digits."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model as peers

from learners.core.loss import DistanceLoss, LogLoss
from learners.core.sample import Sample
from learners.fitting.order_only import LogLossForRanking
from learners.linear import design, hessian
from learners.linear.learner import Linear
from learners.linear.terms import TrainingTerms
from tests.fits import fit, with_k
from tests.tables import default_loss, mixed_table, table_of
from tests.texts import all_inputs, noise_texts, planted, with_texts

RIDGE, LASSO = Linear(), Linear(penalty="lasso")
SHAPES = pytest.mark.parametrize("shape", [(150, 6), (30, 80)], ids=["tall", "wide"])
BOTH = pytest.mark.parametrize("learner", [RIDGE, LASSO], ids=["ridge", "lasso"])
LOSSES = [
    (2, None),
    (3, None),
    *((None, DistanceLoss(name, level)) for name, level in [("squared", 0.5), ("poisson", 0.5), ("quantile", 0.8)]),
]


def correlated(shape, seed=0):
    """(z-scores, a noisy linear signal)"""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=shape) + rng.normal(size=(shape[0], 1))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    return x, x[:, 0] - 2 * x[:, 1] + x[:, 2] + 0.7 * rng.normal(size=shape[0])


def in_classes(signal, n_classes):
    return np.searchsorted(np.quantile(signal, np.arange(1, n_classes) / n_classes), signal)


def outputs_at(path, penalty, x):
    return path.at(path.grid.k.tolist().index(penalty)).predict(x)


@SHAPES
def test_least_squares_is_that_of_ridge_and_lasso(shape):
    (x, y), fresh = correlated(shape), correlated(shape, 1)[0]
    table = table_of(x * 50 + 7, y, regression=True)
    for penalty in (0.1, 0.01):
        lasso = peers.Lasso(penalty * y.std(), tol=1e-12, max_iter=10**5)
        for learner, peer, margin in (RIDGE, peers.Ridge(penalty * len(y)), 1e-9), (LASSO, lasso, 0.02):
            ours = outputs_at(fit(learner, table), penalty, fresh * 50 + 7)[:, 0]
            np.testing.assert_allclose(ours, peer.fit(x, y).predict(fresh), atol=margin)


@SHAPES
@pytest.mark.parametrize("n_classes", [2, 4])
def test_probabilities_are_those_of_logistic_regression(shape, n_classes):
    x, signal = correlated(shape)
    table, fresh = table_of(x, in_classes(signal, n_classes)), correlated(shape, 1)[0]
    for penalty in (0.1, 0.001):
        peer = peers.LogisticRegression(C=1 / (penalty * len(x)), tol=1e-10, max_iter=5000).fit(x, table.y)
        np.testing.assert_allclose(outputs_at(fit(RIDGE, table), penalty, fresh), peer.predict_proba(fresh), atol=2e-3)


@pytest.mark.filterwarnings("ignore")  # releases differ in how a lasso is asked for
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_logistic_lasso_keeps_the_columns_that_saga_keeps(n_classes):
    x, signal = correlated((150, 6))
    table = table_of(x, in_classes(signal, n_classes))
    peer = peers.LogisticRegression(C=1 / (0.02 * 150), l1_ratio=1, solver="saga", tol=1e-9, max_iter=10**4)
    if peer.get_params().get("penalty") == "l2":
        peer.set_params(penalty="elasticnet")
    model = fit(with_k(LASSO, 0.02), table).at(0)
    np.testing.assert_allclose(model.predict(x), peer.fit(x, table.y).predict_proba(x), atol=2e-3)
    assert (model.importances(table.schema) > 0).tolist() == peer.coef_.any(axis=0).tolist()
    assert not peer.coef_.all()


def test_counts_get_the_poisson_model():
    x, signal = correlated((200, 4))
    y = np.random.default_rng(0).poisson(40 * np.exp(signal / 3))
    path = fit(RIDGE, table_of(x, y, regression=True), loss=DistanceLoss("poisson"))
    peer = peers.PoissonRegressor(alpha=0.01 * y.mean(), tol=1e-10, max_iter=1000).fit(x, y)
    np.testing.assert_allclose(outputs_at(path, 0.01, x)[:, 0], peer.predict(x), rtol=1e-4)


@BOTH
@pytest.mark.parametrize("loss", [DistanceLoss("absolute"), DistanceLoss("quantile", 0.9)], ids=["median", "0.9"])
def test_quantiles_have_slopes_of_their_own_and_ignore_outliers(learner, loss):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(400, 2))
    y = x[:, 0] + 3 * x[:, 1] * rng.exponential(size=400) + 1e6 * (np.arange(400) < 3)
    ours = fit(learner, table_of(x, np.where(y > 1e5, 1e30, y), regression=True), loss=loss).predict(x)[:, -1, 0]
    exact = peers.QuantileRegressor(quantile=loss.level, alpha=0).fit(x, y).predict(x)
    assert np.abs(ours - exact).mean() < 0.06
    assert (y < ours).mean() == pytest.approx(loss.level, abs=0.005)


@BOTH
@pytest.mark.parametrize("n_classes", [None, 2, 3])
def test_on_words_and_columns_no_coefficient_could_do_better(learner, n_classes):
    x, signal = correlated((200, 3))
    texts = planted(noise_texts(200, np.random.default_rng(0), n_words=60), "up up", x[:, 2] > 0)
    y = signal if n_classes is None else in_classes(signal, n_classes)
    table = with_texts(table_of(x[:, :2], y, regression=n_classes is None), note=texts)
    training, model = TrainingTerms.of(Sample.whole(table)), fit(with_k(learner, 0.01), table).at(0)
    scale = y.std() if n_classes is None else 1
    misses = (model.predict_inputs(all_inputs(table)) - table.schema.target.as_outputs(table.y)).T / (200 * scale)
    gradient = training.design.totals(misses[-len(model.coefficients) :])[:, 1:]
    if learner is LASSO:
        assert np.abs(gradient).max() == pytest.approx(0.01, abs=3e-4)
        assert 0 < len(model.terms.vocabulary) < len(training.terms.vocabulary)
    else:
        penalised = model.coefficients[:, 1:] / np.append([1, 1], training.word_scales) / scale
        np.testing.assert_allclose(gradient, -0.01 * penalised, atol=3e-4)


@pytest.mark.parametrize("n_classes", [None, 3])
@pytest.mark.parametrize("most_decomposed", [0, 100])
def test_tables_too_wide_to_invert_or_decompose_get_the_same_models(monkeypatch, n_classes, most_decomposed):
    table = mixed_table(200, n_classes)
    expected = fit(RIDGE, table).predict(table.x)
    monkeypatch.setattr(design, "MOST_DECOMPOSED", most_decomposed)
    monkeypatch.setattr(hessian, "MOST_TERMS_INVERTED", 2)
    monkeypatch.setattr("learners.linear.ridge.MOST_TERMS_INVERTED", 2)
    assert np.abs(fit(RIDGE, table).predict(table.x) - expected).mean() < 1e-3


@BOTH
@pytest.mark.parametrize(("n_classes", "loss"), LOSSES)
def test_whole_weights_fit_as_repeated_rows_do(learner, n_classes, loss):
    table, weights = mixed_table(60, n_classes), np.random.default_rng(0).integers(1, 5, 60)
    table = table if n_classes else replace(table, y=np.exp(table.y))
    rows = np.repeat(np.arange(60), weights)
    repeated = fit(learner, replace(table, x=table.x[rows], y=table.y[rows]), loss=loss).predict(table.x)
    weighted = fit(learner, table.weighted(weights * 1.0), loss=loss).predict(table.x)
    np.testing.assert_allclose(weighted, repeated, 1e-5, 1e-6)
    assert not np.allclose(fit(learner, table, loss=loss).predict(table.x), repeated, atol=0.01)


@BOTH
@pytest.mark.parametrize("name", ["squared", "poisson", "absolute"])
@pytest.mark.parametrize("unit", [1e-60, 1e30])
def test_a_penalty_means_the_same_in_any_unit(learner, name, unit):
    table = mixed_table(60, None)
    tables = (replace(table, y=np.exp(table.y) * each) for each in (1, unit))
    plain, scaled = (fit(learner, each, loss=DistanceLoss(name)).predict(table.x) for each in tables)
    np.testing.assert_allclose(scaled / unit, plain, 1e-5, 1e-6)


@BOTH
@pytest.mark.parametrize(("n_classes", "loss"), LOSSES)
@pytest.mark.filterwarnings("error")
def test_no_penalty_on_separable_copied_or_constant_data_gives_finite_answers(learner, n_classes, loss):
    x = np.tile(np.arange(12.0)[:, None], 2)
    for y in (np.arange(12) * (n_classes or 12) // 12, np.zeros(12, int)):
        table = replace(table_of(x, np.arange(12) % (n_classes or 12), regression=n_classes is None), y=y)
        outputs = fit(with_k(learner, 0), table, loss=loss).predict(x)[:, 0]
        assert np.isfinite(outputs).all()
        assert (loss or default_loss(table)).per_row(outputs, y).mean() < (0.5 if n_classes is None else 1e-9)


@BOTH
def test_the_default_range_starts_near_the_constant_and_can_be_widened_until_it_ends(learner):
    table = mixed_table(100, None)
    path, sample = fit(learner, table), Sample.whole(table)
    assert path.predict(table.x)[:, 0].std() < 0.02 * table.y.std()
    capacity = learner.capacity(path, sample)
    assert capacity[0] == pytest.approx(1, abs=0.1) and capacity[-1] == pytest.approx(10, abs=0.1)
    grid = path.grid
    while wider := learner.wider(grid, "most_complex", sample):
        grid = wider
    assert grid.k[-1] == 1e-10
    assert learner.wider(replace(grid, k=np.array([1, 1e-6])), "most_complex", Sample.whole(mixed_table(100))) is None


def test_flat_models_are_left_out_only_where_the_loss_cannot_tell_and_the_range_is_not_the_users():
    table, ranking = mixed_table(100, 2), LogLossForRanking()
    grid = fit(RIDGE, table, loss=ranking).grid
    assert 0.1 <= grid.k[0] <= 3 and RIDGE.wider(grid, "simplest", Sample.whole(table)) is None
    assert fit(RIDGE, table, loss=LogLoss()).grid.k[0] == 100
    assert fit(with_k(RIDGE, 100, 1), table, loss=ranking).grid.k[0] == 100
