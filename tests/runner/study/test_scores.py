"""AUC, average precision and F1: exact values, honest thresholds, and standard errors."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from learners.core.sample import Sample
from learners.lda import Lda
from learners.linear.learner import Linear
from learners.majority import Majority
from learners.tree.learner import Tree
from runner.study.design.assessments import BiasCorrection, FinalSet, Nested, NoAssessment
from runner.study.metrics import score
from runner.study.metrics.answers import Answers
from runner.study.metrics.options import NamedLoss
from runner.study.resampling.bootstrap import Bootstrap
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.resampling.leave_one_out import LeaveOneOut
from runner.study.search import pooling
from runner.study.search.selection import OneSE, StructuralRisk, Tolerance
from tests.studies import outcome_of, study
from tests.tables import mixed_table, table_of

ONCE, SCORES = KFold(repeats=1), ["auc", "average_precision", "f1"]
REFERENCES = {"auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}


def rare_table(n_rows=1500, seed=0, strength=2.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n_rows, 3))
    return table_of(x, rng.random(n_rows) < 1 / (1 + np.exp(3.2 - strength * x[:, 0])))


def error_of(name, table, outputs, weights=None):
    metric, sample = NamedLoss(name=name).for_table(table), Sample.whole(replace(table, weights=weights))
    losses = metric.losses(Answers.of(outputs[:, None], sample, sample.rows))[:, 0]
    return np.average(losses, weights=sample.weights), losses


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from(list(REFERENCES)))
def test_the_mean_loss_is_one_less_the_score_with_ties_weights_and_any_number_of_classes(seed, n_classes, name):
    rng = np.random.default_rng(seed)
    table, weights = table_of(rng.normal(size=40), np.arange(40) % 7 % n_classes), rng.uniform(0.1, 3, 40)
    votes = rng.integers(1, 4, size=(40, n_classes)) + np.eye(n_classes)[table.y]
    outputs = votes / votes.sum(axis=1, keepdims=True)
    sought = NamedLoss(name=name).for_table(table).sought
    expected = np.mean([REFERENCES[name](table.y == code, outputs[:, code], sample_weight=weights) for code in sought])
    assert error_of(name, table, outputs, weights)[0] == pytest.approx(1 - expected)


@pytest.mark.parametrize("name", list(REFERENCES))
def test_a_rows_loss_is_the_error_plus_how_far_more_of_its_weight_would_move_it(name):
    rng = np.random.default_rng(1)
    table = table_of(rng.normal(size=30), np.arange(30) % 3 == 0)
    outputs = rng.dirichlet([1, 1], 30).round(1)
    error, losses = error_of(name, table, outputs)
    moved = [error_of(name, table, outputs, 1 + 1e-6 * row)[0] - error for row in np.eye(30)]
    assert losses == pytest.approx(error + 30e6 * np.array(moved), abs=1e-4)


def test_f1_is_that_of_the_decisions_and_has_the_bootstraps_standard_error():
    table = mixed_table(400, 2)
    conclusion = outcome_of(table, [Lda()], loss=NamedLoss(name="f1"), estimator=ONCE, assessment=NoAssessment())
    findings, found = conclusion.findings, conclusion.out_of_sample
    (positive,) = NamedLoss(name="f1").for_table(table).sought
    truth, given = table.y[found.rows] == positive, found.decisions == positive
    chosen = next(point for point in findings["curve"] if point["k"] == findings["chosen"]["k"])
    assert chosen["estimated"] == pytest.approx(1 - metrics.f1_score(truth, given))
    draws = np.random.default_rng(0).integers(400, size=(200, 400))
    scores = 2 * (truth & given)[draws].sum(axis=1) / (truth[draws].sum(axis=1) + given[draws].sum(axis=1))
    assert chosen["se"] == pytest.approx(scores.std(), rel=0.15)


def test_the_threshold_finds_more_of_a_rare_class_and_the_stated_f1_holds_on_new_rows():
    table, fresh = rare_table(), rare_table(20_000, seed=1)
    conclusion = outcome_of(table, [Lda()], loss=NamedLoss(name="f1"))
    goal, labels = conclusion.findings["goal"], np.array(table.schema.target.labels)
    assert goal["positive_is_default"] and list(goal["thresholds"]) == [goal["positive"]]
    outputs, truth = conclusion.predictor.predict(fresh.x), np.array(fresh.schema.target.labels)[fresh.y] == 1
    given = labels[conclusion.loss.decide(outputs)] == 1
    assert (given == (outputs[:, labels == 1][:, 0] > goal["thresholds"][goal["positive"]])).all()
    reached, error = metrics.f1_score(truth, given), conclusion.findings["real_error"]
    assert reached > metrics.f1_score(truth, labels[outputs.argmax(axis=1)] == 1) + 0.03
    assert error["low"] < 1 - reached < error["high"]


def test_no_row_chooses_its_own_threshold():
    rng, table = np.random.default_rng(0), table_of(np.zeros(60), np.arange(60) < 6)
    errors = [error_of("f1", table, rng.dirichlet([1, 1], 60))[0] for _ in range(200)]
    always_positive = 2 * 6 / (6 + 60)  # the best that scores which know nothing can do
    assert 1 - np.mean(errors) < always_positive


def test_a_class_that_no_scored_row_has_is_given_only_where_it_is_likely():
    table = table_of(np.zeros(6), np.arange(6) % 3)
    rows = np.flatnonzero(table.y != 2)
    outputs = np.array([[0.59, 0.4, 0.01], [0.4, 0.59, 0.01]])[table.y[rows]]
    rule = NamedLoss(name="f1").for_table(table).best_rule(Answers.of(outputs[:, None], Sample.whole(table), rows))
    assert rule.decide(outputs).tolist() == table.y[rows].tolist()
    assert rule.decide(np.array([[0.1, 0.1, 0.8]])).tolist() == [2]


def test_the_user_may_name_the_commoner_class():
    table = rare_table(300)
    named = replace(table, schema=replace(table.schema, target=replace(table.schema.target, positive=False)))
    findings = study(named, Majority(), loss=NamedLoss(name="average_precision"), estimator=ONCE)
    assert (findings["goal"]["positive"], findings["goal"]["positive_is_default"]) == ("False", False)
    assert 1 - findings["baseline"] == pytest.approx(np.mean(table.y == table.schema.target.labels.index(0)))


def test_a_tree_is_pruned_to_rank_where_none_would_change_a_decision():
    table = rare_table(3000, strength=1.0)
    by_mistakes, by_auc = (study(table, loss=NamedLoss(name=name), estimator=ONCE) for name in ("zero_one", "auc"))
    assert by_auc["diagnostics"]["auc"] > max(by_mistakes["diagnostics"]["auc"], 0.6) + 0.05
    assert by_auc["baseline"] == pytest.approx(0.5) == by_auc["curve"][0]["estimated"]


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(
    "design",
    [
        {"estimator": ONCE, "assessment": Nested(folds=3, inner_folds=2), "selection": OneSE()},
        {"estimator": Holdout(), "assessment": FinalSet(), "selection": Tolerance()},
        {"estimator": Bootstrap(), "assessment": BiasCorrection()},
        {"estimator": LeaveOneOut(), "assessment": BiasCorrection(), "selection": StructuralRisk(weight=0.1)},
    ],
)
def test_each_score_is_assessed_under_each_design(name, design):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, 2))
    findings = study(table_of(x, x[:, 0] + 0.3 * rng.normal(size=150) > 0.6), loss=NamedLoss(name=name), **design)
    error = findings["real_error"]
    assert 0 <= error["low"] <= error["estimate"] <= error["high"] <= 1
    assert error["estimate"] < 0.7 * findings["baseline"]


@pytest.mark.parametrize("name", SCORES)
def test_outputs_too_many_to_hold_give_nearly_the_same_curve(name, monkeypatch):
    def errors():
        curve = study(mixed_table(2000, 2), Tree(), loss=NamedLoss(name=name), estimator=ONCE)["curve"]
        return np.array([[point["apparent"], point["estimated"]] for point in curve])

    held = errors()
    monkeypatch.setattr(pooling, "HELD_CELLS", 60_000)
    monkeypatch.setattr(score, "HELD_CELLS", 60_000)
    assert 0 < np.abs(errors() - held).max() < 0.04


@pytest.mark.parametrize("name", list(REFERENCES))
def test_equal_rows_are_ranked_once_and_keep_their_own_losses(name, monkeypatch):
    rng = np.random.default_rng(0)
    table = table_of(rng.normal(size=200), rng.integers(4, size=200)).weighted(rng.uniform(0.1, 3, 200))
    leaves = rng.dirichlet(np.ones(4), (5, 2))
    leaves[:2] = [[1, 0, 1e-40, 0]], [[1, 0, 1e-30, 0]]  # no sum tells these apart
    answers = Answers.of(leaves[rng.integers(5, size=200)], Sample.whole(table), np.arange(200), np.arange(200) // 100)
    metric = NamedLoss(name=name).for_table(table)
    assert len(answers.merged()[0].rows) < 80
    merged = metric.losses(answers)
    monkeypatch.setattr(Answers, "merged", lambda answers: (answers, slice(None)))
    assert merged == pytest.approx(metric.losses(answers))


@pytest.mark.parametrize("name", [*SCORES, "balanced"])
def test_a_linear_model_that_is_chosen_for_its_ranking_has_useful_probabilities(name):
    table, fresh = rare_table(600), rare_table(2000, seed=1)
    design = {"estimator": KFold(folds=3, repeats=1), "selection": OneSE(), "assessment": NoAssessment()}
    outputs = outcome_of(table, [Linear()], loss=NamedLoss(name=name), **design).predictor.predict(fresh.x)
    assert outputs[:, 0].std() > 0.03
