import numpy as np
import pytest

from learners.core.errors import BestkError
from learners.tree.learner import Tree
from runner.study.metrics.options import Costs, NamedLoss
from tests.studies import k_values, outcome_of, study
from tests.tables import mixed_table, table_of


def labelled(*labels):
    return table_of(np.arange(len(labels)), labels)


def test_costs_drive_the_decision_the_estimate_and_the_baseline():
    table = table_of(np.zeros(100), ["A"] * 80 + ["B"] * 20)
    outcome = outcome_of(table, Tree(family=k_values(1)), loss=Costs(matrix={"B": {"A": 10}}))
    findings = outcome.findings
    assert table.schema.target.labels[outcome.loss.decide(outcome.predictor.predict(table.x[:1]))[0]] == "B"
    errors = findings["chosen"]["apparent"], findings["chosen"]["estimated"], findings["real_error"]["estimate"]
    assert (*errors, findings["baseline"]) == pytest.approx([0.8] * 4)
    assert findings["diagnostics"]["confusion"] == [[0, 80], [0, 20]]


@pytest.mark.parametrize(
    ("labels", "true", "predicted"),
    [
        (("yes", "no"), True, False),
        (("No", "Yes"), False, True),
        ((True, False), "yes", "false"),
        ((1, 0), 1, 0),
        ((1, 2), "1", 2.0),
        (("1", "0"), 1, 0),
        (("7", "07", "007"), 7, "07"),
    ],
)
def test_a_key_finds_the_label_that_yaml_made_it_from(labels, true, predicted):
    table = labelled(*labels)
    expected = 1 - np.eye(len(labels))
    expected[table.schema.target.labels.index(labels[0]), table.schema.target.labels.index(labels[1])] = 5
    assert (Costs(matrix={true: {predicted: 5}}).for_table(table).loss.costs == expected).all()
    assert (Costs(cells=((true, predicted, 5),)).for_table(table).loss.costs == expected).all()


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        (("sick", "well"), {"matrix": {"Sick": {"well": 5}}}, "Did you mean 'sick'. Choices: sick, well"),
        ((0, 1), {"matrix": {True: {False: 5}}}, "not a label"),
        (("07", "007"), {"matrix": {7: {7: 5}}}, "put it in quotes"),
        ((0, 1), {"matrix": {0: {1: 5}}, "cells": ((0, 1, 6),)}, "given twice"),
        ((0, 1), {"matrix": {0: {1: -1}}}, "not negative"),
        ((0, 1), {"matrix": {0: {1: float("nan")}}}, "finite"),
        ((0, 1), {"matrix": {0: {1: 0}, 1: {0: 0}}}, "Every cell"),
        ((0, 1), {}, "needs loss.matrix"),
    ],
)
def test_a_bad_matrix_is_refused(labels, settings, message):
    with pytest.raises(BestkError, match=message):
        Costs(**settings).for_table(labelled(*labels))


@pytest.mark.parametrize(("name", "classes"), [("squared", 2), ("absolute", 2), ("balanced", None), ("log", None)])
def test_a_loss_for_the_other_task_is_refused(name, classes):
    with pytest.raises(BestkError, match=r"data\.task"):
        NamedLoss(name=name).for_table(mixed_table(classes=classes))


def test_balanced_error_is_the_mean_of_the_classes_error_rates():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [600, 60, 30])
    findings = study(table_of(y + rng.normal(size=690), y), loss=NamedLoss(name="balanced"))
    recalls = [scores["recall"] for scores in findings["diagnostics"]["per_class"].values()]
    assert findings["baseline"] == pytest.approx(2 / 3)
    assert findings["chosen"]["estimated"] == pytest.approx(1 - np.mean(recalls), abs=0.05)
    assert min(recalls) > 0.2


def test_the_baseline_is_the_best_constant_under_the_loss():
    numbers, classes = mixed_table(classes=None), table_of(np.zeros(400), np.arange(400) < 100)
    assert study(numbers)["baseline"] == pytest.approx(numbers.y.var())
    absolute = study(numbers, loss=NamedLoss(name="absolute"))["baseline"]
    assert absolute == pytest.approx(np.abs(numbers.y - np.median(numbers.y)).mean())
    entropy = -(0.25 * np.log(0.25) + 0.75 * np.log(0.75))
    assert study(classes, loss=NamedLoss(name="log"))["baseline"] == pytest.approx(entropy, abs=1e-4)
