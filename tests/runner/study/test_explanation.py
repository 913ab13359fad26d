import numpy as np
import pandas as pd
import pytest

import bestk
from runner.data.arrow import text_array
from runner.data.types.levels import Levels
from runner.data.types.words import words_of
from runner.report.page import report_page
from runner.study import study
from runner.study.explanation.swapping import with_texts_of
from runner.study.search import tuner


def numbers(n_rows=600, n_columns=5, seed=0):
    """With a column of noise in the target that no model is given."""
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(n_rows, n_columns))).add_prefix("x"), random.normal(size=n_rows)


def run(frame, *options, target="y"):
    return bestk.run("n_jobs=1", *options, data=frame, target=target, record=False).record


def by_column(record, part="importances"):
    return {each["column"]: each for each in record["explanation"][part]}


def test_a_linear_population_has_known_rises_and_slopes():
    frame, noise = numbers(3000)
    record = run(frame.assign(y=2 * frame.x0 - frame.x1 + noise), "learner=linear")
    rises, effects = by_column(record), by_column(record, "effects")
    for name, slope in {"x0": 2, "x1": -1}.items():
        assert rises[name]["low"] < 2 * slope**2 < rises[name]["high"] < 1.4 * 2 * slope**2
        assert np.polyfit(effects[name]["values"], effects[name]["answers"], 1)[0] == pytest.approx(slope, rel=0.1)
    assert record["importances"]["x0"] == pytest.approx(0.8, abs=0.05)
    assert sum(record["importances"].values()) == pytest.approx(1)


@pytest.mark.parametrize(
    "options",
    [
        "learner=tree",
        "learner=knn",
        "learner=knn estimator=loo",
        "learner=lda loss=auc",
        "learner=lda loss=f1",
        "learner=lda loss=balanced estimator=bootstrap",
        "learner=naive_bayes loss=log estimator=holdout",
        pytest.param("learner=auto learner.candidates=[tree,lda]", marks=pytest.mark.slow),
        pytest.param("learner=auto learner.candidates=[tree,lda] estimator=holdout", marks=pytest.mark.slow),
    ],
)
def test_the_real_column_leads_and_noise_holds_zero(options):
    frame, noise = numbers()
    record = run(frame.assign(y=2 * frame.x2 + noise > 0), *options.split())
    first, *others = record["explanation"]["importances"]
    assert first["column"] == "x2" and first["low"] > 0
    assert all(each["low"] <= 0 <= each["high"] for each in others)
    answers = record["explanation"]["effects"][0]["answers"]
    assert abs(answers[-1] - answers[0]) > 0.4


def test_memorised_rows_earn_nothing():
    frame, noise = numbers(300)
    record = run(frame.assign(y=noise > 0), "learner=knn", "family.values=[1]")
    assert all(each["low"] < 0 for each in record["explanation"]["importances"])


def test_a_constant_is_said_to_use_no_column():
    frame, noise = numbers(50)
    record = run(frame.assign(y=noise), "learner=majority")
    assert record["importances"] is None and "It uses no column" in report_page(record, [])


def test_models_that_are_fitted_again_give_the_same(monkeypatch):
    frame, noise = numbers(200)
    frame = frame.assign(y=frame.x0 + noise > 0)
    kept = run(frame)["explanation"]
    monkeypatch.setattr(tuner, "KEPT_BYTES", 0)
    assert run(frame, "n_jobs=2")["explanation"] == kept


def test_weights_decide_which_rows_count():
    frame, noise = numbers(1000, 3)
    is_heavy = frame.x2 > 0
    frame = frame.assign(y=np.where(is_heavy, frame.x0, frame.x1) + noise / 9, w=np.where(is_heavy, 20, 1))
    shares = run(frame, "data.weight=w")["importances"]
    assert shares["x0"] > 5 * shares["x1"]


@pytest.mark.parametrize("learner", ["tree", "lda"])
def test_one_column_is_found_among_hundreds(learner):
    frame, noise = numbers(300, 200)
    record = run(frame.assign(y=3 * frame.x150 + noise > 0), f"learner={learner}", "estimator=holdout")
    assert record["explanation"]["importances"][0]["column"] == "x150" and len(record["importances"]) == 200


def test_texts_dates_levels_and_labels_reach_the_page():
    random = np.random.default_rng(0)
    is_good, ward = random.random(500) < 0.5, random.choice(["<b>", "east", "west"], 500)
    note, other = (list(map(" ".join, np.char.add("w", random.integers(99, size=(500, 6)).astype(str)))) for _ in "ab")
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=500), "D")
    frame = pd.DataFrame({"other": other, "note": note + np.where(is_good, " good", "").astype(object), "day": day})
    record = run(frame.assign(ward=ward, y=is_good, z=(day.day_of_week > 4) | (ward == "<b>")), target=["y", "z"])
    effects = by_column(record, "effects")
    assert set(effects) == {"note", "day (weekday)", "ward"}
    assert (effects["note"]["values"][0], effects["note"]["label"], effects["ward"]["label"]) == ("good", "y", "z")
    assert effects["note"]["answers"][0] > 0.9
    page = report_page(record, [])
    assert "Saturday" in page and "<span>&lt;b&gt;</span>" in page


def test_one_text_is_swapped_and_the_other_stays():
    words = words_of([Levels.of(text_array(texts)) for texts in (["aa bb", "cc"], ["dd", "ee ff"])])
    mixed = with_texts_of(words, np.array([0, 0, 0]), np.array([1, 1, 1]), np.array([-1, 0, 1]))
    found = [{mixed.spellings[word] for word in row} for row in np.split(mixed.word, mixed.first[1:-1])]
    assert [sorted(word for word in row if " " not in word) for row in found] == [
        ["aa", "bb", "dd"],
        ["cc", "dd"],
        ["aa", "bb", "ee", "ff"],
    ]


def test_gains_at_the_root_follow_their_definition():
    columns = {"ward": list("aabbccdd"), "age": [1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5]}
    columns["gap"] = [0.5, 0.5, None, None, 2.5, 2.5, None, None]
    frame = pd.DataFrame(columns).assign(y=list("nnnnyyyy"))
    root = run(frame, "estimator=loo")["root_splits"]
    found = {each["column"]: [each["gain"], each["gain_ratio"]] for each in root["columns"]}
    assert root["entropy"] == pytest.approx(1)
    assert np.array([found[name] for name in columns]) == pytest.approx(np.array([[1, 0.5], [1, 1], [0.5, 1 / 3]]))


def test_an_estimator_that_works_when_it_is_asked_is_asked_little(monkeypatch):
    from sklearn.neighbors import KNeighborsRegressor

    asked, predict = [], KNeighborsRegressor.predict
    monkeypatch.setattr(KNeighborsRegressor, "predict", lambda self, x: asked.append(len(x)) or predict(self, x))
    explain, before = study.explain, []
    monkeypatch.setattr(study, "explain", lambda *given: before.append(sum(asked)) or explain(*given))
    frame, noise = numbers(4000, 2)
    table = frame.assign(y=frame.x0 + noise)
    bestk.run("n_jobs=1", "assessment=none", learner=KNeighborsRegressor(), data=table, target="y", record=False)
    assert 0 < sum(asked) - before[0] < 0.2 * before[0]
