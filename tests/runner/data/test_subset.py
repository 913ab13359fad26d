"""`data.rows` takes nested, seeded parts of a table that was read whole."""

import itertools

import numpy as np
import pandas as pd
import pytest

from learners.core.errors import BestkError
from runner.data.sources import BuiltIn, Frame

ROWS = np.arange(600)


def load(seed=0, **options):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": rng.random(600),
            "shop": rng.choice(list("uvw"), 600),
            "visit": rng.integers(90, size=600),
            "day": ROWS // 2,
            "w": rng.integers(1, 4, size=600),
            "y": rng.permutation(np.repeat(list("abc"), [420, 150, 30])),
        }
    )
    return Frame(frame, target="y", **options).load(seed)


@pytest.mark.parametrize("options", [{}, {"group": "visit"}, {"time": "day", "weight": "w"}])
def test_subsets_are_nested_and_seeded(options):
    whole = load(**options)
    parts = [load(rows=rows, **options) for rows in (40, 41, 150, 599, 600)]
    for smaller, larger in itertools.pairwise(parts):
        assert set(smaller.table.x[:, 0]) <= set(larger.table.x[:, 0])
        assert smaller.table.schema == whole.table.schema
        assert (smaller.summary["whole_digest"], smaller.summary["whole_rows"]) == (whole.summary["digest"], 600)
    assert parts[-1].summary == whole.summary
    digests = [load(seed, rows=150, **options).summary["digest"] for seed in (0, 1)]
    assert parts[2].summary["digest"] == digests[0] != digests[1]


@pytest.mark.parametrize("seed", range(3))
def test_classes_keep_their_shares(seed):
    summary = load(seed, rows=100).summary
    assert (summary["rows"], summary["classes"]) == (100, {"a": 70, "b": 25, "c": 5})


def test_groups_stay_whole_and_rows_keep_their_order_time_and_weight():
    whole, part = (load(rows=rows, group="visit", time="day", weight="w").table for rows in (None, 200))
    is_taken = np.isin(whole.x[:, 0], part.x[:, 0])
    assert 185 < part.n_rows <= 200
    assert not set(whole.groups[is_taken]) & set(whole.groups[~is_taken])
    np.testing.assert_array_equal(part.groups, pd.factorize(whole.groups[is_taken])[0])
    for name in "x", "y", "time", "weights":
        np.testing.assert_array_equal(getattr(part, name), getattr(whole, name)[is_taken])


def test_too_many_rows_or_too_few_are_told():
    dataset = BuiltIn(name="iris", target="species", rows=400).load(0)
    assert dataset.summary["rows"] == 150
    assert "the table has 150 rows" in dataset.warnings[-1]
    assert "No row of 'c'" in load(rows=6).warnings[-1]
    with pytest.raises(BestkError, match="no whole group"):
        load(rows=20, group="shop")
