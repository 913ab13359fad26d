"""The winner's error is corrected for having won."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from runner.common.progress import Progress
from runner.compare.leaderboard import rank_runs
from runner.compare.output.export import as_dict
from runner.compare.ranking.text import ranking_section
from runner.compare.runs.competitor import Competitor
from runner.config.call import plan_call
from runner.experiment import Experiment
from tests.runner.compare.made_up import DIFFERENCES, FLAT, run_of

QUICK = ["estimator.folds=3", "estimator.repeats=1"]
NESTED = ["assessment=nested", "assessment.folds=4", "assessment.inner_folds=3"]
ON_NOISE = [["learner=knn", f"family.values=[{k}]"] for k in (1, 3, 9)] + [["learner=lda"], ["learner=tree"]]


def noise(seed, rows=60):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd")).assign(y=rng.choice(["u", "v"], rows))


def competitor(frame, *words):
    job = plan_call([*QUICK, *words], frame, "y", None)
    run = Experiment.prepare(job).conduct(Progress())
    return Competitor(None, run.record, job.config, run.row_outputs)


def group_of(*runs):
    (group,) = rank_runs(runs).groups
    return group


@pytest.mark.slow
@pytest.mark.parametrize(
    ("assessment", "method", "least"), [(NESTED, "nested", 0.48), (["assessment=bbc"], "redraws", 0.44)]
)
def test_on_noise_the_winner_gives_back_its_luck(assessment, method, least):
    """Every model errs 0.5."""
    groups = [group_of(*(competitor(noise(seed), *assessment, *words) for words in ON_NOISE)) for seed in range(30)]
    own = np.mean([group.entries[0].real_error.estimate for group in groups])
    corrected = np.mean([group.winner.real_error.estimate for group in groups])
    assert {group.winner.correction for group in groups} == {method}
    assert own + 0.025 < corrected < 0.53 and corrected > least


@pytest.mark.parametrize("assessment", [NESTED, ["assessment=bbc"]])
def test_a_winner_far_ahead_keeps_its_error(assessment):
    frame = noise(0, 100).assign(y=lambda frame: np.where(frame.a + frame.b > 0, "u", "v"))
    group = group_of(*(competitor(frame, *assessment, f"learner={name}") for name in ("lda", "majority")))
    assert (group.winner.name, group.winner.real_error) == ("lda", group.entries[0].real_error)


@pytest.mark.parametrize("assessment", [NESTED, ["assessment=bbc"]])
def test_copies_of_one_model_share_their_luck_and_so_gain_nothing(assessment):
    run = competitor(noise(0), *assessment)
    group = group_of(run, replace(run, config=run.config | {"learner": {"unused": 1}}))
    assert len(group.entries) == 2
    assert group.winner.real_error.estimate == pytest.approx(group.entries[0].real_error.estimate)


def test_the_verdict_and_the_json_quote_the_corrected_error_of_runs_that_kept_no_rows():
    group = group_of(
        run_of("tree"), run_of("knn", FLAT + DIFFERENCES - 0.019), run_of("lda", FLAT - DIFFERENCES + 0.022)
    )
    winner = as_dict(rank_runs([run for entry in group.entries for run in entry.runs]))["groups"][0]["winner"]
    assert (winner["name"], winner["folder"], winner["correction"]) == ("tree", "tree-folds-0", "redraws")
    assert winner["real_error"]["estimate"] > 0.21
    about_the_best = ranking_section(group).sentences[0]
    assert f"{winner['real_error']['estimate']:.1%}" in about_the_best and "for having won" in about_the_best


def test_of_several_seeds_the_first_is_delivered_and_not_the_luckiest():
    assert group_of(run_of("tree", seed=1), run_of("tree", FLAT + 0.1, seed=0)).winner.run.folder.name == "tree-folds-0"


def test_without_an_assessment_there_is_a_winner_but_no_real_error():
    winner = group_of(run_of("tree", real=None), run_of("knn", real=None)).winner
    assert (winner.name, winner.real_error) == ("knn", None)


def test_the_luck_is_added_to_a_real_error_that_is_no_mean_of_the_rows_losses():
    """With data.time it is a forecast for the next window."""
    runs = [competitor(noise(1), *NESTED, *words) for words in ON_NOISE[:3]]

    def luck():
        group = group_of(*runs)
        return group.winner.real_error.estimate - group.entries[0].real_error.estimate

    before = luck()
    for run in runs:
        run.record["real_error"]["estimate"] += 0.2
    assert luck() == pytest.approx(before) and before > 0.01
