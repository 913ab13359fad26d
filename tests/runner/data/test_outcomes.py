"""What the reading does to a whole run."""

import numpy as np
import pandas as pd
import pytest

import bestk


def run(data, *overrides):
    return bestk.run(
        "assessment=none", "estimator.repeats=1", *overrides, data=data, target="y", record=False
    ).to_dict()


@pytest.mark.slow
def test_three_ways_of_saving_give_one_curve(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 3)).round(3), columns=list("abc"))
    frame["y"] = np.where(frame.a + rng.normal(size=80) > 0, "yes", "no")
    for separator, decimal in ",.", ";,", ";.":
        frame.to_csv(tmp_path / "table.csv", sep=separator, decimal=decimal, index=False)
        assert run(tmp_path / "table.csv")["curve"] == run(frame)["curve"]


def test_codes_declared_nominal_split_once_whatever_they_are_called():
    codes = np.arange(120) % 6 + 1
    first, second = (run(pd.DataFrame({"x": x, "y": codes % 2}), "data.nominal=[x]") for x in (codes, codes * 3 % 7))
    assert (first["chosen"]["k"], first["chosen"]["estimated"]) == (2, 0)
    assert first["curve"] == second["curve"]


def test_row_numbers_do_not_reveal_sorted_classes():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3))).assign(id=range(200), y=np.repeat([0, 1], 100))
    assert run(frame)["chosen"]["estimated"] == pytest.approx(0.5, abs=0.12)
    assert run(frame, "data.keep=[id]")["chosen"]["estimated"] < 0.02


@pytest.mark.slow
def test_copies_do_not_answer_for_each_other():
    rng = np.random.default_rng(0)
    frame = pd.concat([pd.DataFrame(rng.normal(size=(50, 3))).assign(y=rng.integers(2, size=50))] * 4)
    nearest = "learner=knn", "family.values=[1]"
    assert run(frame, *nearest)["chosen"]["estimated"] == pytest.approx(0.5, abs=0.2)
    assert run(frame, *nearest, "data.duplicates=independent")["chosen"]["estimated"] < 0.02
