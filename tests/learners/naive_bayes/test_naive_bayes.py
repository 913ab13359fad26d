import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.core.loss import LogLoss
from learners.core.sample import Sample
from learners.naive_bayes.learner import NaiveBayes
from learners.naive_bayes.tallies import Gaussians
from tests.fits import cross_validated, fit, refitted_without_each_row, with_k
from tests.tables import default_loss, mixed_table, table_from_csv, table_of


@settings(max_examples=30)
@given(st.integers(0, 999), st.sampled_from([4, 12, 30]), st.booleans(), st.booleans())
def test_the_shortcut_equals_refitting_and_reranking_without_each_row(seed, n_rows, under_log_loss, is_weighted):
    rng = np.random.default_rng(seed)
    y = np.append(rng.integers(2, size=n_rows - 1), 2)
    rare_value, outlier = np.arange(n_rows) == 1, rng.normal(size=n_rows) + 1e9 * (np.arange(n_rows) == 2)
    nominal = [rng.integers(3, size=n_rows), (y + rng.integers(2, size=n_rows)) % 3, rare_value]
    x = np.column_stack([*nominal, rng.normal(size=n_rows) + y, rng.integers(2, size=n_rows), rare_value, outlier])
    x[rng.random(x.shape) < 0.15] = np.nan
    table = table_of(x, y, {0: 4, 1: 3, 2: 2}).weighted(rng.lognormal(-0.5, 1, n_rows) if is_weighted else None)
    counts = (rng.integers(0, 3, n_rows) + (np.arange(n_rows) < 2)).astype(np.int32)
    loss, grid = LogLoss() if under_log_loss else default_loss(table), fit(NaiveBayes(), table).grid
    shortcut = np.vstack(list(NaiveBayes().leave_one_out(Sample(table, counts), loss, grid)))
    np.testing.assert_allclose(shortcut, refitted_without_each_row(NaiveBayes(), table, grid, counts, loss), atol=1e-8)


def test_whole_weights_fit_as_repeated_rows_do():
    table, weights = mixed_table(60), np.random.default_rng(0).integers(1, 5, 60)
    repeated = fit(NaiveBayes(), table, counts=weights).predict(table.x)
    np.testing.assert_allclose(fit(NaiveBayes(), table.weighted(weights * 1.0)).predict(table.x), repeated)
    assert not np.allclose(fit(NaiveBayes(), table).predict(table.x), repeated, atol=0.01)


def test_a_class_that_weighs_less_than_one_row_keeps_its_own_mean():
    table = table_of([0, 1, 2, 3, 50, 51], [0, 0, 0, 0, 1, 1]).weighted(np.array([1.4, 1.4, 1.5, 1.5, 0.1, 0.1]))
    tallies = fit(NaiveBayes(), table).largest.tallies
    means = Gaussians.of(tallies.moments).mean[0] * tallies.encoding.scale + tallies.encoding.centre
    assert means[table.y[-1]] == pytest.approx(50.5)


@pytest.mark.parametrize("name", ["house-votes", "soybean"])
def test_posteriors_are_those_of_e1071(shared_data, name):
    expected = json.loads((shared_data / "reference" / "loo_naive_bayes.json").read_text())["datasets"][name]
    table = table_from_csv(shared_data / "clean" / f"{name}.csv")
    path = fit(NaiveBayes(), table)
    assert (path.predict(table.x)[:, -1].argmax(axis=1) != table.y).sum() == expected["apparent_errors"]
    left_out = np.vstack(list(NaiveBayes().leave_one_out(Sample.whole(table), default_loss(table), path.grid)))[:, -1]
    assert np.flatnonzero(left_out.argmax(axis=1) != table.y).tolist() == expected["loo_wrong_rows_0based"]
    np.testing.assert_allclose(
        left_out[np.arange(table.n_rows), table.y], expected["loo_posterior_of_true_class"], 1e-9
    )


def test_ranking_2000_noise_columns_finds_no_signal_out_of_sample():
    tables = [table_of(np.random.default_rng(seed).normal(size=(50, 2000)), np.arange(50) % 2) for seed in range(4)]
    errors = np.mean([cross_validated(NaiveBayes(), table)[1] for table in tables], axis=0)
    assert errors.min() > 0.38 and errors.max() < 0.62
    apparent = fit(with_k(NaiveBayes(), 30), tables[0]).predict(tables[0].x)[:, 0].argmax(axis=1) != tables[0].y
    assert apparent.mean() < 0.1


def test_a_useful_column_outranks_noise_with_many_levels():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    table = table_of(np.column_stack([rng.integers(150, size=200), y + rng.normal(size=200)]), y, {0: 150})
    assert fit(NaiveBayes(), table).at(0).importances(table.schema).tolist() == [0, 1]


def test_more_columns_than_the_table_has_cannot_be_fitted():
    table, learner = table_of(np.eye(6)[:, :2], np.arange(6) % 2), with_k(NaiveBayes(), 0, 2, 3)
    path = fit(learner, table)
    assert path.fitted.tolist() == [True, True, False]
    left_out = next(learner.leave_one_out(Sample.whole(table), default_loss(table), path.grid))
    assert np.isnan(left_out).all(axis=(0, 2)).tolist() == [False, False, True]


def test_noise_of_many_levels_is_left_out_even_of_all_the_columns_so_there_is_no_shortcut():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    table = table_of(np.column_stack([rng.integers(60, size=200), y + rng.normal(size=200)]), y, {0: 60})
    path = fit(NaiveBayes(), table)
    np.testing.assert_array_equal(path.at(0).predict(table.x), path.at(1).predict(table.x))
    assert not NaiveBayes().has_shortcut(Sample.whole(table))
