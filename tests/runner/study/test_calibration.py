"""The calibration study in small: enough seeded samples to see what each part of the real error is for."""

import pytest

from benchmarks import calibration_samples
from benchmarks import calibration_signals as parts
from benchmarks.calibration import extend, stored, summarise
from benchmarks.calibration_cells import Cell
from benchmarks.calibration_populations import Drawn, noise, twonorm
from benchmarks.calibration_samples import measure
from benchmarks.calibration_signals import Signal

NOISE = Drawn(name="pure noise", rows=60, how=noise)


@pytest.fixture(autouse=True)
def fewer_new_rows(monkeypatch):
    monkeypatch.setattr(calibration_samples, "FEWEST_NEW_ROWS", 5000)
    monkeypatch.setattr(calibration_samples, "ROWS_FOR_NOISE", 1_000_000)


def calibrate(population, words, samples):
    return summarise([measure(Cell("test", population, words), seed) for seed in range(samples)])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "most_bias"), [("assessment=nested assessment.folds=4", 0.025), ("assessment=bbc", 0.05)]
)
def test_assessment_removes_the_optimism_of_the_least_error(words, most_bias):
    means = calibrate(NOISE, f"estimator.folds=5 estimator.repeats=1 {words}", samples=100)
    assert means["minimum_bias"] < -0.06
    assert abs(means["bias"]) < most_bias
    assert means["covered"] >= 0.9
    assert means["found"] <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize(("how", "words"), [(twonorm, ""), (twonorm, "assessment=bbc"), (noise, "estimator=holdout")])
def test_the_interval_holds_the_true_error_of_the_delivered_tree(how, words):
    assert calibrate(Drawn(rows=100, how=how), words, samples=150)["covered"] >= 0.92


@pytest.mark.slow
def test_the_interval_holds_on_a_log_normal_target():
    population = Signal(name="skewed", rows=300, signal=parts.growth, outcome=parts.times_log_normal(1))
    assert calibrate(population, "learner=majority assessment=bbc estimator.repeats=1", samples=200)["covered"] >= 0.88


@pytest.mark.slow
def test_under_drift_the_real_error_is_that_of_the_rows_that_come_next():
    population = Signal(name="drift", rows=1000, signal=parts.wave, outcome=parts.plus_normal, drift=parts.steady(3))
    means = calibrate(population, "", samples=40)
    assert means["minimum_bias"] < -0.2 * means["true"]
    assert abs(means["bias"]) < 0.1 * means["true"]
    assert means["covered"] >= 0.88


def test_a_study_that_is_taken_up_again_goes_on_where_it_stopped(tmp_path):
    cell = Cell("test", NOISE, "learner=majority assessment=bbc")
    extend(cell, tmp_path, 1)
    extend(cell, tmp_path, 3)
    assert stored(cell, tmp_path) == [measure(cell, seed) for seed in range(3)]
