"""The calibration study in small: enough seeded samples of pure noise to see the bias that a choice brings."""

import pytest

from benchmarks.calibration import calibrate
from benchmarks.calibration_populations import Drawn, noise
from learners.tree.learner import Tree
from runner.populations import truth
from runner.study.assessment.options import BiasCorrection, Nested
from runner.study.resampling.kfold import KFold
from tests.studies import design_of

NOISE = Drawn(name="pure noise", rows=60, how=noise)


@pytest.fixture(autouse=True)
def fewer_fresh_rows(monkeypatch):
    monkeypatch.setattr(truth, "FRESH_ROWS", 5000)


@pytest.mark.parametrize(("assessment", "most_bias"), [(Nested(folds=4), 0.025), (BiasCorrection(), 0.05)])
def test_assessment_removes_the_optimism_of_the_least_error(assessment, most_bias):
    means = calibrate(NOISE, design_of(Tree(), estimator=KFold(folds=5, repeats=1), assessment=assessment), samples=40)
    assert means["minimum_bias"] < -0.06
    assert abs(means["bias"]) < most_bias
    assert means["covered"] >= 0.9
    assert means["beats_baseline"] <= 0.05
