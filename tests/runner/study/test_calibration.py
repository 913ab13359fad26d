"""The calibration study in small: enough seeded samples of pure noise to see the bias that a choice brings."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.calibration import calibrate
from benchmarks.calibration_populations import Drawn, noise, twonorm
from learners.tree.learner import Tree
from runner.common.progress import Progress
from runner.execution.threads import Threads
from runner.populations import truth
from runner.study.design.assessments import BiasCorrection, Nested
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.study import conduct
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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "design"),
    [(twonorm, {}), (twonorm, {"assessment": BiasCorrection()}), (noise, {"estimator": Holdout()})],
    ids=["default", "bbc", "nested around a holdout"],
)
def test_the_interval_holds_the_true_error_of_the_delivered_tree(how, design):
    """Each of these fails if the intervals are not widened."""
    population, design = Drawn(rows=100, how=how), design_of(Tree(), **design)
    covered = []
    for seed in range(150):
        dataset = population.load(seed)
        found = conduct(dataset, replace(design, seed=seed).plan(dataset.table), Threads(), 1, Progress()).findings
        covered.append(found["real_error"]["low"] <= found["chosen"]["true"] <= found["real_error"]["high"])
    assert np.mean(covered) >= 0.92
