"""The study reads a metric through its statistics alone, and rows through their weights."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from learners.core.loss import CostLoss
from learners.lda import Lda
from learners.majority import Majority
from learners.tree.learner import Tree
from runner.study.design.assessments import BiasCorrection, FinalSet, Nested
from runner.study.metrics.metric import Metric
from runner.study.metrics.options import LossOption
from runner.study.resampling.kfold import KFold
from tests.studies import outcome_of, study
from tests.tables import mixed_table, table_of

ONCE = KFold(repeats=1)


@dataclass(frozen=True, eq=False)
class LessF1(Metric):
    """No mean of row losses: 1 - F1 of the class coded 1, from the hits and the mistakes."""

    n_statistics = 2
    worst = 1.0

    def statistics(self, loss, outputs, y):
        decisions = loss.decide(outputs)
        return np.stack([(decisions == 1) & (y == 1), decisions != y], axis=-1).astype(float)

    def finish(self, means):
        return means[..., 1] / (2 * means[..., 0] + means[..., 1])


@dataclass(frozen=True, kw_only=True)
class ByF1(LossOption):
    def for_table(self, table):
        return LessF1(CostLoss.zero_one(2))


def test_a_metric_that_is_no_mean_gets_its_exact_value_and_the_bootstraps_standard_error():
    table = mixed_table(400, 2)
    conclusion = outcome_of(table, [Tree(), Lda()], loss=ByF1(), estimator=ONCE, assessment=BiasCorrection())
    truth, decisions = table.y[conclusion.out_of_sample.rows], conclusion.out_of_sample.decisions
    chosen = next(point for point in conclusion.findings["curve"] if point["k"] == conclusion.findings["chosen"]["k"])
    assert chosen["estimated"] == pytest.approx(1 - f1_score(truth, decisions))
    draws = np.random.default_rng(0).integers(400, size=(300, 400))
    assert chosen["se"] == pytest.approx(np.std([f1_score(truth[rows], decisions[rows]) for rows in draws]), rel=0.12)


@pytest.mark.parametrize("assessment", [BiasCorrection(), Nested(folds=4), FinalSet()])
def test_a_metric_that_is_no_mean_is_assessed(assessment):
    findings = study(mixed_table(400, 2), loss=ByF1(), estimator=ONCE, assessment=assessment)
    error = findings["real_error"]
    assert error["low"] < findings["chosen"]["estimated"] < error["high"] < error["low"] + 0.25


def test_rows_are_scored_by_their_weights():
    rng = np.random.default_rng(0)
    is_rare, weights = np.arange(200) % 4 == 0, rng.integers(1, 6, 200).astype(float)
    table = replace(table_of(np.zeros(200), is_rare), weights=weights)
    findings = study(table, Majority(), estimator=ONCE)
    expected = np.average(is_rare, weights=weights)
    found = findings["chosen"]["apparent"], findings["chosen"]["estimated"], findings["real_error"]["estimate"]
    assert (*found, findings["baseline"]) == pytest.approx([expected] * 4)
    se = np.linalg.norm(weights * (is_rare - expected)) / weights.sum()
    assert findings["curve"][0]["se"] == pytest.approx(se, rel=0.01)
