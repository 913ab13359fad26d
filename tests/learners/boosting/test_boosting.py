"""Our own copy of the trees must answer as LightGBM does, and outlive it."""

import subprocess
import sys
from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.boosting.learner import GradientBoosting
from learners.boosting.library import read_trees
from learners.boosting.walk import add_scores
from learners.core.errors import BestkError
from learners.store import load_predictor, save_predictor
from tests.fits import cross_validated, fit, with_k
from tests.tables import mixed_table, table_of


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([1, 3]), st.sampled_from([3, 40, 100]), st.sampled_from([1, 200]))
def test_the_trees_score_rows_as_the_library_does(seed, n_scores, n_levels, min_leaf):
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.normal(size=(600, 3)), rng.integers(n_levels, size=600)])
    y = (x[:, 0] > 0) + (rng.random(n_levels)[x[:, 3].astype(int)] > 0.5) * (x[:, 1] + x[:, 2] > 0.3) * 1.0
    x[rng.random(600) < 0.2, 1] = np.nan
    x[300:][rng.random(300) < 0.2, 2] = np.nan  # in new rows only
    chosen = {"objective": "multiclass" if n_scores > 1 else "l2", "num_class": n_scores, "min_data_in_leaf": min_leaf}
    chosen |= {"verbosity": -1, "num_threads": 1, "min_data_per_group": 1, "cat_smooth": 1, "feature_pre_filter": False}
    booster = lightgbm.train(chosen, lightgbm.Dataset(x[:300], y[:300], categorical_feature=[3]), 5)
    trees, scores = read_trees(booster.model_to_string()).first(3 * n_scores), np.zeros((600, n_scores))
    trees.check(4)
    add_scores(trees, slice(None), x, scores)
    np.testing.assert_allclose(scores, booster.predict(x, num_iteration=3, raw_score=True).reshape(600, -1), atol=1e-12)


@pytest.mark.parametrize("classes", [2, 3, None])
def test_a_stage_equals_a_fit_of_that_many_rounds(classes):
    table = mixed_table(classes=classes)
    staged, short = fit(with_k(GradientBoosting(), 3, 8), table), fit(with_k(GradientBoosting(), 3), table)
    np.testing.assert_array_equal(staged.predict(table.x)[:, 0], short.predict(table.x)[:, 0])
    np.testing.assert_array_equal(staged.at(0).trees.values, short.at(0).trees.values)


def test_a_tiny_table_is_split():
    assert cross_validated(with_k(GradientBoosting(), 20), table_of(np.arange(20) // 10, np.arange(20) < 10))[1] == 0


def test_amounts_that_single_precision_cannot_tell_apart_are_learnt():
    x = np.arange(200) % 2
    path = fit(with_k(GradientBoosting(learning_rate=0.5), 30), table_of(1e-50 * x, 1e12 + x, regression=True))
    np.testing.assert_allclose(path.predict(np.array([[0], [1e-50]]))[:, 0, 0] - 1e12, [0, 1], atol=0.01)


def test_automatic_rounds_stop_early_on_noise_and_go_on_where_there_is_more_to_learn():
    rng = np.random.default_rng(0)
    x, learner = rng.normal(size=(1000, 3)), GradientBoosting(rounds="auto")
    noise, smooth = (table_of(x, y, regression=True) for y in (rng.normal(size=1000), np.sin(3 * x).sum(axis=1)))
    assert fit(learner, noise).grid.k[-1] <= 50 and fit(learner, smooth).grid.k[-1] >= 100


@pytest.mark.parametrize("sees_both_classes", [True, False])
def test_automatic_rounds_stop_where_no_answer_can_change(sees_both_classes):
    x = np.random.default_rng(0).normal(size=(300, 2))
    y, learner = x.sum(axis=1) > 0, GradientBoosting(rounds="auto", penalty=0.1, min_leaf=3, random_thresholds=True)
    assert fit(learner, table_of(x + y[:, None], y), y | sees_both_classes).grid.k[-1] <= 200


def test_automatic_rounds_learn_from_the_latest_rows_too(monkeypatch):
    monkeypatch.setattr("learners.boosting.learner.MOST_WATCHED", 40)
    x = np.arange(400.0)
    path = fit(GradientBoosting(rounds="auto"), table_of(x, x, regression=True, time=x))
    assert path.predict(np.array([[399.0]]))[0, -1, 0] > 370


def test_among_far_more_columns_than_rows_the_telling_ones_are_kept():
    x = np.random.default_rng(0).normal(size=(100, 2000))
    model = fit(with_k(GradientBoosting(), 5), table_of(x, x[:, 1500] > 0)).at(0)
    assert len(model.encoding.numeric) == 300
    assert model.importances(table_of(x, x[:, 0] > 0).schema).argmax() == 1500


def test_the_default_number_of_trees_stops_growing_with_the_classes():
    tables = {n: table_of(np.arange(2 * n), np.arange(2 * n) % n) for n in (50, 100, 200)}
    assert [fit(GradientBoosting(rounds=4), table).grid.k[-1] * n for n, table in tables.items()] == [200] * 3


@pytest.mark.parametrize(("field", "value"), [("children", 0), ("children", 10**6), ("column", 99), ("level_set", 99)])
def test_a_forged_tree_reaches_no_kernel(field, value, tmp_path):
    table = mixed_table()
    model = fit(with_k(GradientBoosting(), 2), table).at(0)
    forged = replace(model.trees, **{field: np.full_like(getattr(model.trees, field), value)})
    save_predictor(replace(model, trees=forged), tmp_path)
    with pytest.raises(BestkError, match="is damaged"):
        load_predictor(tmp_path, table.schema)


def test_without_the_library_a_fit_says_how_to_cure_that_and_a_saved_model_predicts(tmp_path, monkeypatch):
    table = mixed_table()
    model = fit(with_k(GradientBoosting(), 2), table).at(0)
    save_predictor(model, tmp_path)
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    np.testing.assert_array_equal(load_predictor(tmp_path, table.schema).predict(table.x), model.predict(table.x))
    with pytest.raises(BestkError, match="brew install libomp"):
        fit(GradientBoosting(), table)


@pytest.mark.slow
def test_the_library_is_imported_only_to_fit():
    code = "import sys, learners.boosting.learner; sys.exit('lightgbm' in sys.modules or 'numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
