import math

import numpy as np
import pytest

from runner.study.search.curve import Curve
from runner.study.search.selection import Minimum, OneSE, StructuralRisk, Tolerance
from tests.studies import noise_table, study
from tests.tables import table_of


def curve_of(errors, se=0.02, k=(25, 15, 9, 5, 1), scale=0.5):
    errors = np.array(errors, float)
    return Curve(np.array(k), errors * 0, errors, np.atleast_2d(errors)[0] * 0 + se, scale)


@pytest.mark.parametrize(
    ("rule", "neighbours"),
    [
        (Minimum(), 5),
        (OneSE(), 15),
        (OneSE(factor=0.25), 5),
        (Tolerance(), 15),
        (Tolerance(relative=0.04), 5),
        (Tolerance(relative=0, absolute=0.1), 25),
    ],
)
def test_rules_lean_towards_more_neighbours(rule, neighbours):
    curve = curve_of([0.30, 0.21, 0.215, 0.20, 0.22])
    assert curve.k[rule.choose(curve)] == neighbours


def test_one_se_goes_by_the_standard_error_of_the_least():
    assert OneSE().choose(curve_of([0.3, 0.25, 0.2], se=np.array([0.2, 0.2, 0.01]))) == 2


@pytest.mark.parametrize("errors", [[0.5, 0.1 + 0.2, 0.3], [0.5, 1e-28, 0, 1e20]])
def test_errors_that_differ_by_rounding_tie_and_the_simpler_wins(errors):
    assert Minimum().choose(curve_of(errors)) == 1


def test_small_units_do_not_make_errors_tie():
    assert Minimum().choose(curve_of([5e-20, 2e-20, 1e-20], scale=5e-20)) == 2


@pytest.mark.parametrize("rule", [Minimum(), OneSE(), Tolerance()])
def test_an_unfitted_k_is_never_chosen(rule):
    assert rule.choose(curve_of([np.nan, 0.3, 0.4, np.nan])) == 1


def test_a_rule_chooses_once_for_each_redrawn_curve():
    assert OneSE().choose(curve_of([[0.3, 0.2, 0.19], [0.1, 0.2, 0.3], [0.3, 0.2, 0.1]])).tolist() == [1, 0, 2]


def test_the_bounds_are_the_documented_ones():
    apparent, capacity = np.array([0.2, 0.0]), np.array([10.0, 200.0])
    added = math.sqrt((10 * (math.log(40) + 1) + math.log(80)) / 200)
    assert StructuralRisk().bound(apparent, capacity, 200, 1)[0] == pytest.approx(0.2 + added)
    kept = 1 - math.sqrt(0.05 - 0.05 * math.log(0.05) + math.log(200) / 400)
    assert StructuralRisk().bound(apparent, capacity, 200, np.inf) == pytest.approx([0.2 / kept, np.inf])


@pytest.mark.parametrize("regression", [False, True])
def test_srm_finds_a_small_true_tree(regression):
    rng = np.random.default_rng(0)
    x = rng.random((400, 3))
    y = (x[:, 0] > 0.3) & (x[:, 1] > 0.3)
    y = y + 0.1 * rng.normal(size=400) if regression else y ^ (rng.random(400) < 0.05)
    findings = study(table_of(x, y, regression=regression), selection=StructuralRisk())
    assert (findings["chosen"]["k"], findings["stability"]) == (3, None)


def test_srm_keeps_one_leaf_on_noise():
    assert study(noise_table(200), selection=StructuralRisk())["chosen"]["k"] == 1


def test_stability_is_high_for_a_clear_choice_and_low_on_noise():
    x = np.arange(100) % 2
    assert study(table_of(x, x))["stability"] == {"same": 1, "in_flat_region": 1, "low": 2, "high": 2}
    unstable = [study(noise_table(seed=seed))["stability"] for seed in range(3)]
    assert np.mean([stability["same"] for stability in unstable]) < 0.8
    assert any(stability["low"] < stability["high"] for stability in unstable)
