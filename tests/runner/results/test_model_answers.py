"""Thresholds, intervals and several labels, from a run to its stored model and to `bestk predict`."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, hamming_loss

import bestk
from runner.cli.predict import main

QUICK = ("estimator.repeats=1", "assessment=bbc", "tracking=none")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def patients(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=["age", "sugar", "weight"])
    noisy = frame + 0.5 * rng.normal(size=frame.shape)
    return frame.assign(
        kidney=np.where(noisy.sugar > 1.2, "yes", "no"), eye=noisy.age > 0, cost=np.exp(noisy.weight + 3).round(2)
    )


def printed(capsys, frame, *flags):
    frame.to_csv("new.csv", index=False)
    capsys.readouterr()
    assert main(["latest", "new.csv", *flags]) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def test_the_f1_threshold_is_stored_with_the_model(capsys):
    result, new = bestk.run("loss=f1", "learner=lda", *QUICK, data=patients(600), target="kidney"), patients(500, 1)
    model, threshold = bestk.load(result.folder), result.record["goal"]["thresholds"]["yes"]
    assert threshold < 0.45
    assert ((model.predict(new) == "yes") == (model.predict_proba(new)["yes"] > threshold)).all()
    assert printed(capsys, new, "--rank").eval("prediction == rank_1").all()


@pytest.mark.parametrize("loss", ["squared", "squared_log", "poisson", "quantile"])
def test_intervals_are_the_same_in_python_and_on_the_command_line(loss, capsys):
    result, new = bestk.run(f"loss={loss}", *QUICK, data=patients(600), target="cost"), patients(1500, 1)
    new.index += 7
    ends, table = result.model.predict_interval(new, level=0.8), printed(capsys, new, "--interval", "0.8")
    assert list(ends) == ["lower", "upper"] and ends.index.equals(new.index) and ends.lower.min() >= 0
    np.testing.assert_allclose(table[["lower", "upper"]], ends)
    np.testing.assert_allclose(table.prediction, result.model.predict(new))
    assert new.cost.between(ends.lower, ends.upper).mean() == pytest.approx(0.8, abs=0.05)
    assert result.model.predict_interval(new[:0]).shape == (0, 2)


def test_a_loss_for_amounts_takes_small_counts_as_amounts():
    frame = patients(100).assign(visits=np.arange(100) % 4)
    losses = ("auto", "poisson", "quantile")
    runs = [bestk.run(f"loss={loss}", *QUICK, data=frame, target="visits", record=False) for loss in losses]
    assert [run.record["data"]["task"] for run in runs] == ["classification", "regression", "regression"]


def test_a_model_of_classes_has_no_intervals():
    model = bestk.run(*QUICK, data=patients(100), target="eye", record=False).model
    with pytest.raises(bestk.BestkError, match="Intervals are for amounts"):
        model.predict_interval(patients(3))


@pytest.mark.parametrize("loss", ["hamming", "subset", "f1", "auc", "brier"])
def test_several_labels_come_back_in_their_own_words(loss, capsys):
    labels, new = ["kidney", "eye"], patients(2000, 1)
    result = bestk.run(f"loss={loss}", *QUICK, data=patients(600, 2), target=labels)
    given, table = bestk.load(result.folder).predict(new), printed(capsys, new, "--proba")
    assert list(given) == labels == list(result.record["diagnostics"]["per_label"])
    assert given.equals(result.model.predict(new)) and set(given.kidney) == {"no", "yes"} and given.eye.dtype == bool
    assert (table.prediction_kidney == given.kidney).all() and (table.prediction_eye == given.eye).all()
    np.testing.assert_allclose(table[["probability_kidney", "probability_eye"]], result.model.predict_proba(new))
    truth, flags = (np.column_stack([each.kidney == "yes", each.eye]) for each in (new, given))
    errors = {
        "hamming": hamming_loss(truth, flags),
        "subset": (truth != flags).any(axis=1).mean(),
        "f1": 1 - f1_score(truth, flags, average="macro"),
    }
    stated = result.record["real_error"]
    assert stated["low"] < errors.get(loss, stated["estimate"]) < stated["high"] < result.record["baseline"]
