"""A quick, seeded part of benchmarks/false_alarms.py."""

import numpy as np
import pytest

from benchmarks.false_alarms import SCENARIOS, runs_of
from runner.compare.leaderboard import rank_runs
from runner.compare.ranking import pairing
from runner.compare.statistics import corrected_variance


def called_different(trials):
    groups = [rank_runs(runs).groups[0] for runs in trials]
    assert all(entry.paired for group in groups for entry in group.entries[1:])
    return np.mean([any(entry.standing == "worse" for entry in group.entries) for group in groups])


def simulate(name, n_trials):
    return [list(runs_of(SCENARIOS[name], trial)) for trial in range(n_trials)]


@pytest.mark.slow
def test_equal_learners_are_seldom_called_different(monkeypatch):
    trials = simulate("seeds", 30)
    assert called_different(trials) <= 0.1  # 3 of 30: a rate of 5% gives more once in 16 times
    monkeypatch.setattr(pairing, "corrected_variance", lambda differences, ratio: corrected_variance(differences, 0))
    assert called_different(trials) > 0.2


def test_nor_are_they_on_one_holdout():
    assert called_different(simulate("holdout", 30)) <= 0.1


def test_unequal_learners_are_told_apart():
    assert called_different(simulate("unequal", 10)) >= 0.7
