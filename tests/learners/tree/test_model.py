from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.core.contract import Family
from learners.core.sample import Sample
from learners.core.schema import Column
from learners.core.table import make_table
from learners.core.target import Classes
from learners.tree.learner import ID3, Tree
from tests.tables import default_loss, mixed_table, table_of


def largest_tree(table, learner=None):
    path = (learner or Tree()).fit(Sample.whole(table), default_loss(table), None, np.random.default_rng(0))
    return path.at(len(path.grid) - 1)


def labels(model, table, x):
    codes = default_loss(table).decide(model.predict(np.array(x, float).reshape(-1, table.x.shape[1])))
    return [table.schema.target.labels[code] for code in codes]


def conditions(model, table):
    return [line.condition for line in model.outline(table.schema, default_loss(table))[1:]]


@pytest.mark.parametrize(
    "x",
    [
        1_700_000_000 + np.arange(40.0),
        np.repeat([0, 1e-8], 20),
        np.repeat([1.0, np.nextafter(1, 2)], 20),
        np.repeat([np.nextafter(1, 0), 1.0], 20),
        np.repeat([-1e308, 1.7e308], 20),
        np.repeat([0.1, 0.7], 20),
    ],
)
def test_close_values_are_parted_and_the_printed_rule_is_the_model(x):
    y = np.arange(40) >= 20
    table = table_of(x, y)
    model = largest_tree(table)
    assert model.n_leaves == 2
    assert labels(model, table, x) == y.tolist()
    printed = float(conditions(model, table)[0].split()[2])
    assert labels(model, table, [printed, np.nextafter(printed, np.inf)]) == [False, True]


def test_a_midpoint_is_printed_as_a_person_would_write_it():
    table = table_of([0.1, 0.1, 0.7], ["a", "a", "b"])
    assert conditions(largest_tree(table), table) == ["x0 <= 0.4 *", "x0 > 0.4"]


def test_a_date_is_printed_as_a_date():
    table = make_table(
        np.array([[0.0], [86_400]]), np.arange(2), [Column("day", is_date=True)], Classes("y", ("a", "b"))
    )
    assert conditions(largest_tree(table), table)[1] == "day > 1970-01-01 12:00:00"


def test_xor_is_solved_although_no_first_split_gains():
    x = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (5, 1))
    table = table_of(x, x[:, 0] ^ x[:, 1])
    model = largest_tree(table)
    assert model.n_leaves == 4
    assert labels(model, table, x[:4]) == [0, 1, 1, 0]


def test_mirror_image_branches_are_pruned_together():
    x = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], [8, 2, 8, 2], axis=0)
    table = table_of(x, x[:, 0] ^ x[:, 1])
    path = Tree().fit(Sample.whole(table), default_loss(table), None, np.random.default_rng(0))
    assert path.grid.k.tolist() == [1, 2, 4]


def test_levels_are_split_by_subsets():
    codes = np.tile([0, 1, 2, 3, 4, 5, 1], 5)
    table = table_of(codes, codes % 2, {0: 6})
    assert set(conditions(largest_tree(table), table)) == {"x0 in {v0, v2, v4}", "x0 not in {v0, v2, v4} *"}


@pytest.mark.parametrize("learner", [Tree(), ID3()])
def test_unseen_levels_and_missing_cells_take_the_heaviest_branch(learner):
    table = table_of([0, 0, 1, 1, 1], list("aabbb"), {0: 3})
    assert labels(largest_tree(table, learner), table, [0, 1, 2, np.nan]) == list("abbb")


@pytest.mark.parametrize("y", ["aaaabbb", "abbbbba", "aaaaaab"])
def test_missing_cells_go_where_training_showed_them_to_belong(y):
    x = [1, 2, 3, 4, 5, 6, np.nan]
    table = table_of(x, list(y))
    model = largest_tree(table)
    assert model.n_leaves == 2
    assert labels(model, table, x) == list(y)


@pytest.mark.parametrize(("common", "rare"), ["ab", "ba"])
def test_a_tied_leaf_follows_its_parent(common, rare):
    table = table_of([0, 0, 0, 1, 1], [common] * 4 + [rare])
    assert labels(largest_tree(table, Tree(family=Family("depth"))), table, [1]) == [common]


@given(st.data())
def test_a_tree_that_points_outside_its_arrays_is_refused(data):
    table = mixed_table()
    model = largest_tree(table)
    model.check(table.schema)
    name = data.draw(st.sampled_from([name for name in model.branches._fields if name != "threshold"]))
    damaged = getattr(model, name).copy()
    live = np.flatnonzero(model.column >= 0) if len(damaged) == len(model.column) else np.arange(len(damaged))
    damaged[data.draw(st.sampled_from(live.tolist()))] = data.draw(st.sampled_from([-(2**31), -2, 10**6, 2**31 - 1]))
    with pytest.raises(ValueError, match="the tree"):
        replace(model, **{name: damaged}).check(table.schema)


def test_a_tree_with_a_loop_is_refused():
    table = mixed_table()
    model = largest_tree(table)
    with pytest.raises(ValueError, match="the tree"):
        replace(model, first_child=np.zeros_like(model.first_child)).check(table.schema)


def test_importance_goes_to_the_column_that_does_the_work():
    x = np.random.default_rng(0).normal(size=(100, 3))
    table = table_of(x, x[:, 1] > 0)
    assert largest_tree(table).importances(table.schema).tolist() == [0, 1, 0]
