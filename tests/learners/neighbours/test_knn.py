import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.core.contract import Family
from learners.core.loss import DistanceLoss
from learners.core.sample import Sample
from learners.neighbours.knn import Knn
from runner.study.design.workload import notice_of_long_work
from tests.fits import cross_validated, fit, labels, refitted_without_each_row, with_k
from tests.studies import design_of
from tests.tables import table_from_csv, table_of


def plain_votes(table, counts, queries, k):
    """(queries, copies of the training rows): the share of a vote that each has."""
    x = np.repeat(table.x, counts, axis=0)
    distances = np.zeros((len(queries), len(x)))
    for column, cells, asked in zip(table.schema.columns, x.T, queries.T, strict=True):
        if column.is_nominal:
            asked = np.where(np.isin(asked, cells), asked, -1)
            distances += 2 * (asked[:, None] != np.nan_to_num(cells, nan=-1)) * (len(np.unique(cells)) > 1)
        elif len(np.unique(cells[~np.isnan(cells)])) > 1:
            asked, filled = (np.nan_to_num(values, nan=np.nanmean(cells)) for values in (asked, cells))
            distances += ((asked[:, None] - filled) / np.nanstd(cells)) ** 2
    last = np.sort(distances)[:, k - 1, None]
    tied = np.isclose(distances, last, rtol=1e-9, atol=1e-25)
    inside = (distances < last) & ~tied
    return (inside + tied * (k - inside.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)) / k


@given(st.integers(0, 999), st.sampled_from([9, 70, 600]), st.integers(1, 7), st.booleans(), st.booleans())
def test_the_search_agrees_with_measuring_every_distance(seed, n_rows, n_columns, with_ties, regression):
    rng = np.random.default_rng(seed)
    x = rng.integers(4, size=(n_rows, n_columns)) * 1.0 if with_ties else rng.standard_cauchy((n_rows, n_columns))
    levels = {column: 4 for column in range(n_columns) if rng.random() < 0.3}
    x[:, list(levels)] = rng.integers(4, size=(n_rows, len(levels)))
    x[rng.random(x.shape) < 0.05] = np.nan
    table = table_of(x, rng.normal(size=n_rows) if regression else rng.integers(3, size=n_rows), levels, regression)
    counts = rng.integers(0, 3, n_rows) + (np.arange(n_rows) < 2)
    path, y = fit(with_k(Knn(), 1, 2, 7, 40, 150), table, counts), np.repeat(table.y, counts)
    targets = y[:, None] if regression else np.eye(table.schema.n_outputs)[y]
    outputs = path.predict(x[:50])
    for position in np.flatnonzero(path.fitted):
        expected = plain_votes(table, counts, x[:50], int(path.grid.k[position])) @ targets
        np.testing.assert_allclose(outputs[:, position], expected, atol=1e-8)


def test_neighbours_that_single_precision_cannot_tell_apart_are_ordered():
    x = np.append(1 + 1e-9 * np.random.default_rng(0).permutation(300), np.zeros(300))
    table = table_of(x, np.arange(600.0), regression=True)
    np.testing.assert_array_equal(fit(with_k(Knn(), 1), table).predict(table.x[:300]).ravel(), np.arange(300))


def test_absolute_loss_takes_the_median_of_the_neighbours():
    table = table_of([0, 1, 2, 3, 50], [1, 100, 2, 7, 0], regression=True)
    path = fit(with_k(Knn(), 3, 4), table, loss=DistanceLoss("absolute"))
    assert path.predict(np.array([[0.1]])).ravel().tolist() == [4.5, 2]


def test_a_tied_vote_goes_to_the_class_with_the_nearer_neighbour():
    for names in ["a", "b"], ["b", "a"]:
        table = table_of([0, 1], names)
        assert labels(table, fit(with_k(Knn(), 2), table).predict(np.array([[0.4], [0.6]]))).ravel().tolist() == names


def test_rows_tied_at_the_last_distance_share_its_vote():
    table = table_of([-1, 1, 1, 1], ["a", "b", "b", "a"])
    table_shares = fit(with_k(Knn(), 1), table).predict(np.array([[0.9]]))[0, 0]
    assert dict(zip(table.schema.target.labels, table_shares, strict=True)) == pytest.approx({"a": 1 / 3, "b": 2 / 3})


def test_17_to_19_neighbours_cannot_be_fitted_in_five_folds_of_20_rows():
    k, errors = cross_validated(with_k(Knn(), *range(1, 20)), table_of(np.arange(20), np.arange(20) % 2))
    assert k[np.isnan(errors)].tolist() == [19, 18, 17]


def test_the_default_range_widens_towards_more_neighbours_only():
    sample = Sample.whole(table_of(np.arange(300), np.arange(300) % 2))
    grid = fit(Knn(), sample.table).grid
    assert grid.k.tolist() == list(range(50, 0, -1))
    assert Knn().wider(grid, "simplest", sample).k[0] == 150
    assert Knn().wider(grid, "most_complex", sample) is None


@pytest.mark.parametrize("name", ["sonar", "vehicle"])
def test_leave_one_out_errors_are_those_of_the_reference(shared_data, name):
    datasets = json.loads((shared_data / "reference" / "loo_knn.json").read_text())["datasets"]
    expected = {line["k"]: line["errors_tie_to_nearest"] for line in datasets[name]["scaled_without_the_held_out_row"]}
    table, learner = table_from_csv(shared_data / "clean" / f"{name}.csv"), with_k(Knn(), *expected)
    grid = fit(learner, table).grid
    wrong = refitted_without_each_row(learner, table, grid).argmax(axis=-1) != table.y[:, None]
    assert dict(zip(grid.k, wrong.sum(axis=0), strict=True)) == expected


@pytest.mark.parametrize(("rows", "k", "is_long"), [(300_000, None, True), (200, (1e9,), False)])
def test_the_notice_of_long_work_goes_by_the_rows_that_are_searched(rows, k, is_long):
    sample = Sample.whole(table_of(np.zeros((rows, 10)), np.arange(rows) % 2))
    assert bool(notice_of_long_work(design_of(Knn(family=Family(values=k))).plan(sample.table), 2)) == is_long
