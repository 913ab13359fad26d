from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from runner.study.assessment.intervals import CROSS_VALIDATION_WIDENING
from tests.runner.compare.made_up import entries_of, run_of

ROWS = np.arange(200)
TREE, AUTO = (ROWS % 4 == 0) * 1.0, (ROWS % 8 == 0) * 1.0


def with_rows(learner, losses, weights=1.0, groups=ROWS, folds="auto", **changes):
    """On splits of its own."""
    config = {"estimator": {"_option_": "auto", "folds": folds}}
    run = run_of(learner, real=losses.mean(), pairing={"splits_digest": learner}, config=config, **changes)
    arrays = {"rows": ROWS, "groups": groups, "losses": losses, "weights": weights * np.ones(len(ROWS))}
    return replace(run, outputs_in_memory=SimpleNamespace(**arrays, nested_weights=0 * ROWS))


def test_the_rows_that_both_scored_are_paired_where_the_splits_differ():
    tree = entries_of(with_rows("tree", TREE), with_rows("auto", AUTO, weights=ROWS < 120))["tree"]
    t = stats.ttest_rel(TREE[:120], AUTO[:120]).statistic / CROSS_VALIDATION_WIDENING
    assert (tree.standing, tree.paired.difference) == ("worse", pytest.approx(0.125))
    assert tree.paired.p == pytest.approx(2 * stats.t.sf(t, 119))


def test_a_lead_within_one_group_proves_nothing():
    runs = (with_rows(*each, groups=ROWS % 8) for each in [("tree", TREE), ("auto", AUTO)])
    assert entries_of(*runs)["tree"].standing == "tied"


def test_more_seeds_on_the_same_rows_prove_nothing_more():
    runs = [with_rows(*each, seed=seed) for seed in range(3) for each in [("tree", TREE), ("auto", AUTO)]]
    assert entries_of(*runs)["tree"].paired.p == pytest.approx(entries_of(*runs[:2])["tree"].paired.p)


@pytest.mark.parametrize("other", [{"folds": 3}, {"seed": 1}, {"data": {"time": "day"}}])
def test_another_estimator_or_seed_and_rows_in_time_stay_unpaired(other):
    _, second = entries_of(with_rows("tree", TREE, **other), with_rows("auto", AUTO)).values()
    assert second.standing == "unpaired"
