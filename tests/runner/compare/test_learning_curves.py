import numpy as np
import pandas as pd
import pytest

import bestk
from tests.runner.compare.made_up import entries_of, json_of, on_rows, said_of

FALLING = {200: 0.34, 400: 0.26, 800: 0.2, 1600: 0.16}
FLAT_CURVE = {1000: 0.2, 2000: 0.2, 4000: 0.2, 8000: 0.2}
QUICK = ["estimator.folds=5", "estimator.repeats=1", "assessment=bbc"]


def outlook_of(*runs):
    (curve,) = json_of(*runs)["learning_curves"]
    return curve["more_rows_help"]


def test_it_quotes_every_size_that_its_outlook_rests_on():
    said = said_of(*on_rows({10: 0.45} | FALLING))
    assert "is 34.0% on 200 rows, 26.0% on 400 rows, 20.0% on 800 rows, 16.0% on 1,600 rows." in said


@pytest.mark.parametrize(
    ("errors", "outlook"),
    [
        (FALLING, "likely"),
        ({100: 0.4, 1000: 0.15}, "likely"),
        (FLAT_CURVE, "unlikely"),
        ({30: 0.5, 60: 0.5, 120: 0.5, 250: 0.5, 400: 0.45} | FLAT_CURVE, "unlikely"),
        ({30: 0.5, 60: 0.5, 120: 0.5, 250: 0.48, 500: 0.4, 1000: 0.3, 2000: 0.2}, "likely"),
        ({100: 0.1, 200: 0.01, 400: 0}, "unlikely"),
        ({100: 0.22, 120: 0.2}, "unclear"),
    ],
    ids=["falling", "two sizes", "flat", "fell, then flat", "flat, then falling", "no errors left", "too close"],
)
def test_the_outlook_follows_the_end_of_the_curve(errors, outlook):
    assert outlook_of(*on_rows(errors)) == outlook


@pytest.mark.parametrize(("signal", "outlook"), [("none", "unlikely"), ("unclear", "unclear")])
def test_a_slope_counts_for_nothing_until_the_baseline_is_beaten(signal, outlook):
    runs = on_rows({50: 0.65, 100: 0.55, 200: 0.47}, beats_baseline=False, signal=signal)
    assert outlook_of(*runs) == outlook
    assert "On 200 rows it cannot be told from the majority rule" in said_of(*runs)


def test_a_curve_is_one_table_of_sizes_and_the_model_on_the_most_rows_is_recommended():
    runs = on_rows(FALLING, whole=1600)[::-1]
    said = said_of(*runs)
    assert "Leaderboard" not in said and said.endswith("More rows are likely to help.")
    board = json_of(*runs)
    points = board["learning_curves"][0]["points"]
    assert {point["rows"]: point["real_error"]["estimate"] for point in points} == pytest.approx(FALLING)
    assert ([point["rows"] for point in points], board["best"]) == (list(FALLING), board["groups"][0]["winner"])


def test_each_learner_has_a_curve_and_only_the_most_rows_a_leaderboard():
    runs = [*on_rows(dict.fromkeys(FALLING, 0.25), "lda"), *on_rows(FALLING)]
    assert [curve["name"] for curve in json_of(*runs)["learning_curves"]] == ["tree", "lda"]
    assert said_of(*runs).count("Leaderboard for") == said_of(*runs).count("Leaderboard for patients.csv: 1,600") == 1


@pytest.mark.parametrize(("whole", "samples"), [(10**9, 4), (200, 1.6), (100, 1)])
def test_seeds_narrow_an_interval_only_as_far_as_their_subsets_differ(whole, samples):
    runs = [run for seed in range(4) for run in on_rows({100: 0.2}, seed=seed, whole=whole, half_width=0.1)]
    assert entries_of(*runs)["tree"].real_error.high == pytest.approx(0.2 + 0.1 / samples**0.5)


def sweep_of(frame, rows, *words):
    return bestk.sweep(f"data.rows={rows}", *QUICK, *words, data=frame, target="y", record=False)


@pytest.mark.parametrize(
    ("truth", "rows", "outlook"),
    [
        (lambda x, rng: x.sum(axis=1) + np.sin(6 * x[:, 0]), "50,100,200,400", "likely"),
        (lambda x, rng: (x[:, 0] > 0.5) + 0.5 * rng.normal(size=len(x)), "1000,4000,16000", "unlikely"),
        (lambda x, rng: rng.normal(size=len(x)), "100,200,400", "unlikely"),
    ],
    ids=["still falling", "at its floor", "noise"],
)
def test_real_sweeps_whose_answer_is_known(truth, rows, outlook):
    rng = np.random.default_rng(0)
    x = rng.random((16_000, 3)).round(3)
    frame = pd.DataFrame(x, columns=list("abc")).assign(y=truth(x, rng))
    (curve,) = sweep_of(frame, rows, "family=depth").to_dict()["learning_curves"]
    assert curve["more_rows_help"] == outlook


def test_whole_groups_and_sizes_past_the_table_still_give_one_point_for_each_size():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=200), "ward": rng.integers(25, size=200)})
    board = sweep_of(frame.assign(y=frame.a > 0), "80,200,300", "data.group=ward", "seed=0,1,2")
    content = board.to_dict()
    assert [len(group["entries"][0]["runs"]) for group in content["groups"]] == [3, 3]
    fewer, most = (point["rows"] for point in content["learning_curves"][0]["points"])
    assert 60 < fewer <= 80 and most == board.best.to_dict()["data"]["rows"] == 200


def test_on_a_population_the_true_errors_and_the_bayes_error_decide():
    board = bestk.sweep("data=led", "learner=naive_bayes", "data.rows=50,200,800", *QUICK, record=False)
    assert "more rows are unlikely to help much. Its true error is" in repr(board)
