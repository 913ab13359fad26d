import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from learners.tree.growing import columns
from learners.tree.growing.grow import grow
from learners.tree.growing.state import Rules
from learners.tree.structure import LEAF, leaves_of
from tests.plain_tree import best_split, impurity
from tests.tables import table_of


def ones(table):
    return np.ones(table.n_rows, np.int32)


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows, criterion = draw(st.integers(2, 40)), draw(st.sampled_from(["gini", "entropy", "squared"]))
    kinds = draw(st.lists(st.sampled_from(["continuous", "flag", "few", "tied", "nominal"]), min_size=1, max_size=4))
    spans = {"continuous": 10**6, "flag": 2, "few": 3, "tied": 9, "nominal": 5}
    x = np.column_stack([rng.integers(spans[kind], size=n_rows) for kind in kinds]).astype(float)
    x[rng.random(x.shape) < draw(st.sampled_from([0, 0.2]))] = np.nan
    y = (
        rng.normal(size=n_rows).round(1)
        if criterion == "squared"
        else rng.integers(draw(st.integers(2, 5)), size=n_rows)
    )
    levels = {index: 5 for index, kind in enumerate(kinds) if kind == "nominal"}
    counts = rng.integers(0, 4, n_rows) if draw(st.booleans()) else np.ones(n_rows)
    counts[0] = 1
    # Ordering levels finds the best subset only when no minimum size rules it out.
    min_leaf = 1 if levels else draw(st.integers(1, 3))
    return table_of(x, y, levels, criterion == "squared"), counts.astype(np.int32), criterion, min_leaf


@settings(max_examples=200)
@given(problems())
def test_every_node_takes_the_split_that_a_plain_search_finds(problem):
    table, counts, criterion, min_leaf = problem
    grown = grow(table, counts, Rules(entropy=criterion == "entropy", min_leaf=min_leaf))
    tree, facts = grown.branches, grown.facts
    nominal = [column.is_nominal for column in table.schema.columns]

    def rows_of(node):
        rows = np.sort(grown.members[facts.start[node] : facts.end[node]])
        return np.repeat(rows, counts[rows])

    for node in range(len(tree.column)):
        rows = rows_of(node)
        y = table.y[rows]
        best = best_split(table.x[rows], y, nominal, criterion, min_leaf) if len(set(y)) > 1 else None
        if best is None:
            assert tree.column[node] == LEAF
            assert (leaves_of(tree, table.x, rows.astype(np.intp)) == node).all()
            continue
        gain, column, left = best
        on_left = np.isin(rows, rows_of(tree.first_child[node]))
        gained = impurity(y, criterion) - impurity(y[on_left], criterion) - impurity(y[~on_left], criterion)
        assert tree.column[node] == column
        assert facts.gain[node] == pytest.approx(gain, abs=1e-8) == gained
        assert nominal[column] or (on_left == left).all()


@given(problems())
def test_histograms_and_sorted_columns_grow_the_same_tree(problem):
    table, counts, criterion, min_leaf = problem
    trees = []
    for most_bins in (0, 64):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(columns, "_most_bins", lambda table, most=most_bins: most)
            fresh = type(table)(table.schema, table.x, table.y)
            trees.append(grow(fresh, counts, Rules(entropy=criterion == "entropy", min_leaf=min_leaf)).branches)
    for one, other in zip(*trees, strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_agrees_with_scikit_learn_where_no_splits_tie(criterion, n_classes):
    rng = np.random.default_rng(n_classes)
    x, fresh = rng.normal(size=(2, 3000, 6)).astype(np.float32).astype(float)
    y = x[:, 0] + x[:, 1] * x[:, 2] + rng.normal(size=len(x))
    regression = criterion == "squared_error"
    y = y if regression else np.digitize(y, np.linspace(-3, 3, n_classes + 1)[1:-1])
    rival = DecisionTreeRegressor if regression else DecisionTreeClassifier
    theirs = rival(criterion=criterion, min_samples_leaf=40, max_depth=4).fit(x, y).apply(fresh)
    table = table_of(x, y, regression=regression)
    ours = leaves_of(grow(table, ones(table), Rules(criterion == "entropy", min_leaf=40, max_depth=4)).branches, fresh)
    assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs)) > 10


@pytest.mark.parametrize("heaviest", [1, 127, 128])
def test_a_node_of_many_rows_takes_the_split_that_scikit_learn_finds(heaviest):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(40_000, 2)).astype(np.float32), rng.choice([1, heaviest], 40_000).astype(np.int32)
    y = x[:, 1] + rng.normal(size=len(x)) > 1
    theirs = DecisionTreeClassifier(max_depth=1).fit(x, y, weights).tree_.threshold[0]
    assert grow(table_of(x, y), weights, Rules(max_depth=1)).branches.threshold[0] == pytest.approx(theirs)


def test_twelve_levels_are_searched_exactly_with_many_classes():
    rng = np.random.default_rng(0)
    table = table_of(rng.integers(12, size=150), rng.integers(4, size=150), {0: 12})
    gain = grow(table, ones(table), Rules()).facts.gain[0]
    assert gain == pytest.approx(best_split(table.x, table.y, [True], "gini", 1)[0])


def test_many_levels_still_set_one_class_apart():
    levels = np.tile(np.random.default_rng(0).permutation(600), 2)
    table = table_of(levels, levels % 3, {0: 600})
    assert (grow(table, ones(table), Rules()).branches.column == LEAF).sum() == 3


def test_there_is_no_limit_on_depth():
    table = table_of(np.arange(3000), np.arange(3000) % 2)
    grown = grow(table, ones(table), Rules())
    assert grown.facts.depth.max() == 2999
    assert not grown.facts.impurity[grown.branches.column == LEAF].any()


def test_a_branch_per_level_finds_room_for_hundreds_of_children():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.integers(300, size=20_000), rng.integers(40, size=(20_000, 6))])
    table = table_of(x, rng.integers(2, size=len(x)), {0: 300} | dict.fromkeys(range(1, 7), 40))
    grown = grow(table, ones(table), Rules(entropy=True, branch_per_level=True))
    assert grown.branches.n_children[0] == 300
    assert not grown.facts.impurity[leaves_of(grown.branches, table.x)].any()


def test_one_enormous_target_does_not_blur_the_others():
    x = np.arange(200.0)
    y = np.where(x < 100, 1.0, 1.001)
    y[0] = 1e12
    table = table_of(x, y, regression=True)
    assert sorted(set(grow(table, ones(table), Rules()).branches.threshold.tolist()) & {0.5, 99.5}) == [0.5, 99.5]


@pytest.mark.parametrize("seed", range(5))
def test_rounding_never_puts_missing_cells_alone_below_a_threshold(seed):
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.random(200) < 0.3, rng.choice([0, 1, 2, np.nan], (200, 2))])
    table = table_of(x, 1e9 * x[:, 0] + 3 * np.isnan(x[:, 1]) + rng.normal(size=200), regression=True)
    grown = grow(table, ones(table), Rules())
    leaves, positions = leaves_of(grown.branches, table.x)[grown.members], np.arange(200)
    assert not np.isnan(grown.branches.threshold[grown.branches.column != LEAF]).any()
    assert ((grown.facts.start[leaves] <= positions) & (positions < grown.facts.end[leaves])).all()
