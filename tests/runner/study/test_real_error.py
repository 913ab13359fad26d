import numpy as np
import pytest
from scipy import stats

from learners.core.errors import BestkError
from learners.neighbours.knn import Knn
from learners.polynomial.learner import Polynomial
from learners.tree.learner import Tree
from runner.study.assessment.nested import OuterFolds, for_all_rows
from runner.study.design.assessments import BiasCorrection, FinalSet, Nested, NoAssessment
from runner.study.resampling.bootstrap import Bootstrap
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.resampling.leave_one_out import LeaveOneOut
from runner.study.resampling.split_half import SplitHalf
from tests.studies import Witness, design_of, k_values, noise_table, study
from tests.tables import mixed_table, table_of


def numbered(rows):
    return table_of(np.arange(rows), np.arange(rows) % 2)


@pytest.mark.parametrize(
    ("rows", "is_quick", "repeats", "method", "extra_fits"),
    [
        (100, True, "auto", "nested", 120),
        (100, False, "auto", "nested", 40),
        (100, False, 1, "bbc", 0),
        (2000, True, "auto", "bbc", 0),
    ],
)
def test_auto_goes_by_size_and_cost_and_delivers_a_fit_to_all_rows(rows, is_quick, repeats, method, extra_fits):
    witness = Witness(is_quick=is_quick)
    findings = study(numbered(rows), witness, estimator=KFold(repeats=repeats))
    assert findings["real_error"]["method"] == method
    assert len(witness.trained) == 1 + findings["resampling"]["splits"] + extra_fits
    assert len(witness.trained[0]) == rows


def test_auto_corrects_the_bias_where_parts_of_parts_are_too_small_to_fit():
    table, learner = noise_table(20), Knn(family=k_values(17, 18))
    assert study(table, learner)["real_error"]["method"] == "bbc"
    with pytest.raises(BestkError, match="Use assessment=bbc"):
        study(table, learner, assessment=Nested())


@pytest.mark.parametrize("estimator", [Holdout(), SplitHalf(), Bootstrap(resamples=4), KFold(folds=3, repeats=1)])
def test_bias_correction_draws_its_own_folds_where_the_curves_cannot_judge(estimator):
    witness = Witness()
    findings = study(numbered(60), witness, estimator=estimator, assessment=BiasCorrection())
    assert [len(rows) for rows in witness.trained[1 + findings["resampling"]["splits"] :]] == [54] * 10


@pytest.mark.parametrize("assessment", [BiasCorrection(), Nested(folds=5)])
def test_the_real_error_is_that_of_the_overgrown_tree_that_the_whole_sample_bootstrap_chooses(assessment):
    rng = np.random.default_rng(0)
    x = rng.random((1500, 3))
    table = table_of(x, (x[:, 0] > 0.5) ^ (rng.permutation(1500) < 300))
    findings = study(table, estimator=Bootstrap(resamples=10, variant="whole_sample"), assessment=assessment)
    # Two leaves would err 0.2, and a tree that fits the noise about 2 x 0.2 x 0.8.
    assert findings["chosen"]["estimated"] < 0.15
    assert findings["real_error"]["estimate"] == pytest.approx(0.32, abs=0.04)


@pytest.mark.parametrize(("classes", "rows"), [(3, 150), (2, 90), (2, 22)])
def test_the_majority_rule_is_judged_exactly_on_classes_of_equal_size(classes, rows):
    findings = study(table_of(np.arange(rows), np.arange(rows) % classes), Witness())
    assert [findings["chosen"]["estimated"], findings["real_error"]["estimate"]] == pytest.approx([1 - 1 / classes] * 2)


def test_a_member_that_blows_up_on_one_row_does_not_inflate_the_error_of_the_one_chosen(monkeypatch):
    monkeypatch.setattr("learners.polynomial.reach.MARGIN", 1e9)
    rng = np.random.default_rng(0)
    x = rng.random(300)
    y = 4 * x**2 + 0.1 * rng.normal(size=300)
    x[0] = 4
    findings = study(table_of(x, y, regression=True), Polynomial(family=k_values(0, 2)), assessment=BiasCorrection())
    assert findings["chosen"]["k"] == 0
    assert findings["real_error"]["estimate"] == pytest.approx(findings["chosen"]["estimated"], rel=0.1)


def test_with_nothing_to_choose_there_is_nothing_to_correct():
    findings = study(mixed_table(), Tree(family=k_values(4)), assessment=BiasCorrection())
    assert findings["real_error"]["estimate"] == findings["chosen"]["estimated"]


def test_no_fit_sees_the_final_set_and_its_interval_is_exact():
    witness = Witness()
    findings = study(numbered(120), witness, assessment=FinalSet())
    final_set, error = witness.seen[-1][1], findings["real_error"]
    assert len(final_set) == np.sum(findings["diagnostics"]["confusion"]) == 30
    assert not set(final_set) & set(np.concatenate(witness.trained))
    exact = stats.binomtest(round(30 * error["estimate"]), 30).proportion_ci()
    assert (error["low"], error["high"]) == pytest.approx(exact)


def test_without_assessment_the_verdict_still_tells_signal_from_noise():
    signal, noise = (study(table, assessment=NoAssessment()) for table in (mixed_table(), noise_table()))
    assert (signal["real_error"], signal["beats_baseline"], noise["beats_baseline"]) == (None, True, False)


def test_a_class_that_grows_more_common_with_time_is_no_signal():
    rng, time = np.random.default_rng(0), np.arange(600.0)
    findings = study(table_of(np.zeros(600), rng.random(600) < np.where(time < 200, 0.5, 0.98), time=time))
    assert findings["baseline"] == findings["chosen"]["estimated"] < 0.05
    assert not findings["beats_baseline"]


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("rows", [2, 3, 4, 7])
@pytest.mark.parametrize("estimator", [Holdout(), LeaveOneOut(), Bootstrap(resamples=3, variant="point632plus")])
def test_tiny_tables_give_ordered_finite_intervals(estimator, rows, regression):
    error = study(noise_table(rows, regression=regression), estimator=estimator)["real_error"]
    assert 0 <= error["low"] <= error["estimate"] <= error["high"] < np.inf


@pytest.mark.parametrize("is_quick", [True, False])
def test_few_rows_are_nested_however_wide_the_table(is_quick):
    plan = design_of(Witness(is_quick=is_quick)).plan(noise_table(60, 17_000))
    assert plan.assessment == Nested(folds=10, inner_folds=3)


@pytest.mark.parametrize(
    ("nested", "inner", "expected"), [(1.5, 1.6, 1.2), (1.5, 0.9, 1.5), (1.5, 90.0, 1.0), (0.8, 1.6, 0.8)]
)
def test_light_nesting_is_relieved_of_its_small_parts_but_never_down_past_the_curve(nested, inner, expected):
    assert for_all_rows(nested, OuterFolds(None, np.full(5, inner)), least=1.0) == pytest.approx(expected)
