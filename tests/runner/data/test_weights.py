"""`data.weight` and `data.positive`."""

import numpy as np
import pytest

from learners.core.errors import BestkError

X = [0.3, 1.7, 0.9, 2.2, 1.1, 0.2]


def table(weights, labels="abaabb"):
    return "x,w,y\n" + "".join(f"{x},{w},{y}\n" for x, w, y in zip(X, weights, labels, strict=True))


def test_whole_weights_stay_and_are_no_predictor(read):
    dataset = read(table([1, 2, 3, 1, 50, 2]), weight="W")
    assert dataset.table.weights.tolist() == [1, 2, 3, 1, 50, 2]
    assert (dataset.summary["weight"], dataset.table.schema.names) == ("w", ["x"])
    assert dataset.summary["digest"] != read(table([2, 2, 3, 1, 50, 2]), weight="w").summary["digest"]


def test_the_unit_of_other_weights_plays_no_part(read):
    weights = np.array([0.7, 1.3, 2.9, 0.1, 5.3, 1.7])
    datasets = [read(table(weights * unit), weight="w") for unit in (1, 1e-9, 37.1, 1e300)]
    np.testing.assert_allclose(datasets[0].table.weights, weights / weights.mean())
    assert len({dataset.summary["digest"] for dataset in datasets}) == 1
    assert read(table([0.1] * 6), weight="w").table.weights is None


def test_a_row_of_weight_0_is_as_if_absent(read):
    content = table([1, 2, 3, 1, 5, 2])
    dataset = read(content + "word,0,c\n", weight="w")
    assert dataset.summary["digest"] == read(content, weight="w").summary["digest"]
    assert "Left out 1 row of weight 0." in dataset.summary["notes"]
    assert dataset.summary["unlabelled_rows"] == 0
    assert read(content + "0.5,,\n", weight="w").summary["unlabelled_rows"] == 1


@pytest.mark.parametrize(
    ("cell", "fault"), [(-1, "a negative weight"), ("", "no weight"), ("heavy", "no weight"), ("inf", "no weight")]
)
def test_an_unsound_weight_is_refused_with_its_row(read, cell, fault):
    with pytest.raises(BestkError, match=rf"'w' has {fault} in 1 row, the first being row 4 \(line 5\)"):
        read(table([1, 0, 3, cell, 5, 2]), weight="w")


@pytest.mark.parametrize(
    ("labels", "typed", "positive"),
    [
        (["No", "Yes"], "yes", "Yes"),
        ([1, 0], "0.0", 0),
        (["False", "True"], "TRUE", True),
        (["07", "7"], "07", "07"),
        (["a", "b"], None, None),
    ],
)
def test_the_positive_class_is_found_as_it_is_typed(read, labels, typed, positive):
    dataset = read(table([1] * 6, labels * 3), positive=typed)
    assert repr(dataset.table.schema.target.positive) == repr(positive)
    assert dataset.summary["positive"] == (typed and str(positive))


def test_a_positive_class_that_is_none_is_refused(read):
    with pytest.raises(BestkError, match=r"no class 'sik'.*sick"):
        read(table([1] * 6, ["sick", "well"] * 3), positive="sik")
    with pytest.raises(BestkError, match="read as a number"):
        read(table([1] * 6, [0.5, 7.1, 2.5, 9, 4, 1]), positive="1")
