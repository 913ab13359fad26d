"""Every learner under uneven weights, under each loss for amounts, and with several labels."""

from dataclasses import replace

import numpy as np
import pytest

from learners.adapters.fit import capacity, fit_adapted
from learners.core.loss import BrierLoss, CostLoss, DistanceLoss, LabelsLoss
from learners.core.sample import Sample
from learners.core.table import make_table
from learners.core.target import Labels
from learners.neighbours.knn import Knn
from learners.store import load_predictor, save_predictor
from learners.tree.learner import Tree
from tests.fits import fit, labels, learner_named, quick_learners, with_k
from tests.tables import mixed_table, table_of

LEARNERS = quick_learners()
CLASSIFIERS, REGRESSORS = (
    [option for option, learner in LEARNERS.items() if task in learner.tasks]
    for task in ("classification", "regression")
)
HAMMING = LabelsLoss("hamming", CostLoss.zero_one(2))


def adapted(learner, table, loss, counts=None, grid=None):
    sample = Sample.whole(table) if counts is None else Sample(table, counts.astype(np.int32))
    return fit_adapted(learner, sample, loss, grid, np.random.default_rng(0))


def assert_sums_match_and_the_model_is_stored(path, table, loss, folder):
    outputs, everyone = path.predict(table.x), Sample.whole(table)
    sums = path.sum_losses(everyone, loss, np.zeros(table.n_rows, np.intp), 1)[0]
    np.testing.assert_allclose(sums, loss.per_row(outputs, table.y[:, None]).sum(axis=0), rtol=1e-6, atol=1e-9)
    last = np.flatnonzero(path.fitted)[-1]
    save_predictor(path.at(last), folder)
    np.testing.assert_allclose(load_predictor(folder, table.schema).predict(table.x), outputs[:, last], 1e-6, 1e-9)
    return sums[path.fitted] / table.n_rows


@pytest.mark.parametrize("option", CLASSIFIERS)
def test_heavy_rows_outvote_twice_as_many_light_ones(option):
    side, is_heavy = np.arange(120) % 2, np.arange(120) % 3 == 0
    table = replace(table_of(side, side == is_heavy), weights=np.where(is_heavy, 2.6, 0.2))
    learner = replace(LEARNERS[option], iterations=100) if option == "mlp" else LEARNERS[option]
    path = fit(learner, table)
    decided = labels(table, path.predict(np.array([[0.0], [1.0]])))[:, path.fitted].T.tolist()
    assert [False, True] in decided or option == "majority"
    assert [True, False] not in decided


def test_neighbours_with_light_and_heavy_rows_equal_a_full_sort():
    rng = np.random.default_rng(0)
    x, y, queries = rng.normal(size=(600, 2)), rng.normal(size=600), rng.normal(size=(50, 2))
    weights = np.where(x[:, 0] > 0, 1.95, 0.05)
    path = fit(with_k(Knn(), 7), replace(table_of(x, y, regression=True), weights=weights))
    scale = np.sqrt(np.cov(x.T, aweights=weights, ddof=0).diagonal())
    order = np.argsort((((queries[:, None] - x) / scale) ** 2).sum(axis=2), axis=1)
    shares = np.diff(np.minimum(weights[order].cumsum(axis=1), 7), prepend=0) / 7
    np.testing.assert_allclose(path.predict(queries)[:, 0, 0], (shares * y[order]).sum(axis=1))


def test_an_estimator_that_takes_no_weights_gets_copies_of_the_rows():
    estimator = {"_target_": "sklearn.neighbors.KNeighborsRegressor"}
    learner = learner_named("sklearn", estimator=estimator, parameter="n_neighbors", values=[4])
    table = replace(table_of([0, 1, 9], [0, 8, 50], regression=True), weights=np.array([3.0, 1, 1]))
    assert fit(learner, table).predict(np.zeros((1, 1))).item() == pytest.approx(2)


def counts_table(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n_rows, 2))
    return table_of(x, rng.poisson(np.exp(x[:, 0] + 1)), regression=True)


@pytest.mark.parametrize("option", REGRESSORS)
@pytest.mark.parametrize(
    "loss",
    [DistanceLoss("poisson", floor=0.01), DistanceLoss("squared_log", floor=0.0), DistanceLoss("quantile", 0.8)],
    ids=lambda loss: loss.name,
)
def test_each_loss_for_amounts_is_finite_and_a_model_is_no_worse_than_a_constant(option, loss, tmp_path):
    table = counts_table(90)
    errors = assert_sums_match_and_the_model_is_stored(adapted(LEARNERS[option], table, loss), table, loss, tmp_path)
    constant = loss.per_row(adapted(LEARNERS["majority"], table, loss).predict(table.x)[:, 0], table.y).mean()
    assert np.isfinite(errors).all() and errors.min() <= constant + 1e-9


@pytest.mark.parametrize(("option", "k"), [("tree", 6), ("knn", 40), ("polynomial", 3), ("forest", 5)])
def test_a_quantile_has_its_share_of_new_rows_below_it(option, k):
    rng = np.random.default_rng(0)
    x = rng.uniform(size=(6000, 1))
    y = 3 * x[:, 0] + rng.exponential(size=6000)
    path = adapted(
        with_k(LEARNERS[option], k), table_of(x[:1500], y[:1500], regression=True), DistanceLoss("quantile", 0.9)
    )
    assert np.mean(y[1500:] <= path.predict(x[1500:])[:, -1, 0]) == pytest.approx(0.9, abs=0.035)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_tree_sums_the_brier_score_and_its_apparent_error_only_falls(n_classes, tmp_path):
    table, loss = mixed_table(200, n_classes), BrierLoss(n_classes)
    errors = assert_sums_match_and_the_model_is_stored(adapted(Tree(), table, loss), table, loss, tmp_path)
    assert (np.diff(errors) < 0).all()


def labels_table(n_rows=90):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_rows, 3))
    y = np.column_stack([x[:, 0] > 0, (x[:, 1] > 0) & (x[:, 2] + rng.normal(size=n_rows) > 0), np.arange(n_rows) == 0])
    return make_table(x, y, table_of(x, y[:, 0]).schema.columns, Labels(("a", "b", "rare"), ((0, 1),) * 3))


@pytest.mark.parametrize("option", CLASSIFIERS)
def test_several_labels_share_one_k_even_where_a_part_lacks_a_label(option, tmp_path):
    table, learner = labels_table(), LEARNERS[option]
    grid = adapted(learner, table, HAMMING).grid
    path = adapted(learner, table, HAMMING, np.arange(90) > 0, grid)
    assert path.predict(table.x).shape == (90, len(grid), 3)
    errors = assert_sums_match_and_the_model_is_stored(path, table, HAMMING, tmp_path)
    assert errors.min() < 0.2 or option == "majority"


def test_no_labels_tree_has_more_leaves_than_k():
    table = labels_table(400)
    path = adapted(Tree(), table, HAMMING)
    leaves = np.array([[tree.n_leaves for tree in path.at(at).members] for at in range(len(path.grid))])
    assert (leaves.max(axis=1) == path.grid.k).all()
    np.testing.assert_allclose(capacity(Tree(), path, Sample.whole(table)), (3 * leaves - 2).mean(axis=1))
