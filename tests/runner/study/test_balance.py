import numpy as np
import pytest

from learners.majority import Majority
from learners.naive_bayes.learner import NaiveBayes
from runner.study.design.assessments import BiasCorrection, FinalSet, Nested, NoAssessment
from runner.study.metrics.options import NamedLoss
from runner.study.resampling.automatic import AutomaticEstimator
from runner.study.resampling.bootstrap import Bootstrap
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.resampling.leave_one_out import LeaveOneOut
from runner.study.search import shortcut, tuner
from tests.studies import study
from tests.tables import table_of

BALANCED = NamedLoss(name="balanced")
RARE = np.arange(130) % 10 == 0


@pytest.mark.parametrize("assessment", [Nested(folds=7), BiasCorrection(), FinalSet()])
@pytest.mark.parametrize(
    ("estimator", "y", "time"),
    [
        (KFold(repeats=1), RARE, None),
        (Holdout(), RARE, None),
        (Bootstrap(resamples=40), RARE, None),
        (AutomaticEstimator(), RARE | (np.arange(130) > 100), np.arange(130.0)),
    ],
)
def test_a_constant_answer_has_a_balanced_error_of_one_half(estimator, y, time, assessment):
    table = table_of(np.zeros(130), y, time=time)
    findings = study(table, Majority(), loss=BALANCED, estimator=estimator, assessment=assessment)
    error = findings["real_error"]
    assert [findings["chosen"]["estimated"], error["estimate"], findings["baseline"]] == pytest.approx([0.5] * 3)
    assert error["high"] <= 1


def test_the_shortcut_to_leave_one_out_and_refits_decide_alike(monkeypatch):
    table = table_of(np.random.default_rng(0).normal(size=(40, 2)), RARE[:40] | RARE[5:45])
    options = {"loss": BALANCED, "estimator": LeaveOneOut(), "assessment": NoAssessment()}
    short = study(table, NaiveBayes(), **options)
    monkeypatch.setattr(shortcut, "has_shortcut", lambda *_: False)
    kept = study(table, NaiveBayes(), **options)
    monkeypatch.setattr(tuner, "KEPT_BYTES", 1)
    for other in (kept, study(table, NaiveBayes(), **options)):
        assert other["chosen"] == pytest.approx(short["chosen"])
        assert other["diagnostics"]["confusion"] == short["diagnostics"]["confusion"]
    recalls = [scores["recall"] for scores in short["diagnostics"]["per_class"].values()]
    assert short["chosen"]["estimated"] == pytest.approx(1 - np.mean(recalls))


def test_a_class_that_no_row_judges_is_named():
    table = table_of(np.zeros(60), np.arange(60) < 10, time=np.arange(60.0))
    findings = study(table, Majority(), loss=BALANCED, assessment=FinalSet())
    assert not findings["beats_baseline"]
    assert any("averages over the other classes only" in warning for warning in findings["warnings"])
