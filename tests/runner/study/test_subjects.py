"""Where a column names a subject with many rows, the error on unseen subjects is given too."""

import numpy as np
import pandas as pd
import pytest

import bestk
from learners.core.schema import Column
from learners.core.table import make_table
from learners.core.target import Labels
from runner.study.metrics.options import NamedLoss
from tests.studies import study


def panel(n_subjects=15, rows_each=16, seed=0):
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(n_subjects), rows_each)
    frame = pd.DataFrame({"x": rng.normal(size=len(who)), "q7": who + 101})
    return frame.assign(y=frame.x + 8 * rng.normal(size=n_subjects)[who] + 0.3 * rng.normal(size=len(who)))


def run(frame, *words):
    return bestk.run(*words, data=frame, target="y", record=False)


def ill_by_subject(numbered_by_class, has_traits, is_shuffled):
    rng, who = np.random.default_rng(0), np.repeat(np.arange(30), 8)
    is_ill = np.arange(30) < 15 if numbered_by_class else rng.permutation(30) < 15
    pitch = has_traits * 5 * rng.normal(size=30)[who] + rng.normal(size=240)
    frame = pd.DataFrame({"pitch": pitch, "q7": who, "y": np.where(is_ill[who], "ill", "well")})
    return frame.sample(frac=1, random_state=0) if is_shuffled else frame


def test_the_verdict_gives_both_figures_and_the_key_that_gives_the_second():
    result, grouped = run(panel()), run(panel(), "data.group=q7")
    unseen = result.to_dict()["unseen_subjects"]
    assert (unseen["column"], unseen["subjects"], grouped.to_dict()["unseen_subjects"]) == ("q7", 15, None)
    assert unseen["real_error"] == pytest.approx(grouped.real_error)
    assert unseen["real_error"]["estimate"] > 30 * result.real_error["estimate"]
    (sentence,) = (each for each in result.verdict if "data.group=q7" in each)
    assert f"{unseen['real_error']['estimate'] ** 0.5:.3f}"[:3] in sentence


@pytest.mark.parametrize(
    ("frame", "learner"),
    [
        (panel().sample(frac=1, random_state=0), "tree"),
        (panel(6, 40), "tree"),
        (panel(80, 5), "tree"),
        (panel().assign(q7=lambda frame: "P" + frame.q7.astype(str)), "polynomial"),
        (panel().assign(q7=lambda frame: (frame.q7 * 7919 % 1000).mask(frame.index % 50 == 0)), "knn"),
        (ill_by_subject(False, False, True), "tree"),
        (ill_by_subject(True, False, False), "tree"),
        (ill_by_subject(True, True, True), "tree"),
    ],
)
def test_a_subject_is_found_by_its_values(frame, learner):
    assert run(frame, f"learner={learner}").to_dict()["unseen_subjects"]["column"] == "q7"


@pytest.mark.parametrize(
    "effect",
    [lambda dose: 3 * dose, lambda dose: (dose - 108) ** 2, lambda dose: 20 * (dose > 107), lambda dose: 0 * dose],
)
def test_a_dose_that_is_given_many_times_is_no_subject(effect):
    frame = panel()
    frame["y"] = frame.x + effect(frame.q7) + 0.3 * np.random.default_rng(1).normal(size=len(frame))
    assert run(frame).to_dict()["unseen_subjects"] is None


def test_a_category_of_few_levels_is_no_subject():
    frame = panel(5, 50).sample(frac=1, random_state=0).assign(q7=lambda frame: "c" + frame.q7.astype(str))
    assert run(frame).to_dict()["unseen_subjects"] is None


@pytest.mark.parametrize("name", ["q7", "patient_id"])
def test_a_subject_known_by_its_traits_alone_is_found(name):
    rng, who = np.random.default_rng(0), np.repeat(np.arange(40), 6)
    frame = pd.DataFrame(rng.normal(size=(40, 25))[who] + 0.1 * rng.normal(size=(240, 25))).add_prefix("trait")
    frame = frame.assign(**{name: who}, y=rng.choice(["ill", "well"], 40)[who])
    assert run(frame).to_dict()["unseen_subjects"]["column"] == name


@pytest.mark.slow
@pytest.mark.parametrize("loss", ["hamming", "subset"])
def test_subjects_are_found_under_several_labels(loss):
    rng, subject = np.random.default_rng(0), np.arange(240) // 8
    x = np.column_stack([subject, rng.normal(size=240)])
    target = Labels(("a", "b"), ((0, 1), (0, 1)))
    table = make_table(x, rng.random((30, 2))[subject] < 0.4, [Column("subject"), Column("noise")], target)
    assert study(table, loss=NamedLoss(name=loss))["unseen_subjects"]["column"] == "subject"
