import numpy as np
import pytest

import bestk
from learners.core.errors import BestkError
from runner.populations.written import Written

A = {"probability": 0.5, "class": "a", "x": 1}
B = {"probability": 0.5, "class": "b", "x": 2}
XOR = """\
defaults: [finite, _self_]
name: xor
target: odd
cases:
  - {probability: 0.25, a: 0, b: 0, odd: {no: 0.9, yes: 0.1}}
  - {probability: 0.25, a: 0, b: 1, odd: {no: 0.1, yes: 0.9}}
  - {probability: 0.25, a: 1, b: 0, odd: {no: 0.1, yes: 0.9}}
  - {probability: 0.25, a: 1, b: 1, odd: {no: 0.9, yes: 0.1}}
"""


def test_a_user_s_yaml_file_runs(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "xor.yaml").write_text(XOR)
    record = bestk.run("data=xor", "data.rows=120", "assessment=none", config_dir=tmp_path, record=False).to_dict()
    assert (record["data"]["name"], record["data"]["rows"], record["data"]["numeric"]) == ("xor", 120, ["a", "b"])
    assert (record["chosen"]["k"], record["chosen"]["true"]) == (4, pytest.approx(0.1))
    assert record["population"]["rules"] == {"majority": 0.5, "maximum_likelihood": 0.1, "bayes": 0.1}


def test_rows_are_drawn_with_the_chances_written():
    cases = (
        A | {"probability": 0.2, "x": {1: 0.25, 3: 0.75}},
        B | {"probability": 0.8},
        B | {"probability": 0, "x": 8},
    )
    x, y = Written(cases=cases).draw(20_000, np.random.default_rng(0))
    rows, counts = np.unique(np.column_stack([x, y]), axis=0, return_counts=True)
    assert rows.tolist() == [[1, 0], [2, 1], [3, 0]]
    assert counts / 20_000 == pytest.approx([0.05, 0.8, 0.15], abs=0.01)


def test_numbers_can_be_codes():
    assert Written(cases=(A, B), nominal=("x",)).load(0).table.schema.columns[0].levels == ("1", "2")


def test_populations_that_differ_in_their_cases_are_not_taken_for_each_other():
    assert len({Written(cases=(A, B)), Written(cases=(A, B)), Written(cases=(A, B | {"x": 3}))}) == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cases": ()}, "data.cases is empty"),
        ({"target": "clas"}, "Did you mean 'class'"),
        ({"nominal": ("z",)}, "data.nominal names 'z'"),
        ({"cases": (A, B | {"z": 1})}, "Case 1 of data.cases has no 'z'"),
        ({"cases": (A, {"class": "b", "x": 2})}, "Case 2 of data.cases has no 'probability'"),
        ({"cases": (A, B | {"probability": 0.4})}, "add up to 0.9"),
        ({"cases": (A | {"probability": 1.5}, B | {"probability": -0.5})}, "numbers from 0 to 1"),
        ({"cases": (A, B | {"probability": "1/2"})}, "numbers from 0 to 1"),
        ({"cases": (A, B | {"x": {1: 0.5, 2: 0.6}})}, "'x' in case 2 of data.cases add up to 1.1"),
        ({"cases": (A, B | {"x": [1, 2]})}, "must be one value"),
        ({"cases": (A, B | {"x": float("nan")})}, "must be one value"),
        ({"cases": (A | {"x": False}, B | {"x": "maybe"})}, "mixes words, numbers or booleans"),
        ({"cases": (A, A)}, "'class' has one value"),
        ({"cases": ({"probability": 1, "class": {"a": 0.5, "b": 0.5}},)}, "Add a column"),
        ({"task": "regression"}, "needs numbers"),
    ],
)
def test_a_distribution_that_is_none_is_refused(settings, message):
    with pytest.raises(BestkError, match=message):
        Written(**{"cases": (A, B)} | settings)
