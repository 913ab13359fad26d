import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.core.contract import Family, ModelPath
from learners.core.errors import BestkError
from learners.core.loss import CostLoss, DistanceLoss, LogLoss
from learners.core.sample import Sample
from learners.tree.growing.grow import grow
from learners.tree.growing.state import Rules
from learners.tree.learner import C45, Tree
from learners.tree.leaves import node_outputs, training_risk
from tests.plain_tree import least_risk_by_leaves, lower_hull
from tests.studies import study
from tests.tables import default_loss, mixed_table, table_of

LOSSES = {
    "zero_one": CostLoss.zero_one(3),
    "costs": CostLoss("costs", np.array([[0, 1, 2.5], [4, 0, 1], [0.5, 3, 0]])),
    "log": LogLoss(),
    "squared": DistanceLoss("squared"),
    "absolute": DistanceLoss("absolute"),
}
seeds = st.integers(0, 10**6)
losses = st.sampled_from(list(LOSSES.values()))


def fit(learner, sample, loss=None, grid=None):
    return learner.fit(sample, loss or default_loss(sample.table), grid, np.random.default_rng(0))


def total_loss(path, sample, loss):
    return path.sum_losses(sample, loss, np.zeros(len(sample.rows), np.intp), 1)[0]


def sample_for(loss, seed, rows=45):
    return Sample.whole(mixed_table(rows, None if isinstance(loss, DistanceLoss) else 3, seed))


@given(seeds, losses, st.booleans())
def test_pruning_gives_the_whole_exact_cost_complexity_sequence(seed, loss, per_level):
    sample = sample_for(loss, seed)
    path = fit(Tree(criterion="gini", nominal_splits="levels" if per_level else "subsets"), sample, loss)
    grown = grow(sample.table, sample.counts, Rules(branch_per_level=per_level))
    least = least_risk_by_leaves(grown.branches, training_risk(grown, node_outputs(grown, loss), loss))
    assert path.grid.k.tolist() == lower_hull(least)
    assert [path.at(position).n_leaves for position in range(len(path.grid))] == path.grid.k.tolist()
    np.testing.assert_allclose(total_loss(path, sample, loss), [least[k] for k in path.grid.k], atol=1e-9)


@given(seeds)
def test_a_resample_answers_with_its_best_tree_at_each_alpha(seed):
    loss = LOSSES["zero_one"]
    whole = sample_for(loss, seed)
    grid = fit(Tree(), whole).grid
    part = whole.holdout(0.3, np.random.default_rng(seed))[0]
    path = fit(Tree(), part, grid=grid)
    grown = grow(part.table, part.counts, Rules(entropy=True))
    least = least_risk_by_leaves(grown.branches, training_risk(grown, node_outputs(grown, loss), loss))
    assert path.n_leaves[0] == 1
    for alpha, leaves, risk in list(zip(-grid.match, path.n_leaves, total_loss(path, part, loss), strict=True))[1:]:
        price = alpha * part.size
        assert risk + price * leaves == pytest.approx(min(cost + price * size for size, cost in least.items()))


@given(seeds, losses, st.sampled_from(["pruned", "leaves", "depth", "reduced_error"]))
def test_one_walk_sums_what_each_member_would_lose(seed, loss, family):
    rng = np.random.default_rng(seed)
    train, test = sample_for(loss, seed, 80).holdout(0.4, rng)
    path, scored = fit(Tree(family=Family(family)), train, loss), test.bootstrap(rng)
    blocks = rng.integers(3, size=len(scored.rows))
    plain = ModelPath.sum_losses(path, scored, loss, blocks, 3)
    np.testing.assert_allclose(path.sum_losses(scored, loss, blocks, 3), plain, atol=1e-9)


@given(seeds, st.integers(0, 12))
def test_the_great_loss_of_a_small_tree_does_not_round_away_that_of_a_larger_one(seed, digits):
    rng, loss = np.random.default_rng(seed), LOSSES["squared"]
    x = np.column_stack([np.arange(60) % 2, rng.normal(size=60)])
    train, test = Sample.whole(table_of(x, 10.0**digits * x[:, 0] + rng.normal(size=60), regression=True)).holdout(
        0.3, rng
    )
    path, one_block = fit(Tree(family=Family("leaves")), train, loss), np.zeros(len(test.rows), np.intp)
    np.testing.assert_allclose(total_loss(path, test, loss), ModelPath.sum_losses(path, test, loss, one_block, 1)[0])


def test_best_first_growth_agrees_with_scikit_learn():
    from sklearn.tree import DecisionTreeRegressor

    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 3)).astype(np.float32).astype(float)
    y = x[:, 0] * x[:, 1] + rng.normal(size=400)
    path = fit(Tree(family=Family("leaves", (2, 7, 20))), Sample.whole(table_of(x, y, regression=True)))
    for position, leaves in enumerate((2, 7, 20)):
        theirs = DecisionTreeRegressor(max_leaf_nodes=leaves).fit(x, y).predict(x)
        np.testing.assert_allclose(path.at(position).predict(x)[:, 0], theirs)


def test_sizes_set_by_hand_become_actual_sizes():
    sample = Sample.whole(mixed_table(200))
    sizes = fit(Tree(), sample).grid.k
    assert fit(Tree(family=Family("pruned", (1, 9, 10**6))), sample).grid.k.tolist() == [
        1,
        sizes[sizes <= 9].max(),
        sizes[-1],
    ]


def test_depth_and_leaf_size_bound_each_member():
    sample = Sample.whole(mixed_table(200))
    schema, loss = sample.table.schema, default_loss(sample.table)
    by_depth, by_size = fit(Tree(family=Family("depth")), sample), fit(Tree(family=Family("min_leaf")), sample)
    for position, depth in enumerate(by_depth.grid.k):
        assert max(line.depth for line in by_depth.at(position).outline(schema, loss)) == depth
    assert (np.diff(by_size.grid.k) < 0).all()
    assert by_size.at(0).n_leaves == 1
    for position, size in enumerate(by_size.grid.k):
        assert by_size.at(position).rows.min() >= size


def test_reduced_error_pruning_lowers_the_held_out_error_at_each_step():
    sample, loss = Sample.whole(mixed_table(400)), LOSSES["zero_one"]
    learner = Tree(family=Family("reduced_error"))
    growing, pruning = sample.holdout(learner.pruning_fraction, np.random.default_rng(0))
    path = fit(learner, sample)
    assert path.at(0).rows[0] == growing.size
    assert len(path.grid) > 2
    assert (np.diff(total_loss(path, pruning, loss)) < 0).all()


def test_less_confidence_prunes_more():
    path = fit(C45(), Sample.whole(mixed_table(600)))
    assert path.at(0).n_leaves < path.at(len(path.grid) - 1).n_leaves


def test_pessimistic_pruning_needs_classes():
    with pytest.raises(BestkError, match="classification only"):
        study(mixed_table(classes=None), Tree(family=Family("confidence")))


@pytest.mark.parametrize("learner", [Tree(), C45()])
def test_costs_decide_the_leaves_and_the_pruning(learner):
    # Class b is the minority on both sides, so only its cost can make the split worth keeping.
    x, y = np.repeat([0, 0, 1, 1], [99, 1, 70, 30]), np.repeat(["a", "b", "a", "b"], [99, 1, 70, 30])
    sample = Sample.whole(table_of(x, y))
    b = sample.table.schema.target.labels.index("b")
    costs = 1 - np.eye(2)
    costs[b, 1 - b] = 10
    plain, costly = fit(learner, sample), fit(learner, sample, CostLoss("costs", costs))
    assert plain.at(len(plain.grid) - 1).n_leaves == 1
    assert total_loss(costly, sample, CostLoss("costs", costs))[-1] == 10 + 70


def test_absolute_error_predicts_medians():
    sample = Sample.whole(table_of([0, 0, 0, 1, 1, 1], [1, 2, 90, 100, 101, 900], regression=True))
    assert fit(Tree(), sample, LOSSES["absolute"]).at(1).predict(np.array([[0.0], [1]]))[:, 0].tolist() == [2, 101]


@pytest.mark.parametrize(("has_stores", "min_leaf", "smallest"), [(False, "auto", 1), (True, "auto", 5), (True, 1, 1)])
def test_beside_a_column_of_many_levels_a_regression_leaf_holds_five_rows(has_stores, min_leaf, smallest):
    rng, store = np.random.default_rng(0), np.arange(300) % 50
    x = np.column_stack([rng.normal(size=300), store * has_stores])
    table = table_of(x, x[:, 0] + 3 * rng.normal(size=50)[store], {1: 50}, regression=True)
    sample, loss = Sample.whole(table), DistanceLoss("squared")
    path = Tree(min_leaf=min_leaf).fit(sample, loss, None, rng)
    assert min(node.rows for node in path.at(len(path.grid) - 1).outline(table.schema, loss)) == smallest
