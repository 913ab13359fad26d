"""A target of several yes-or-no columns."""

import numpy as np
import pandas as pd
import pytest

from learners.core.errors import BestkError
from learners.core.loss import LabelsLoss
from runner.config.call import plan_call
from runner.data.sources import Frame
from runner.results.model_entries import entries_of, read_entries

RNG = np.random.default_rng(0)
X = RNG.normal(size=(80, 2))
FLAGS = RNG.random((80, 3)) < [0.5, 0.3, 0.1]


def frame(no=0, yes=1):
    labels = {name: [yes if flag else no for flag in flags] for name, flags in zip("abc", FLAGS.T, strict=True)}
    return pd.DataFrame({"u": X[:, 0], "v": X[:, 1], **labels})


def load(rows, **options):
    return Frame(rows, target=("a", "b", "c"), **options).load(0)


@pytest.mark.parametrize(
    "spelling", [(0, 1), (-1, 1), (False, True), ("No", "Yes"), ("N", "Y"), ("FALSE", "TRUE"), ("-", "+"), ("", "x")]
)
def test_labels_are_flags_that_remember_how_they_were_written(read, spelling):
    for dataset in load(frame(*spelling)), read(frame(*spelling).to_csv(index=False), target=("a", "b", "c")):
        schema = dataset.table.schema
        np.testing.assert_array_equal(dataset.table.y, FLAGS)
        assert repr(schema.target.spellings) == repr((spelling,) * 3)
        assert dataset.summary["digest"] == load(frame()).summary["digest"]
        assert dataset.summary["classes"] == dict(zip("abc", FLAGS.sum(axis=0), strict=True))
        assert read_entries(entries_of(schema, LabelsLoss.named("hamming"), None))[0] == schema


def test_a_row_that_lacks_a_label_is_left_out_unless_only_yes_is_ever_written():
    rows = frame("no", "yes")
    rows.loc[3, "a"], rows.loc[5, "b"] = None, "-"
    dataset = load(rows.assign(c=rows["c"].where(FLAGS[:, 2])))
    np.testing.assert_array_equal(dataset.table.y, np.delete(FLAGS, [3, 5], axis=0))
    assert (dataset.summary["unlabelled_rows"], dataset.table.schema.target.spellings[2]) == (2, ("no", "yes"))
    assert "An empty cell means no in 'c'" in dataset.summary["notes"][0]


def test_other_words_need_data_positive():
    with pytest.raises(BestkError, match=r"'a' holds .*'oui'.*data\.positive"):
        load(frame("non", "oui"))
    np.testing.assert_array_equal(load(frame("non", "oui").assign(c=FLAGS[:, 2]), positive="Oui").table.y, FLAGS)


@pytest.mark.parametrize(
    "cells", [X[:, 0], np.arange(80) % 3, np.arange(80) % 3 - 1, ["m", "f"] * 40, ["x", "✓"] * 40, None]
)
def test_a_column_that_is_not_yes_or_no_is_refused(cells):
    with pytest.raises(BestkError, match="'b'"):
        load(frame().assign(b=cells))


def test_what_gives_a_label_away_is_left_out():
    leaks = {
        "copy": np.where(FLAGS[:, 1], "in", "out"),
        "tags": [str(flags) for flags in FLAGS],
        "closed": np.where(FLAGS[:, 0], X[:, 0], np.nan),
    }
    assert load(frame().assign(**leaks)).summary["ignored"].keys() == leaks.keys()


def test_copies_of_rows_stay_together():
    groups = load(pd.concat([frame(), frame()[:30]])).table.groups
    np.testing.assert_array_equal(groups, [*range(80), *range(30)])


@pytest.mark.parametrize(
    ("words", "target", "names"),
    [
        (["data.target=[a, B,c]"], None, ["a", "b", "c"]),
        ([], ["a", "b"], ["a", "b"]),
        ([], pd.Index(["b", "c"]), ["b", "c"]),
        (["data.target=[a]"], None, None),
        ([], ["a"], None),
    ],
)
def test_a_list_of_one_name_is_an_ordinary_target(words, target, names):
    assert plan_call(words, frame(), target, None).source.load(0).summary["labels"] == names
