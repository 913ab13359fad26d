from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from learners.core.contract import Family
from learners.core.loss import CostLoss, DistanceLoss, LogLoss
from learners.core.sample import Sample
from learners.ensembles.learner import AdaBoost, Bagging, ExtraTrees, Forest
from learners.tree.growing.grow import grow
from learners.tree.growing.state import Rules
from learners.tree.learner import C45, ID3, Tree
from learners.tree.structure import LEAF, leaves_of
from learners.tree.training import Training
from tests.fits import fit
from tests.tables import table_of

FOR_ANY_TARGET = [Tree(family=Family(name)) for name in ("pruned", "leaves", "searched", "depth", "min_leaf")]
FOR_ANY_TARGET += [Tree(criterion="gini", min_leaf=3)]
FOR_CLASSES = [ID3(), C45(), AdaBoost(members=6)]
RANDOM = [Tree(family=Family("reduced_error")), Bagging(members=5), Forest(members=5), ExtraTrees(members=5)]


def with_stores(rng, n_classes, n_rows=120):
    """A number, a few values, a few levels and many levels, all of which matter."""
    x = np.column_stack([rng.normal(size=n_rows), *(rng.integers(span, size=n_rows) for span in (3, 4, 20))])
    y = x[:, :3].sum(axis=1) + 3 * rng.normal(size=20)[x[:, 3].astype(int)] + rng.normal(size=n_rows)
    x[:, 1:][rng.random((n_rows, 3)) < 0.05] = np.nan
    if n_classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, n_classes) / n_classes))
    return table_of(x, y, {2: 4, 3: 20}, regression=not n_classes)


def repeated(table, weights):
    rows = np.repeat(np.arange(table.n_rows), weights)
    return replace(table, x=table.x[rows], y=table.y[rows])


def assert_same(one, other, x):
    np.testing.assert_array_equal(one.grid.k, other.grid.k)
    np.testing.assert_allclose(one.predict(x), other.predict(x), atol=1e-8)


@settings(max_examples=80)
@given(st.integers(0, 10**6), st.sampled_from([None, 2, 4]), st.sampled_from([4, 60]), st.data())
def test_whole_weights_fit_as_repeated_rows_do(seed, n_classes, heaviest, data):
    rng = np.random.default_rng(seed)
    table, weights = with_stores(rng, n_classes), rng.integers(1, heaviest, 120)
    learner = data.draw(st.sampled_from(FOR_ANY_TARGET + (FOR_CLASSES if n_classes else [])))
    amounts = [DistanceLoss("squared"), DistanceLoss("absolute")]
    loss = data.draw(st.sampled_from([CostLoss.zero_one(n_classes), LogLoss()] if n_classes else amounts))
    weighted = fit(learner, table.weighted(weights.astype(float)), loss=loss)
    assert_same(weighted, fit(learner, repeated(table, weights), loss=loss), table.x)


@pytest.mark.parametrize("learner", RANDOM)
def test_where_rows_are_drawn_a_whole_weight_is_a_count(learner):
    rng = np.random.default_rng(0)
    table, weights = with_stores(rng, 3), rng.integers(1, 5, 120)
    assert_same(fit(learner, table.weighted(weights.astype(float))), fit(learner, table, weights), table.x)


@pytest.mark.parametrize("learner", FOR_ANY_TARGET + FOR_CLASSES + RANDOM)
def test_small_weights_are_proportions(learner):
    table = with_stores(np.random.default_rng(0), 3)
    assert_same(fit(learner, table.weighted(np.full(120, 2.0**-20))), fit(learner, table), table.x)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_fractional_weights_agree_with_scikit_learn(criterion, n_classes):
    rng = np.random.default_rng(n_classes)
    x = rng.normal(size=(2000, 4)).astype(np.float32).astype(float)
    x[:, 1], weights = x[:, 1].round(), rng.lognormal(size=2000)
    y, regression = x[:, 0] + x[:, 1] * x[:, 2] + 2 * rng.normal(size=2000), criterion == "squared_error"
    y = y if regression else np.digitize(y, np.linspace(-3, 3, n_classes + 1)[1:-1])
    rival = DecisionTreeRegressor if regression else DecisionTreeClassifier
    theirs = rival(criterion=criterion, max_depth=3).fit(x, y, weights).apply(x)
    grown = grow(table_of(x, y, regression=regression), weights, Rules(criterion == "entropy", max_depth=3))
    ours = leaves_of(grown.branches, x)
    assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs)) > 5


@given(st.integers(0, 10**6), st.sampled_from([None, 2, 4]), st.booleans())
def test_weights_of_very_different_sizes_leave_no_leaf_empty_or_mixed(seed, n_classes, entropy):
    rng = np.random.default_rng(seed)
    table, weights = with_stores(rng, n_classes), 10 ** rng.uniform(-4, 4, 120)
    grown = grow(table, weights, Rules(entropy and bool(n_classes)))
    leaves = leaves_of(grown.branches, table.x)
    assert set(leaves) == set(np.flatnonzero(grown.branches.column == LEAF))
    assert len(set(zip(leaves, table.y, strict=True))) == len(set(leaves))


def is_used(table, column):
    training = Training.of(Sample.whole(table))
    return column in training.columns.searched or any(order.column == column for order in training.orders)


@pytest.mark.parametrize("other", ["numbers", "a flag", "many levels"])
def test_heavy_rows_are_no_evidence_about_levels(other):
    n_used = 0
    for rng in map(np.random.default_rng, range(20)):
        first = {"numbers": rng.normal(size=300), "a flag": rng.integers(2, size=300)}.get(other, np.arange(300) % 70)
        levels = {0: 70, 1: 40} if other == "many levels" else {1: 40}
        table = table_of(np.column_stack([first, rng.integers(40, size=300)]), rng.integers(2, size=300), levels)
        n_used += is_used(table.weighted(rng.choice([1.0, 30, 1000], 300)), 1)
    assert n_used <= 2


def test_levels_are_ordered_by_the_rows_that_weigh():
    rng, store = np.random.default_rng(0), np.arange(1200) % 30
    is_heavy, effect = np.arange(1200) < 300, rng.normal(size=30)[store]
    table = table_of(
        np.column_stack([rng.normal(size=1200), store]), np.where(is_heavy, effect, -effect), {1: 30}, True
    )
    path = fit(Tree(), table.weighted(np.where(is_heavy, 1, 1e-3)))
    assert np.corrcoef(path.predict(table.x)[:, 5, 0], effect)[0, 1] > 0.9


@pytest.mark.parametrize("n_columns", [1, 2])
def test_a_table_of_frequencies_fits_as_its_cases_do(n_columns):
    cells = np.indices((2, 20, n_columns)).reshape(3, -1).T
    table, weights = table_of(cells[:, 1 : 1 + n_columns], cells[:, 0], {0: 20}), np.where(cells.sum(1) % 2, 9, 2)
    weighted = fit(Tree(), table.weighted(weights.astype(float)))
    assert weighted.grid.k[-1] > 1
    assert_same(weighted, fit(Tree(), repeated(table, weights)), table.x)
