import numpy as np
import pandas as pd
import pytest

from learners.core.errors import BestkError
from runner.data.sources import Frame


@pytest.fixture
def read_labels(read):
    def read_labels(labels, **options):
        return read("x,y\n" + "".join(f"{row % 7}.5,{label}\n" for row, label in enumerate(labels)), **options)

    return read_labels


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["None", "Mild", "Severe"], {"None", "Mild", "Severe"}),
        (["NA", "EU", "null"], {"NA", "EU", "null"}),
        (["None", "1", "2"], {"None", "1", "2"}),
        (["unknown", "1", "2"], {"unknown", "1", "2"}),
        (["9007199254740992", "9007199254740993"], {9007199254740992, 9007199254740993}),
        (["007", "07", "7"], {"007", "07", "7"}),
        (["+", "-"], {"+", "-"}),
        (["-1", "1"], {-1, 1}),
        (["1.0", "2.0", "3.0"], {1, 2, 3}),
        (["0.5", "1.5"], {0.5, 1.5}),
        (["True", "False"], {True, False}),
        (["TRUE", "FALSE"], {"TRUE", "FALSE"}),
    ],
)
def test_labels_are_the_users_own(read_labels, labels, classes):
    dataset = read_labels(labels * 10)
    assert set(map(repr, dataset.table.schema.target.labels)) == set(map(repr, classes))
    assert dataset.summary["rows"] == 10 * len(labels)


@pytest.mark.parametrize("labels", [[1, 2], [1.0, 2.0], ["1", "2"], [True, False], ["True", "False"]])
@pytest.mark.parametrize("dtype", [None, "category"])
def test_a_frames_labels_keep_their_type(labels, dtype):
    frame = pd.DataFrame({"x": np.arange(10) / 3, "y": pd.Series(labels * 5, dtype=dtype)})
    assert sorted(map(repr, Frame(frame, target="y").load(0).table.schema.target.labels)) == sorted(map(repr, labels))


@pytest.mark.parametrize("labels", [["a", "b", "", "?"], ["0", "1", "NA", " "], ["0.5", "1.25", "inf", "nan"]])
def test_rows_with_no_label_are_counted_and_left_out(read_labels, labels):
    summary = read_labels(labels * 5).summary
    assert (summary["rows"], summary["unlabelled_rows"]) == (10, 10)


def test_the_task_is_inferred_and_can_be_set(read_labels):
    few, many = [row % 5 for row in range(100)], [row % 20 for row in range(100)]
    assert read_labels(few).summary["task"] == "classification"
    assert read_labels(many).summary["task"] == "regression"
    assert read_labels([code / 4 for code in few]).summary["task"] == "regression"
    assert read_labels(few, task="regression").table.y.tolist() == few
    assert len(read_labels(many, task="classification").summary["classes"]) == 20
    assert len(read_labels(many, nominal=("y",)).summary["classes"]) == 20


def test_a_stray_word_in_an_amount_costs_its_row(read_labels):
    dataset = read_labels([*(row * row / 8 for row in range(40)), "tbd"])
    assert dataset.summary["unlabelled_rows"] == 1
    assert "'tbd' in row 41" in dataset.warnings[0]


def test_labels_that_differ_by_case_need_a_decision(read_labels):
    labels = ["Yes", "no", "yes", "yes"] * 3
    with pytest.raises(BestkError, match=r"'y'.*'Yes' and 'yes'.*data\.case=merge"):
        read_labels(labels)
    assert read_labels(labels, case="merge").summary["classes"] == {"no": 3, "yes": 9}
    assert len(read_labels(labels, case="distinct").summary["classes"]) == 3


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["a"] * 9, {}, "only one class, 'a'"),
        ([""] * 9, {}, "empty in every row"),
        (["a", "b"] * 9, {"task": "regression"}, "Regression needs numbers"),
        ([f"name{row}" for row in range(50)], {}, "like an identifier"),
        ([f"c{row % 1001}" for row in range(3000)], {}, "the limit is 1,000"),
        (["a", "b"], {"target": None}, "data.target=NAME. The columns: x, y"),
        (["a", "b"], {"target": "yy"}, "no column 'yy'. Did you mean 'y'"),
        (["a", "b"], {"ignore": ("z",)}, "data.ignore: there is no column 'z'"),
        (["a", "b"], {"ignore": ("y",)}, "both data.target and data.ignore"),
        (["a", "b"], {"ignore": ("x",)}, "No column is left"),
    ],
)
def test_refusals(read_labels, labels, options, message):
    with pytest.raises(BestkError, match=message):
        read_labels(labels, **options)


def test_labels_that_are_one_number_stay_two(read_labels):
    assert set(read_labels(["1.1", "1.10"] * 9).summary["classes"]) == {"1.1", "1.10"}
    assert len(read_labels(["1", "1.0", "2"] * 9).summary["classes"]) == 2
    sections = ["1.1", "1.2", "1.9", "1.10"] * 9
    with pytest.raises(BestkError, match=r"both '1\.1' and '1\.10'.*data\.task"):
        read_labels(sections)
    assert len(read_labels(sections, task="classification").summary["classes"]) == 4
    assert read_labels(sections, task="regression").table.y[3] == 1.1


@pytest.mark.parametrize("gap", ["NA", "NULL"])
@pytest.mark.parametrize(("separator", "newline"), [(",", "\n"), (" ", "\n"), ("\t", "\r")])
def test_a_bare_word_among_quoted_labels_is_no_label(read, gap, separator, newline):
    rows = "".join(f"{row % 7}.5,{label}\n" for row, label in enumerate([gap, '"no"', '"yes"', '"NA"'] * 8))
    content = ('"x","y"\n' + rows).replace(",", separator).replace("\n", newline)
    assert read(content).summary["classes"] == {"NA": 8, "no": 8, "yes": 8}


def test_a_bare_word_is_a_label_where_only_some_text_needs_quotes(read_labels):
    assert len(read_labels(["NA", '"Korea, South"'] * 8).summary["classes"]) == 2
    assert len(read_labels(["NA", '"FR"', "DE"] * 8).summary["classes"]) == 3


@pytest.mark.parametrize("name", ["label", "rings", "classe"])
@pytest.mark.parametrize("seed", range(3))
def test_many_whole_numbers_are_classes_where_the_predictors_show_no_order_in_them(name, seed):
    rng = np.random.default_rng(seed)
    y, noise = rng.integers(20, size=400), rng.normal(size=(400, 4))
    for x, task in (rng.normal(size=(20, 4))[y], "classification"), (np.sqrt(y)[:, None], "regression"):
        assert Frame(pd.DataFrame(x + noise).assign(**{name: y}), target=name).load(0).summary["task"] == task


def test_a_class_code_that_may_stand_for_missing_is_told(read_labels):
    assert "data.missing=[-999]" in read_labels([0, 1, -999] * 9).warnings[0]
    assert read_labels([0, 1, -999] * 9, missing=(-999,)).summary["classes"] == {"0": 9, "1": 9}
