import numpy as np
import pandas as pd
import pytest

import bestk
from learners.core.errors import BestkError
from runner.study.design.assessments import BiasCorrection, FinalSet, Nested
from runner.study.ensemble.committee import Committee
from runner.study.resampling.automatic import AutomaticEstimator
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.time_ordered import TimeOrdered
from tests.studies import Witness, design_of, study
from tests.tables import table_of

DAY = 86_400
# Three rows for each step, and the steps unevenly spaced.
STEP = np.random.default_rng(0).permutation(240) // 3
TABLE = table_of(np.arange(240), np.arange(240) % 2, time=DAY * (STEP + STEP // 5 * 2.0))


def distances(witness, clock):
    """From the latest row that each model learnt from to the earliest that it was scored on."""
    return [clock[scored].min() - clock[train].max() for train, scored in witness.seen if len(set(scored) - set(train))]


@pytest.mark.parametrize("assessment", [BiasCorrection(), Nested(folds=3), FinalSet()])
@pytest.mark.parametrize("estimator", [TimeOrdered(folds=3, gap=6), AutomaticEstimator(gap=6), Holdout(gap=6)])
def test_every_split_keeps_exactly_the_gap(estimator, assessment):
    witness = Witness()
    findings = study(TABLE, witness, estimator=estimator, assessment=assessment)
    assert set(distances(witness, STEP)) == {7}
    assert findings["resampling"]["description"].endswith("with a gap of 6 time steps")


def test_a_learners_own_splits_keep_the_gap(monkeypatch):
    monkeypatch.setattr("runner.study.study.explain", lambda *_: None)  # it would swap the row numbers about
    witness = Witness()
    study(TABLE, Committee(members=(witness,)), estimator=TimeOrdered(folds=2, gap=6), assessment=BiasCorrection())
    assert min(distances(witness, STEP)) == 7


@pytest.mark.parametrize("gap", ["14d", "2w", "336 h"])
def test_a_duration_is_measured_on_the_dates(gap):
    witness = Witness()
    study(TABLE, witness, estimator=TimeOrdered(gap=gap), assessment=BiasCorrection())
    assert min(distances(witness, TABLE.time)) == 15 * DAY


def test_a_gap_takes_away_what_the_last_rows_give_away():
    days = pd.date_range("2024-01-01", periods=400)
    level = np.random.default_rng(0).normal(size=400).cumsum()
    frame = pd.DataFrame({"day": days, "age": np.arange(400), "level": level})
    words = ("data.time=day", "data.keep=[age]", "estimator.folds=100", "assessment=bbc", "learner=knn")
    near, far = (
        bestk.run(*words, f"estimator.gap={gap}", data=frame, target="level", record=False) for gap in (0, "30d")
    )
    assert far.record["real_error"]["estimate"] > 4 * near.record["real_error"]["estimate"]


def test_runs_are_paired_only_under_one_gap_and_without_one_as_they_always_were():
    runs = [
        study(TABLE, Witness(), estimator=TimeOrdered(gap=gap), assessment=BiasCorrection()) for gap in (0, "1d", "2d")
    ]
    assert len({findings["pairing"]["splits_digest"] for findings in runs}) == 3
    assert repr(TimeOrdered()) == "TimeOrdered(folds=10, test_fraction=0.5)"


@pytest.mark.parametrize(
    ("table", "estimator", "message"),
    [
        (TABLE, TimeOrdered(gap=40), "leaves no row to learn from"),
        (TABLE, Holdout(gap="100w"), "leaves no row to learn from"),
        (TABLE, TimeOrdered(gap="1m"), "a duration such as 30d"),
        (table_of(np.arange(40), np.arange(40) % 2), AutomaticEstimator(gap=2), "Add data.time"),
        (table_of(np.arange(40), np.arange(40) % 2), Holdout(gap=2), "Add data.time"),
    ],
)
def test_a_gap_that_cannot_be_kept_is_refused_before_any_fit(table, estimator, message):
    with pytest.raises(BestkError, match=message):
        design_of(Witness(), estimator=estimator).plan(table)
