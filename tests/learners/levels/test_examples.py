from dataclasses import replace

import numpy as np
import pytest

from learners.core.sample import Sample
from learners.levels.columns import levels_present
from learners.levels.examples import Examples
from tests.tables import table_of

SHOP = np.arange(300) % 50


def shops(other, regression=False):
    y = np.random.default_rng(0).normal(size=300)
    return table_of(np.column_stack([other, SHOP]), y if regression else y > 0, {1: 50}, regression)


def thrice(table):
    return Examples.of(Sample(table, np.full(300, 3, np.int32)), 50)


@pytest.mark.parametrize("table", [shops(np.arange(300)), shops(SHOP, regression=True)])
def test_copies_count_once_where_some_cell_tells_the_rows_apart(table):
    assert sorted(thrice(table).rows) == list(range(300))


def test_every_row_counts_where_the_level_fixes_the_other_columns_and_the_target_is_a_class():
    assert len(thrice(shops(np.sqrt(SHOP)))) == 900


@pytest.mark.parametrize("role", ["groups", "time"])
def test_equal_rows_of_two_groups_or_times_are_separate_and_each_keeps_to_one_fold(role):
    table, rows = shops(np.arange(300)), np.r_[0:300, 0:30]
    marks = np.arange(330) // 10
    examples = Examples.of(Sample.whole(replace(table, x=table.x[rows], y=table.y[rows], **{role: marks})), 50)
    folds = examples.folds(5).reshape(33, 10)
    assert len(examples) == 330 and (folds == folds[:, :1]).all() and len(np.unique(folds)) == 5


def test_only_the_samples_own_known_levels_are_present():
    table = shops(np.arange(300))
    table.x[SHOP == 0, 1] = np.nan
    assert levels_present(Sample.whole(table).where(SHOP < 20)) == {1: 19}
