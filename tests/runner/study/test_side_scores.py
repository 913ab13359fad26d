"""The scores beside the real error owe as little to the luck of the choice as it does."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from learners.core.contract import Learner, Measure, SeparateModels
from learners.core.predictor import Predictor
from learners.naive_bayes.learner import NaiveBayes
from learners.neighbours.knn import Knn
from runner.study.design.assessments import BiasCorrection, FinalSet, Nested, NoAssessment
from runner.study.metrics.options import NamedLoss
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.resampling.leave_one_out import LeaveOneOut
from tests.studies import Elsewhere, noise_table, study
from tests.tables import mixed_table, table_of

ONCE = KFold(repeats=1)


@dataclass(frozen=True)
class _Column(Predictor):
    kind = "column"

    index: int

    def predict(self, x):
        yes = 1 / (1 + np.exp(-x[:, self.index]))
        return np.column_stack([1 - yes, yes])

    def check(self, schema):
        pass


@dataclass(frozen=True, kw_only=True)
class AnyColumn(Learner):
    """Member k answers by column k, so that all there is to learn on noise is which column was lucky."""

    @property
    def families(self):
        return {"column": Measure("column")}

    def fit(self, sample, loss, grid, rng):
        grid = grid or self.grid_of(1 + np.arange(sample.table.x.shape[1]))
        return SeparateModels(grid, [_Column(int(k) - 1) for k in grid.k], 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("estimator", "assessment", "auc"),
    [
        (ONCE, NoAssessment(), 0.6),
        (ONCE, BiasCorrection(), 0.5),
        (Holdout(test_fraction=0.9), BiasCorrection(), 0.5),
        (ONCE, Nested(folds=4), 0.5),
    ],
)
def test_the_luckiest_of_forty_columns_ranks_no_better_than_chance(estimator, assessment, auc):
    design = {"estimator": estimator, "assessment": assessment, "calibrate": False}
    found = [study(noise_table(100, 40, seed), AnyColumn(), **design)["diagnostics"] for seed in range(40)]
    assert np.mean([each["auc"] for each in found]) == pytest.approx(auc, abs=0.03)
    assert all(np.sum(each["confusion"]) == 100 for each in found)


@pytest.mark.parametrize("assessment", [BiasCorrection(), Nested(folds=3), FinalSet()])
@pytest.mark.parametrize(
    ("loss", "key", "as_error"),
    [
        ("squared", "rmse", lambda score: score**2),
        ("absolute", "mae", lambda score: score),
        ("brier", "brier", lambda score: score),
        *((name, name, lambda score: 1 - score) for name in ("auc", "average_precision", "f1")),
    ],
)
def test_the_score_that_is_the_loss_says_what_the_real_error_does(loss, key, as_error, assessment):
    table = mixed_table(80, None if key in ("rmse", "mae") else 2)
    findings = study(table, loss=NamedLoss(name=loss), estimator=ONCE, assessment=assessment)
    assert as_error(findings["diagnostics"][key]) == pytest.approx(findings["real_error"]["estimate"])


def test_r2_is_the_real_error_against_the_baseline():
    findings = study(mixed_table(80, None), assessment=BiasCorrection())
    assert findings["diagnostics"]["r2"] == pytest.approx(1 - findings["real_error"]["estimate"] / findings["baseline"])


def test_under_nesting_the_confusion_matrix_is_the_real_error():
    findings = study(noise_table(), estimator=ONCE, assessment=Nested(folds=4))
    assert 1 - np.trace(findings["diagnostics"]["confusion"]) / 100 == pytest.approx(findings["real_error"]["estimate"])


@pytest.mark.parametrize("estimator", [ONCE, LeaveOneOut(), Holdout()])
def test_a_search_answers_each_row_once_wherever_its_models_are(estimator):
    learners, design = [Knn(), NaiveBayes()], {"estimator": estimator, "assessment": BiasCorrection()}
    here, there = (study(noise_table(40), learners, executor=each, **design) for each in (None, Elsewhere()))
    assert here["diagnostics"] == there["diagnostics"]
    assert np.sum(here["diagnostics"]["confusion"]) == 40


@pytest.mark.parametrize("assessment", [BiasCorrection(), Nested(folds=3)])
@pytest.mark.parametrize("loss", ["zero_one", "brier"])
def test_the_brier_score_is_that_of_the_calibrated_model(loss, assessment):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 1))
    table = table_of(np.tile(x, 12), x[:, 0] + rng.logistic(size=400) > 0)  # copies make naive Bayes far too sure
    design = {"estimator": ONCE, "assessment": assessment, "loss": NamedLoss(name=loss)}
    learner = replace(NaiveBayes(), family=replace(NaiveBayes().family, values=(12,)))
    plain, calibrated = (study(table, learner, calibrate=each, **design)["diagnostics"] for each in (False, True))
    assert calibrated["brier"] < plain["brier"] - 0.02
