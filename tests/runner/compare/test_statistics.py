import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from runner.compare.statistics import (
    Variance,
    corrected_variance,
    holm,
    mcnemar,
    pooled_variance,
    ranks,
    t_statistic,
    t_test,
    wilcoxon,
)
from tests.runner.compare.made_up import DIFFERENCES


def test_the_worked_corrected_t():
    assert t_statistic(DIFFERENCES.mean(), corrected_variance(DIFFERENCES, 1 / 9)) == pytest.approx(3.7697, abs=5e-5)
    assert t_statistic(DIFFERENCES.mean(), corrected_variance(DIFFERENCES, 0)) == pytest.approx(5.4772, abs=5e-5)


def test_without_the_correction_it_is_the_usual_t_test():
    p = t_test(DIFFERENCES.mean(), corrected_variance(DIFFERENCES, 0))
    assert p == pytest.approx(stats.ttest_1samp(DIFFERENCES, 0).pvalue)


def test_differences_without_scatter_prove_only_their_sign():
    assert t_test(0, Variance(0, 9)) == 1
    assert t_test(0.1, corrected_variance(np.array([0.3 - 0.2, 0.1]), 1)) == 0.5
    assert t_test(0.1, corrected_variance(np.full(10, 0.1), 1 / 9)) < 0.01


@pytest.mark.parametrize(("first", "second"), [(9, 1), (3, 12), (5, 5), (0, 6), (40, 61)])
def test_mcnemar_is_the_exact_binomial_test(first, second):
    assert mcnemar(first - second, first + second) == pytest.approx(stats.binomtest(first, first + second).pvalue)


def test_models_that_never_disagree_are_tied():
    assert mcnemar(0, 0) == 1


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([]) == []


def test_pairs_that_went_untested_count_as_a_p_of_1():
    assert holm([0.01, 0.002], untested=3) == holm([0.01, 0.002, 1, 1, 1])[:2]


@pytest.mark.parametrize("n_tables", [3, 8, 25, 50])
def test_wilcoxon_is_scipys_exact_test(n_tables):
    differences = np.random.default_rng(n_tables).normal(0.4, size=n_tables)
    assert wilcoxon(differences) == pytest.approx(stats.wilcoxon(differences, method="exact").pvalue)


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=7).filter(lambda steps: np.count_nonzero(steps) > 1))
def test_with_ties_and_zeros_it_is_scipys_permutation_test(steps):
    expected = stats.wilcoxon([step for step in steps if step], method=stats.PermutationMethod()).pvalue
    blurred = (np.arange(len(steps)) + np.divide(steps, 10)) - np.arange(len(steps))  # ties, but for rounding
    assert wilcoxon(blurred) == pytest.approx(expected)
    assert ranks(blurred).tolist() == stats.rankdata(steps).tolist()


def test_learners_that_never_differ_are_tied():
    assert wilcoxon(np.zeros(9)) == 1


def test_samples_that_disagree_widen_the_pooled_variance():
    variances = [Variance(0.01, 9)] * 2
    assert pooled_variance(np.array([0.1, 0.1]), variances) == Variance(0.005, 18)
    assert pooled_variance(np.array([0.0, 1.0]), variances).value == pytest.approx(0.25)
