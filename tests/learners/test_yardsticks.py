import numpy as np
import pytest

from learners.core.loss import CostLoss, DistanceLoss
from learners.lookup import Lookup
from learners.majority import Majority
from tests.fits import cross_validated, fit, labels
from tests.tables import table_of


def test_the_majority_rule_takes_the_cheapest_class_under_costs():
    table = table_of(np.arange(100), ["A"] * 80 + ["B"] * 20)
    a, b = map(table.schema.target.labels.index, "AB")
    costs = np.zeros((2, 2))
    costs[b, a], costs[a, b] = 10, 1
    loss = CostLoss("costs", costs)
    assert labels(table, fit(Majority(), table, loss=loss).predict(table.x[:1]), loss).item() == "B"
    assert cross_validated(Majority(), table, loss=loss)[1].item() == pytest.approx(0.8)


@pytest.mark.parametrize("learner", [Majority(), Lookup()])
@pytest.mark.parametrize(("loss", "expected"), [("squared", 26.25), ("absolute", 2)])
def test_the_best_constant_is_the_mean_or_the_median(learner, loss, expected):
    table = table_of([0, 0, 0], [1, 2, 100], regression=True)
    assert fit(learner, table, [1, 2, 1], DistanceLoss(loss)).predict(table.x[:1]).item() == expected


def test_lookup_has_no_apparent_error_and_the_majority_rules_real_one():
    x = np.random.default_rng(0).normal(size=(100, 2))
    x[:10, 1] = np.nan
    table = table_of(x, x[:, 0] > 0.5)
    assert (fit(Lookup(), table).predict(x)[:, 0].argmax(axis=1) == table.y).all()
    assert cross_validated(Lookup(), table)[1] == cross_validated(Majority(), table)[1] > 0.2


def test_lookup_settles_contradicting_rows_by_the_more_frequent_class():
    for rare, common in "ab", "ba":
        table = table_of([0, -0.0, 1], [rare, common, common])
        assert labels(table, fit(Lookup(), table).predict(table.x[:1])).item() == common
