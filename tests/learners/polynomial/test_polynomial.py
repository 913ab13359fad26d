import numpy as np
import pytest

from learners.polynomial.learner import Polynomial
from runner.study.design.assessments import NoAssessment
from runner.study.search.selection import OneSE
from tests.fits import cross_validated, fit, with_k
from tests.studies import study
from tests.tables import table_of


def line(seed, noise=1.0, rows=20):
    x = np.linspace(0, 10, rows)
    return table_of(x, 2 * x + 1 + noise * np.random.default_rng(seed).normal(size=rows), regression=True)


def test_noisy_points_on_a_line_pick_degree_1():
    curves = np.array([cross_validated(Polynomial(), line(seed))[1] for seed in range(20)])
    assert np.bincount(curves.argmin(axis=1)).argmax() == curves.mean(axis=0).argmin() == 1


def test_with_the_one_se_rule_100_noisy_points_on_a_line_pick_degree_1():
    design = {"selection": OneSE(), "assessment": NoAssessment()}
    assert {study(line(seed, rows=100), Polynomial(), **design)["chosen"]["k"] for seed in range(10)} == {1}


def test_exact_points_on_a_line_leave_higher_degrees_nothing_to_gain():
    assert cross_validated(Polynomial(), line(0, noise=0))[1].argmin() == 1


def test_degree_19_passes_through_20_points_and_degree_20_cannot_be_fitted():
    table = line(0)
    path = fit(with_k(Polynomial(), 19, 20), table)
    assert path.fitted.tolist() == [True, False]
    np.testing.assert_allclose(path.at(0).predict(table.x).ravel(), table.y, atol=1e-8)


@pytest.mark.parametrize(("origin", "unit"), [(0, 1), (1.7e9, 1), (0, 1e-200), (0, 1e200)])
def test_high_degrees_are_accurate_at_any_origin_and_scale(origin, unit):
    x, y = np.arange(100.0), np.random.default_rng(0).normal(size=100)
    table = table_of(origin + unit * x, y, regression=True)
    expected = np.polynomial.Legendre.fit(x, y, 25)(x)
    np.testing.assert_allclose(fit(with_k(Polynomial(), 25), table).predict(table.x).ravel(), expected, atol=1e-8)


def test_products_of_columns_are_included_while_they_are_few_enough():
    x = np.random.default_rng(0).normal(size=(60, 3))
    table = table_of(x, x[:, 0] * x[:, 1] + x[:, 2] ** 2, regression=True)
    crossed, additive = (cross_validated(with_k(Polynomial(max_products=most), 2), table)[1] for most in (3, 2))
    assert crossed < 1e-20 and additive > 0.1


def test_degree_2_separates_a_disc_from_its_surroundings():
    x = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    errors = cross_validated(with_k(Polynomial(), 1, 2), table_of(x, (x**2).sum(axis=1) < 0.6))[1]
    assert errors[0] > 0.35 and errors[1] < 0.08


def test_a_trend_runs_on_for_a_while_and_then_stops():
    predicted = fit(with_k(Polynomial(), 1), line(0, noise=0)).at(0).predict(np.array([[15.0], [20], [1e9], [-1e9]]))
    np.testing.assert_allclose(predicted.ravel(), [31, 41, 41, -19])


def test_no_degree_leaves_the_reach_of_the_training_targets():
    table = line(0)
    outputs = fit(Polynomial(), table).predict(np.linspace(-30, 40, 50)[:, None])
    assert table.y.min() - np.ptp(table.y) <= outputs.min() and outputs.max() <= table.y.max() + np.ptp(table.y)


@pytest.mark.parametrize("mistyped", [[1, 1, 1, 10], [1, 10, 1.5, 1], [1, 1, 0, 1]])
def test_a_mistyped_cell_gives_way_to_the_columns_that_go_with_it(mistyped):
    rng = np.random.default_rng(0)
    size = rng.uniform(4, 9, 400)
    x = size[:, None] + 0.03 * rng.normal(size=(400, 4))
    table = table_of(x, size**3 + 10 * rng.normal(size=400), regression=True)
    predicted = fit(with_k(Polynomial(), 3), table).at(0).predict(5.0 * np.array([mistyped]))
    assert predicted.item() == pytest.approx(125, rel=0.1)
