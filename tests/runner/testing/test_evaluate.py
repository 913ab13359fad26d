import json
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

import bestk
from benchmarks import agreement
from runner.results.model import Model
from runner.testing import answered, evaluate
from runner.testing.error import compare
from tests.runner.testing.made_up import FEATURES, result_of, rows

LABELS = ("sick", "tired")
NEW = rows(1500, 1)
COSTS = "loss.matrix={yes:{no:4}}"


def flags(frame):
    return np.column_stack([frame["sick"] == "yes", frame["tired"].astype(bool)])


def by_scikit_learn(model, loss, frame, weights):
    said, target, options = model.predict(frame), model.schema.target.name, {"sample_weight": weights}
    if target == "sick, tired":
        scores = {
            "hamming": lambda: metrics.hamming_loss(flags(frame), flags(said), **options),
            "subset": lambda: metrics.zero_one_loss(flags(frame), flags(said), **options),
            "f1": lambda: 1 - metrics.f1_score(flags(frame), flags(said), average="macro", **options),
            "auc": lambda: 1 - metrics.roc_auc_score(flags(frame), model.predict_proba(frame), **options),
        }
        return scores[loss]()
    y = frame[target]
    scores = {
        "zero_one": lambda: metrics.zero_one_loss(y, said, **options),
        "balanced": lambda: 1 - metrics.balanced_accuracy_score(y, said, **options),
        "costs": lambda: np.average((y != said) * np.where(y == "yes", 4, 1), weights=weights),
        "log": lambda: metrics.log_loss(y, model.predict_proba(frame), **options),
        "brier": lambda: metrics.brier_score_loss(y == "yes", model.predict_proba(frame)["yes"], **options),
        "auc": lambda: 1 - metrics.roc_auc_score(y == "yes", model.predict_proba(frame)["yes"], **options),
        "average_precision": lambda: (
            1 - metrics.average_precision_score(y == "yes", model.predict_proba(frame)["yes"], **options)
        ),
        "f1": lambda: 1 - metrics.f1_score(y == "yes", said == "yes", **options),
        "squared": lambda: metrics.mean_squared_error(y, said, **options),
        "absolute": lambda: metrics.mean_absolute_error(y, said, **options),
        "quantile": lambda: metrics.mean_pinball_loss(y, said, alpha=0.8, **options),
        "poisson": lambda: metrics.mean_poisson_deviance(y, said, **options),
        "squared_log": lambda: metrics.mean_squared_log_error(y, said, **options),
    }
    return scores[loss]()


CASES = [
    *(("grade", loss) for loss in ("zero_one", "balanced", "log")),
    *(("sick", loss) for loss in ("costs", "brier", "auc", "average_precision", "f1")),
    *(("cost", loss) for loss in ("squared", "absolute", "quantile", "poisson", "squared_log")),
    *((LABELS, loss) for loss in ("hamming", "subset", "f1", "auc")),
]


@pytest.mark.parametrize(("target", "loss"), CASES)
def test_the_error_is_scikit_learns_whether_the_rows_are_held_or_merged(target, loss, tmp_path, monkeypatch):
    settings = {"costs": [COSTS], "quantile": ["loss.level=0.8"]}.get(loss, [])
    result = result_of(target, f"loss={loss}", "data.weight=w", *settings)
    result.model.save(tmp_path)
    model, expected = Model.load(tmp_path), by_scikit_learn(result.model, loss, NEW, NEW["w"])
    whole = model.evaluate(NEW)
    assert json.loads(json.dumps(whole, allow_nan=False)) == whole
    assert (whole["rows"], whole["loss"], whole["promised"]) == (1500, loss, result.real_error)
    assert whole["error"]["low"] < whole["error"]["estimate"] == pytest.approx(expected) != whole["error"]["high"]

    monkeypatch.setattr(answered, "MOST_ROWS", 400)
    monkeypatch.setattr(evaluate, "BLOCK_CELLS", 1000)
    merged = model.evaluate(NEW)
    assert merged["error"]["estimate"] == pytest.approx(expected)
    assert merged["error"] == pytest.approx(whole["error"], rel=0.04)
    assert (merged["scores_rows"] == 1500) == (loss in ("auc", "average_precision"))
    for score in ("rmse", "mae") if target == "cost" else ("auc", "f1"):
        assert merged["scores"][score] == pytest.approx(whole["scores"][score], rel=0.08)
    if whole["scores"]["confusion"]:
        np.testing.assert_allclose(merged["scores"]["confusion"], whole["scores"]["confusion"])
    assert merged["digest"] == whole["digest"]


def test_a_count_of_mistakes_has_the_exact_interval_and_a_file_gives_what_its_frame_does(tmp_path):
    model = result_of("sick").model
    tested = model.evaluate(NEW)
    ends = binomtest(int((model.predict(NEW) != NEW["sick"]).sum()), len(NEW)).proportion_ci()
    assert (tested["error"]["low"], tested["error"]["high"]) == pytest.approx(tuple(ends))
    assert tested["agrees"] is True and tested["shifted"] == [] and tested["copies"] == 0
    NEW.iloc[::-1, ::-1].rename(columns=str.upper).to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    from_file = model.evaluate(tmp_path / "new.csv")
    assert (from_file["error"], from_file["digest"]) == (tested["error"], tested["digest"])


def test_the_same_rows_with_other_weights_are_another_test():
    model = result_of("sick", "data.weight=w").model
    same, turned, other = (model.evaluate(frame)["digest"] for frame in (NEW, NEW[::-1], NEW.assign(w=NEW["w"] + 1)))
    assert same == turned != other


def test_the_positive_class_is_that_of_training_though_it_is_the_commoner_here():
    frame, model = rows(600, 2, dose=2), result_of("sick", "loss=f1", "data.weight=w").model
    assert (frame["sick"] == "yes").mean() > 0.5
    assert model.evaluate(frame)["error"]["estimate"] == pytest.approx(by_scikit_learn(model, "f1", frame, frame["w"]))


def test_rows_of_one_group_tell_no_more_than_one_row():
    model, few = result_of("sick", "data.group=patient").model, NEW[:200].assign(patient=range(200))
    once, tenfold = (model.evaluate(frame)["error"] for frame in (few, pd.concat([few] * 10)))
    assert tenfold == pytest.approx(once, abs=0.005)
    with pytest.warns(UserWarning, match="lacks 'patient', which grouped"):
        ungrouped = model.evaluate(pd.concat([few] * 10).drop(columns="patient"))["error"]
    assert ungrouped["high"] - ungrouped["low"] < (once["high"] - once["low"]) / 2


@pytest.mark.filterwarnings("ignore:Column 'seen' lies far")
def test_a_column_that_has_moved_is_named_first_and_a_changed_target_is_not_blamed_on_one():
    model = result_of("cost").model
    tested = model.evaluate(NEW.assign(dose=NEW["dose"] + 2, town=NEW["town"].where(NEW.index % 3 > 0, "south")))
    assert (tested["agrees"], tested["comparison"], tested["target_shifts"]) == (False, "worse", [])
    assert [shift["column"] for shift in tested["shifted"]] == ["dose", "town"]
    assert tested["shifted"][0]["gained"].startswith("above") and tested["shifted"][1]["gained"] == "'south'"
    tested = model.evaluate(NEW.assign(cost=NEW["cost"] + 3))
    assert tested["shifted"] == [] and [shift["column"] for shift in tested["target_shifts"]] == ["cost"]
    later = model.evaluate(NEW.assign(seen=NEW["seen"] + pd.Timedelta(days=700), noise=NEW["noise"].mask(NEW["w"] > 2)))
    assert [(shift["column"], shift["gained"][:5]) for shift in later["shifted"]] == [
        ("seen", "after"),
        ("noise", "empty"),
    ]


def test_copies_are_counted_and_the_rest_are_scored_apart():
    model, trained = result_of("sick").model, rows(400, 0)
    relabelled = trained[100:110].assign(sick=lambda frame: frame["sick"].map({"yes": "no", "no": "yes"}))
    fresh = pd.concat([NEW[:300], relabelled])
    tested = model.evaluate(pd.concat([fresh, trained[:37]]))
    assert tested["copies"] == 37 and tested["error_without_copies"] == model.evaluate(fresh)["error"]
    assert model.evaluate(trained)["copies"] == 400


def test_equal_rows_are_no_surprise_where_the_columns_have_few_values():
    def coins(seed):
        frame = pd.DataFrame(np.random.default_rng(seed).integers(0, 2, (300, 8)), columns=list("abcdefgh"))
        return frame.assign(h=frame["a"] & (frame["b"] | frame["h"]))

    tested = bestk.run("assessment=none", data=coins(0), target="h", record=False).model.evaluate(coins(1))
    assert tested["copies"] == pytest.approx(tested["expected_copies"], rel=0.1) and tested["copies"] > 200
    assert tested["error_without_copies"] is tested["promised"] is tested["agrees"] is None


def test_free_text_is_scored_and_its_copies_and_new_words_are_found():
    def reviews(seed, filler):
        rng = np.random.default_rng(seed)
        liked, words = rng.random(300) < 0.5, [f"{filler}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
        texts = [" ".join([*rng.choice(words, 8), "good" if each else "bad"]) for each in liked]
        return pd.DataFrame({"review": texts, "liked": liked})

    words = ["learner=naive_bayes", "data.text=[review]", "assessment=bbc"]
    model = bestk.run(*words, data=reviews(0, "film"), target="liked", record=False).model
    tested = model.evaluate(pd.concat([reviews(1, "film"), reviews(0, "film")[:12]]))
    assert (tested["error"]["estimate"], tested["copies"], tested["shifted"]) == (0, 12, [])
    assert [shift["column"] for shift in model.evaluate(reviews(1, "book"))["shifted"]] == ["review"]


def test_an_empty_cell_is_no_only_where_training_had_ticks():
    def ticked(frame):
        return frame[[*FEATURES, *LABELS]].assign(sick=frame["sick"].where(frame["sick"] == "yes"))

    model = bestk.run("assessment=none", data=ticked(rows(200, 0)), target=list(LABELS), record=False).model
    assert model.evaluate(ticked(NEW))["error"] == model.evaluate(NEW.assign(tired=NEW["tired"] * 1))["error"]
    with pytest.warns(UserWarning, match="Left out"):
        tested = result_of(LABELS, "loss=hamming", "data.weight=w").model.evaluate(ticked(NEW).assign(w=1))
    assert tested["rows"] == 1500 - tested["unlabelled_rows"] == (NEW["sick"] == "yes").sum()


@pytest.mark.parametrize(
    ("run", "frame", "message"),
    [
        (["sick"], NEW.rename(columns={"sick": "sik"}), "lacks the target, 'sick'.*Did you mean 'sik'"),
        (["sick"], NEW.assign(sick=NEW["sick"].mask(NEW.index == 6, "Yes")), "'Yes' in row 7.*Did you mean 'yes'"),
        (["sick"], NEW.assign(sick=None), "No row has a value of 'sick'"),
        (["sick"], NEW[:0], "No row has a value of 'sick'"),
        (["cost"], NEW.assign(cost="high"), "held numbers in training"),
        (["sick", "loss=auc", "data.weight=w"], NEW[NEW["sick"] == "yes"], "needs rows with 'yes' and rows without"),
        (["sick", "loss=auc", "data.weight=w"], NEW.assign(w=-1), "a negative weight"),
        (["sick", "loss=auc", "data.weight=w"], NEW.assign(w=0), "weight above 0"),
        (["cost", "loss=poisson", "data.weight=w"], NEW.assign(cost=-1), "amounts of 0 or more"),
    ],
)
def test_rows_that_cannot_be_scored_are_refused_with_the_cause(run, frame, message):
    with pytest.raises(bestk.BestkError, match=message):
        result_of(*run).model.evaluate(frame)


@pytest.mark.parametrize("run", [["sick"], ["cost"], ["grade", "loss=balanced", "data.weight=w"]])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_single_row_gives_a_wide_interval(run):
    tested = result_of(*run).model.evaluate(NEW[:1])
    assert tested["agrees"] and tested["shifted"] == []
    json.dumps(tested, allow_nan=False)


def test_a_saved_or_pickled_model_can_tell_nothing_of_any_training_row(tmp_path):
    model, trained = result_of("cost").model, rows(400, 0)
    model.save(tmp_path)
    assert all(
        other.evaluate(trained)["copies"] is None for other in (Model.load(tmp_path), pickle.loads(pickle.dumps(model)))
    )
    edges = {edge for histogram in model.reference["histograms"] for edge in histogram["edges"] or []}
    assert len(edges) > 30 and not edges & {*trained["dose"], *trained["noise"], *trained["cost"]}


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(answered, "MOST_ROWS", 5000)
    monkeypatch.setattr("runner.data.formats.parquet.CHUNK_CELLS", 50_000)
    model, peaks = result_of("sick").model, []
    model.evaluate(NEW)
    for copies in (20, 120):
        pd.concat([NEW] * copies).to_parquet(tmp_path / "new.parquet", index=False)
        tracemalloc.start()
        tested = model.evaluate(tmp_path / "new.parquet")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert tested["rows"] == np.sum(tested["scores"]["confusion"]) == 1500 * copies
    assert peaks[1] < 1.2 * peaks[0]


def test_errors_that_come_in_runs_of_time_widen_the_interval():
    model = result_of("cost", "data.time=seen").model
    drifting = NEW.assign(cost=model.predict(NEW) + 1 + np.sin(NEW["seen"].dt.day_of_year / 20))
    timed, untimed = (
        model.evaluate(frame)["error"] for frame in (drifting, drifting.assign(seen=drifting["seen"][1:]))
    )
    assert timed["high"] - timed["low"] > 2 * (untimed["high"] - untimed["low"])


def test_a_gap_counts_only_beyond_the_noise_of_both_errors():
    promised = {"estimate": 0.2, "low": 0.19, "high": 0.23, "method": "bbc"}
    found = [{"estimate": each, "low": each - 0.04, "high": each + 0.04} for each in (0.15, 0.16, 0.249, 0.251)]
    assert [compare(error, promised) for error in found] == ["better", "agrees", "agrees", "worse"]


@pytest.mark.slow
def test_false_alarms_are_rare_and_a_moved_column_is_named(monkeypatch):
    monkeypatch.setattr(agreement, "TEST_ROWS", (400,))
    rates = agreement.rates("squared", 20)
    assert rates["alarm, 400 rows"] <= 0.15 and rates["column named"] <= 0.15
    assert rates["shift: worse"] >= 0.9 and rates["shift: named first"] == 1
