import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import bestk
from learners.core.contract import Family, ModelPath
from learners.core.errors import BestkError
from learners.core.loss import BrierLoss, CostLoss, DistanceLoss, LogLoss
from learners.core.sample import Sample
from learners.core.schema import Column
from learners.fitting.targets import best_amount, class_counts, imaginary_row
from learners.tree.growing.state import Rules
from learners.tree.learner import Tree
from learners.tree.leaves import weighted_for
from learners.tree.searched import search
from learners.tree.searched.family import searched_path
from learners.tree.structure import LEAF, leaves_of
from learners.tree.training import Training
from tests.fits import fit
from tests.plain_tree import candidate_splits
from tests.tables import mixed_table, table_of

LOSSES = [
    CostLoss.zero_one(3),
    CostLoss("costs", np.array([[0, 1, 2.5], [4, 0, 1], [0.5, 3, 0]])),
    LogLoss(),
    BrierLoss(3),
    DistanceLoss("squared"),
    DistanceLoss("absolute"),
    DistanceLoss("quantile", 0.8),
    DistanceLoss("poisson", floor=1e-9),
]
seeds, losses, ways_to_split = st.integers(0, 10**6), st.sampled_from(LOSSES), st.sampled_from(["subsets", "levels"])


def searched(values=None, **settings):
    return Tree(family=Family("searched", values), **settings)


def table_for(loss, seed, rows, is_weighted=False):
    table = mixed_table(rows, None if isinstance(loss, DistanceLoss) else 3, seed)
    if isinstance(loss, DistanceLoss):
        table = replace(table, y=np.round(np.exp(table.y)))
    return table.weighted(np.random.default_rng(seed).uniform(1, 3, rows)) if is_weighted else table


def apparent_losses(path, table, loss):
    return Sample.whole(table).weights @ loss.per_row(path.predict(table.x), table.y[:, None])


def leaf_loss(table, rows, loss):
    sample = Sample.whole(table)
    y, weights = table.y[rows], sample.weights[rows]
    if loss.name == "poisson":
        outputs = [(weights @ y + np.average(table.y, weights=sample.weights)) / (weights.sum() + 1)]
    elif isinstance(loss, DistanceLoss):
        outputs = [best_amount(y, weights, loss)]
    else:
        counts = np.bincount(y, weights, 3) + imaginary_row(class_counts(sample), loss)
        outputs = counts / counts.sum()
    return weights @ loss.per_row(np.tile(outputs, (len(y), 1)), y)


def brute_force(table, loss, most_leaves, min_leaf):
    """The least loss of any binary tree with at most 1, 2, ... leaves."""
    weights = Sample.whole(table).weights

    @cache
    def halves(rows):
        rows = np.array(rows)
        return [
            (tuple(rows[left]), tuple(rows[~left]))
            for values, column in zip(table.x[rows].T, table.schema.columns, strict=True)
            for left in candidate_splits(values, column.is_nominal)
            if min(weights[rows[left]].sum(), weights[rows[~left]].sum()) >= min_leaf
        ]

    @cache
    def least(rows, leaves):
        if leaves == 1:
            return leaf_loss(table, list(rows), loss)
        shared = (least(one, n) + least(other, leaves - n) for one, other in halves(rows) for n in range(1, leaves))
        return min([least(rows, 1), *shared])

    return [least(tuple(range(table.n_rows)), leaves) for leaves in range(1, most_leaves + 1)]


@pytest.mark.slow
@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: loss.name)
@settings(max_examples=8)
@given(seeds, st.booleans(), st.sampled_from([1, 1, 2]))
def test_at_full_width_it_equals_brute_force(loss, seed, is_weighted, min_leaf):
    table = table_for(loss, seed, 9, is_weighted)
    # Three levels at most, since a column of more must first show that it is not noise.
    table = replace(table, x=np.column_stack([table.x[:, :3], table.x[:, 3] % 3]))
    path = fit(searched(search_width="all", search_leaves=5, min_leaf=min_leaf), table, loss=loss)
    at_each_size = np.searchsorted(path.grid.k, np.arange(1, 6), side="right") - 1
    expected = brute_force(table, loss, 5, min_leaf)
    np.testing.assert_allclose(apparent_losses(path, table, loss)[at_each_size], expected, atol=1e-8)


def test_at_full_width_it_finds_the_best_tree_with_a_branch_for_each_level():
    # The first column says most on its own, but the other two say everything.
    rng = np.random.default_rng(0)
    pair = np.tile(np.indices((3, 3)).reshape(2, -1).T, (6, 1))
    y = pair.sum(axis=1) % 3
    table = table_of(np.column_stack([np.where(rng.random(54) < 0.5, y, 0), pair]), y, {0: 3, 1: 3, 2: 3})
    path = fit(searched(search_width="all", nominal_splits="levels"), table)
    assert path.grid.k[-1] == 9 < fit(Tree(nominal_splits="levels"), table).grid.k[-1]
    assert apparent_losses(path, table, LOSSES[0])[-1] == 0


@pytest.mark.parametrize(("rows", "most_work"), [(2000, search.MOST_WORK), (14, 5e6)], ids=["at once", "on the way"])
def test_a_search_of_all_trees_that_would_not_end_is_refused(monkeypatch, rows, most_work):
    monkeypatch.setattr(search, "MOST_WORK", most_work)
    with pytest.raises(BestkError, match=r"Lower learner\.search_leaves"):
        fit(searched(search_width="all"), mixed_table(rows, classes=None))


@given(seeds, losses, ways_to_split, st.booleans())
def test_it_is_never_worse_than_a_greedy_tree_of_its_size_and_only_improves(seed, loss, nominal_splits, is_weighted):
    table = table_for(loss, seed, 120, is_weighted)
    path = fit(searched(search_leaves=12, nominal_splits=nominal_splits), table, loss=loss)
    ours = apparent_losses(path, table, loss)
    assert (np.diff(ours) <= 1e-8).all()
    for family in "pruned", "leaves":
        greedy = fit(Tree(family=Family(family), nominal_splits=nominal_splits), table, loss=loss)
        is_covered = (greedy.grid.k <= 12) | (family == "pruned")
        no_larger = np.searchsorted(path.grid.k, greedy.grid.k, side="right") - 1
        assert (ours[no_larger] <= apparent_losses(greedy, table, loss) + 1e-8)[is_covered].all()


def with_stores(table, seed):
    """A column of many levels that goes with the target."""
    rng = np.random.default_rng(seed)
    rank = np.argsort(np.argsort(table.y + table.y.std() * rng.normal(size=table.n_rows)))
    columns = (*table.schema.columns, Column("store", tuple(f"s{code}" for code in range(40))))
    x = np.column_stack([table.x, rng.permutation(40)[rank * 40 // table.n_rows]])
    return replace(table, schema=replace(table.schema, columns=columns), x=x)


@given(seeds, st.sampled_from([*LOSSES, replace(LOSSES[0], name="balanced", class_weights=np.array([1, 3, 0.5]))]))
def test_it_is_never_worse_than_a_greedy_tree_beside_a_column_of_many_levels(seed, loss):
    table = with_stores(table_for(loss, seed, 300), seed)
    assume(Training.of(Sample.whole(table)).orders)
    scored, path = weighted_for(loss, Sample.whole(table)).table, fit(searched(search_leaves=12), table, loss=loss)
    ours = dict(zip(path.grid.k, apparent_losses(path, scored, loss), strict=True))
    assert [path.at(position).inner.n_leaves for position in range(len(ours))] == list(ours)
    for family in "pruned", "leaves":
        greedy = fit(Tree(family=Family(family)), table, loss=loss)
        for k, theirs in zip(greedy.grid.k, apparent_losses(greedy, scored, loss), strict=True):
            assert k > 12 or ours.get(k, 0) <= theirs + 1e-8


@given(seeds, losses, ways_to_split)
def test_each_member_is_a_sound_tree_of_k_leaves_that_describes_its_own_rows(seed, loss, nominal_splits):
    table = table_for(loss, seed, 90)
    path = fit(searched(search_leaves=10, nominal_splits=nominal_splits, min_leaf=2), table, loss=loss)
    totals = apparent_losses(path, table, loss)
    for position, k in enumerate(path.grid.k):
        model = path.at(position)
        model.check(table.schema)
        leaf_of_row, leaves = leaves_of(model.branches, table.x), np.flatnonzero(model.column == LEAF)
        assert len(leaves) == k
        np.testing.assert_array_equal(model.rows[leaves], np.bincount(leaf_of_row)[leaves])
        assert nominal_splits == "levels" or model.rows.min() >= 2
        assert totals[position] == pytest.approx(sum(leaf_loss(table, leaf_of_row == leaf, loss) for leaf in leaves))


@given(seeds, losses)
def test_the_search_goes_by_the_losses_that_its_trees_really_have(seed, loss):
    table = table_for(loss, seed, 90, is_weighted=True)
    found = search.Search(Training.of(Sample.whole(table)), Rules(entropy=False), loss, most_leaves=10)
    found.run(8)
    path = searched_path(found, None, tuple(range(1, 11)))
    np.testing.assert_allclose(apparent_losses(path, table, loss), found.root.least[path.grid.k.astype(int) - 1])


def misleading_table(rows=400):
    """The class is a XOR b. The last column is a noisy copy of it, which a greedy tree takes first."""
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=(rows, 2))
    y = x[:, 0] ^ x[:, 1]
    return table_of(np.column_stack([x, y ^ (rng.random(rows) < 0.3)]), y)


def test_it_sees_past_a_split_that_only_looks_best():
    table, loss = misleading_table(), CostLoss.zero_one(2)
    path = fit(searched(), table)
    assert path.grid.k.tolist() == [1, 2, 3, 4]
    assert apparent_losses(path, table, loss)[-1] == 0
    assert path.at(3).importances(table.schema)[2] == 0
    assert fit(searched(search_width=1), table).grid.k[-1] == 8


@pytest.mark.parametrize("first_code", [0, 1])
def test_of_two_branches_that_gain_alike_the_more_mixed_is_split_whichever_level_came_first(first_code):
    # In each level, the number sets one row apart from the others' class.
    level, number = np.repeat([first_code, 1 - first_code], [6, 9]), np.isin(np.arange(15), [0, 6])
    table = table_of(np.column_stack([level, number]), number ^ (level == first_code), {0: 2})
    assert sorted(fit(searched((3,)), table).at(0).rows) == [1, 6, 8, 9, 15]


def test_where_no_cell_was_missing_one_goes_to_the_heavier_child():
    table = mixed_table(300)
    path = fit(searched(), replace(table, x=np.nan_to_num(table.x)))
    for model in map(path.at, range(len(path.grid))):
        for node in np.flatnonzero(model.column != LEAF):
            children = model.rows[model.first_child[node] :][:2]
            assert children[model.fallback[node]] == children.max()


def test_beyond_the_bound_the_pruned_trees_carry_on_in_resamples_too():
    table, counts = mixed_table(300), np.arange(300) % 4 > 0
    ours, pruned = fit(searched(search_leaves=6), table).grid, fit(Tree(), table).grid
    assert ours.k[:6].tolist() == [1, 2, 3, 4, 5, 6] and len(ours) > 9
    same = pruned.only(np.flatnonzero(pruned.k >= ours.k[6]))
    np.testing.assert_array_equal(ours.k[6:], same.k)
    part = fit(searched(search_leaves=6), table, counts, grid=ours)
    assert [part.at(position).n_leaves for position in range(6)] == [1, 2, 3, 4, 5, 6]
    np.testing.assert_array_equal(part.predict(table.x)[:, 6:], fit(Tree(), table, counts, grid=same).predict(table.x))


@pytest.mark.parametrize("positions", [[0, 3], [2, 7], [6, 8]])
def test_some_members_are_the_same_however_they_are_asked_for(positions):
    table = mixed_table(300)
    whole = fit(searched(search_leaves=6), table)
    by_hand = fit(searched(tuple(whole.grid.k[positions]), search_leaves=6), table)
    for some in whole.only(np.array(positions)), by_hand:
        np.testing.assert_array_equal(some.grid.k, whole.grid.k[positions])
        np.testing.assert_array_equal(some.predict(table.x), whole.predict(table.x)[:, positions])


@given(seeds, losses)
def test_summed_losses_are_those_of_the_predictions(seed, loss):
    rng = np.random.default_rng(seed)
    train, test = Sample.whole(table_for(loss, seed, 80, is_weighted=True)).holdout(0.4, rng)
    path, blocks = searched(search_leaves=6).fit(train, loss, None, rng), rng.integers(3, size=len(test.rows))
    plain = ModelPath.sum_losses(path, test, loss, blocks, 3)
    np.testing.assert_allclose(path.sum_losses(test, loss, blocks, 3), plain, atol=1e-9)


@pytest.mark.slow
def test_the_small_tree_experiment_gives_the_rules_that_the_manual_shows():
    page = (Path(__file__).parents[3] / "docs" / "trees.md").read_text(encoding="utf-8")
    result = bestk.run("experiment=small_tree", "assessment=none", record=False)
    assert re.findall(r"```text\n(.*?)\n```", page, re.DOTALL)[0] in result.rules
