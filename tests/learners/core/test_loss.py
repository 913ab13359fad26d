import numpy as np
import pytest

from learners.core.loss import CostLoss, DistanceLoss, LogLoss


def test_costs_pick_the_class_of_least_expected_cost():
    loss = CostLoss("costs", np.array([[0.0, 1], [10, 0]]))
    outputs = np.array([[0.8, 0.2], [0.95, 0.05]])
    assert loss.decide(outputs).tolist() == [1, 0]
    assert loss.per_row(outputs, np.array([0, 1])).tolist() == [1, 10]
    assert loss.by_class(outputs).tolist() == [[1, 0], [0, 10]]


def test_rounding_does_not_settle_a_tie():
    assert CostLoss.zero_one(3).decide(np.array([[0.4, 0.1 + 0.2 + 0.1 + 1e-16, 0.2]])).tolist() == [0]


def test_log_loss_is_finite_when_the_truth_was_ruled_out():
    losses = LogLoss().per_row(np.array([[1.0, 0], [0.5, 0.5]]), np.array([1, 0]))
    assert losses == pytest.approx([-np.log(1e-15), np.log(2)])


def test_distances():
    outputs, truth = np.array([[1.0], [5]]), np.array([4.0, 3])
    assert DistanceLoss("squared").per_row(outputs, truth).tolist() == [9, 4]
    assert DistanceLoss("absolute").per_row(outputs, truth).tolist() == [3, 2]
