from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from runner.compare.statistics import holm
from tests.runner.compare.made_up import FLAT, json_of, on_rows, on_tables, run_of, said_of

THREE = {"tree": [0.1, 0.2, 0.3], "knn": [0.2, 0.2, 0.1], "lda": [0.3, 0.3, 0.2]}


def across(*runs):
    return json_of(*runs)["across_tables"]


def test_mean_ranks_share_tied_places_and_the_best_is_recommended():
    assert across(*on_tables(THREE))["mean_ranks"] == pytest.approx({"knn": 1.5, "tree": 5.5 / 3, "lda": 8 / 3})
    said = said_of(*on_tables(THREE))
    assert "to tell any of 3 learners apart takes at least 7" in said  # 3 * 2 / 2**7 < 0.05 < 3 * 2 / 2**6
    assert "Recommendation: On tables like these, start with knn" in said


def test_of_equal_mean_ranks_the_lesser_errors_come_first():
    said = said_of(*on_tables({"knn": [0.1, 0.1, 0.4, 0.4], "tree": [0.11, 0.11, 0.2, 0.2]}))
    assert "start with tree. It shares the best mean rank" in said


@pytest.mark.parametrize("errors", [{"tree": [0.1, 0.2], "knn": [0.2, 0.1]}, {"tree": [0.1, 0.2, 0.3]}])
def test_it_takes_three_tables_and_two_learners(errors):
    assert across(*on_tables(errors)) is None


@pytest.mark.parametrize("seed", range(3))
def test_ranks_tests_and_bars_agree_with_scipy(seed):
    means = {"a": 0.2, "b": 0.21, "c": 0.23, "d": 0.25, "e": 0.4}
    errors = {name: np.random.default_rng([seed, ord(name)]).normal(mean, 0.02, 14) for name, mean in means.items()}
    found = across(*on_tables(errors))
    mean_ranks = dict(zip(errors, stats.rankdata(list(errors.values()), axis=0).mean(axis=1), strict=True))
    assert found["mean_ranks"] == pytest.approx(mean_ranks)
    order = list(found["mean_ranks"])
    p = [stats.wilcoxon(errors[one], errors[other]).pvalue for one, other in combinations(order, 2)]
    assert [test["p"] for test in found["tests"]] == pytest.approx(p)
    assert [test["p_adjusted"] for test in found["tests"]] == pytest.approx(holm(p))

    apart = {(test["better"], test["worse"]) for test in found["tests"] if test["p_adjusted"] < 0.05}
    stretches = [order[start : end + 1] for start, end in combinations(range(len(order)), 2)]
    alike = [stretch for stretch in stretches if apart.isdisjoint(combinations(stretch, 2))]
    longest = [stretch for stretch in alike if not any(set(stretch) < set(other) for other in alike)]
    assert apart and longest and found["not_told_apart"] == longest


def test_what_did_not_run_everywhere_is_left_out_and_named():
    errors = {name: [*each, 0.1, 0.2] for name, each in THREE.items()}
    assert "on some of these tables: svm." in said_of(*on_tables(errors | {"svm": [0.1, 0.1, 0.1, None, None]}))
    assert "no real error there: t4.csv." in said_of(*on_tables(errors | {"svm": [0.1, 0.1, 0.1, 0.1, None]}))


@given(st.lists(st.lists(st.booleans(), min_size=5, max_size=5), min_size=2, max_size=3))
def test_ranks_are_given_wherever_two_learners_share_three_tables(has_run):
    errors = {f"m{at}": [0.1 * (1 + at) if ran else None for ran in row] for at, row in enumerate(has_run)}
    is_possible = any(np.logical_and(*pair).sum() >= 3 for pair in combinations(has_run, 2))
    found = across(*on_tables(errors), run_of("other"))
    assert bool(found) == is_possible
    if found:
        assert list(found["mean_ranks"].values()) == list(range(1, len(found["errors"]) + 1))


def test_parts_and_versions_of_one_table_are_not_further_tables():
    parts = [run for name in ("tree", "knn") for run in on_rows({100: 0.3, 200: 0.2, 400: 0.1}, name)]
    assert across(*parts) is None
    data = {"source": "/data/patients.csv"}
    assert across(*(run_of(name, rows=edit, data=data) for name in ("tree", "knn") for edit in "abc")) is None


def test_each_loss_is_ranked_apart():
    found = across(*on_tables(THREE), *on_tables({"tree": [0.1] * 3, "knn": [0.2] * 3}, loss="auc"))
    (by_auc,) = found["other_losses"]
    assert (len(found["mean_ranks"]), by_auc["mean_ranks"]) == (3, {"tree": 1, "knn": 2})


def test_the_units_of_one_table_do_not_sway_the_tests():
    def p_with(unit):
        amounts = {"loss": "squared", "rows": "prices", "baseline": unit, "data": {"task": "regression"}}
        runs = [run_of(name, FLAT * unit * factor, **amounts) for name, factor in [("tree", 1.01), ("knn", 1)]]
        return across(*runs, *on_tables({"tree": [0.1] * 5, "knn": [0.2, 0.21, 0.22, 0.23, 0.24]}))["tests"][0]["p"]

    assert p_with(1e9) == p_with(1e-3) == pytest.approx(4 / 64)


def test_a_learner_is_the_same_under_another_estimator():
    others = [run_of(name, splits="holdout", rows="large") for name in THREE]
    assert len(across(*on_tables(THREE), *others)["tables"]) == 4
