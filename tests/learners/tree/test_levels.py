from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.core.contract import Family, ModelPath
from learners.core.sample import Sample
from learners.core.schema import Column
from learners.core.table import Table
from learners.ensembles.learner import AdaBoost, Bagging, Forest
from learners.store import load_predictor, save_predictor
from learners.tree.learner import C45, FAMILIES, ID3, Tree
from learners.tree.levels.model import RankedModel
from learners.tree.training import Training
from tests.fits import fit
from tests.tables import default_loss, table_of

TREES = [*(Tree(family=Family(name)) for name in FAMILIES), ID3(), C45()]
LEARNERS = [*TREES, Bagging(members=10), Forest(members=10), AdaBoost(members=10)]
every_learner = pytest.mark.parametrize("learner", LEARNERS, ids=lambda one: f"{type(one).__name__}-{one.family_name}")


def shops(rows, levels, classes=None, shift=0.0, slope=0.0, seed=0, zipf=False):
    """Two numbers and a shop, which may shift the target or the effect of the first number."""
    rng = np.random.default_rng(seed)
    x, effect = rng.normal(size=(rows, 2)), rng.normal(size=levels)
    sizes = 1 / np.arange(1, levels + 1) if zipf else np.ones(levels)
    shop = rng.choice(levels, rows, p=sizes / sizes.sum())
    y = x[:, 0] + effect[shop] * (shift + slope * x[:, 0]) + 0.5 * rng.normal(size=rows)
    y = y if classes is None else np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
    return table_of(np.column_stack([x, shop]), y, {2: levels}, regression=classes is None)


def without_last_column(table):
    return Table(replace(table.schema, columns=table.schema.columns[:-1]), table.x[:, :-1].copy(), table.y)


def uses_last_column(sample):
    training = Training.of(sample)
    return bool(training.orders) or sample.table.x.shape[1] - 1 in training.columns.searched


def errors(learner, table, n_train):
    """(on the first rows, on the others), for each k."""
    is_train = np.arange(table.n_rows) < n_train
    losses = default_loss(table).per_row(fit(learner, table, is_train).predict(table.x), table.y[:, None])
    return losses[is_train].mean(axis=0), losses[~is_train].mean(axis=0)


def largest(path):
    return path.at(len(path.grid) - 1)


@every_learner
@pytest.mark.parametrize("levels", [5, 12, 70, 1000])
def test_a_column_of_noise_changes_nothing(learner, levels):
    table = shops(200, levels, 3)
    plain = without_last_column(table)
    np.testing.assert_array_equal(fit(learner, table).predict(table.x), fit(learner, plain).predict(plain.x))


@every_learner
def test_a_table_of_nothing_but_noise_gives_one_answer(learner):
    rng = np.random.default_rng(0)
    table = table_of(rng.integers(40, size=200), rng.integers(2, size=200), {0: 40})
    assert len(np.unique(largest(fit(learner, table)).predict(table.x), axis=0)) == 1


@pytest.mark.parametrize("classes", [None, 2, 20])
@pytest.mark.parametrize(("rows", "levels", "zipf"), [(80, 12, False), (80, 70, False), (400, 300, True)])
def test_noise_seldom_passes_even_in_a_bootstrap(classes, rows, levels, zipf):
    samples = [Sample.whole(shops(rows, levels, classes, seed=seed, zipf=zipf)) for seed in range(40)]
    copied = [sample.bootstrap(np.random.default_rng(0)) for sample in samples]
    assert sum(map(uses_last_column, samples)) <= 3
    assert sum(map(uses_last_column, copied)) <= 3


@every_learner
def test_a_shop_that_matters_is_used(learner):
    table = shops(3000, 120, 2, shift=2)
    assert errors(learner, table, 1500)[1].min() < errors(learner, without_last_column(table), 1500)[1].min() - 0.15


def test_a_shop_that_only_changes_another_columns_effect_is_used():
    table = shops(4000, 100, slope=2)
    assert errors(Tree(), table, 2000)[1].min() < 0.4 * errors(Tree(), without_last_column(table), 2000)[1].min()


def test_a_weak_shop_is_found_behind_a_strong_column():
    table = shops(4000, 100, shift=1)
    table = replace(table, y=table.y + 20 * np.sign(table.x[:, 1]))
    assert errors(Tree(), table, 2000)[1].min() < 0.5 * errors(Tree(), without_last_column(table), 2000)[1].min()


def test_a_weak_product_is_found_behind_a_strong_shop():
    rng = np.random.default_rng(0)
    shop, product = rng.integers(20, size=4000), rng.integers(200, size=4000)
    y = 20 * rng.normal(size=20)[shop] + rng.normal(size=200)[product] + 0.5 * rng.normal(size=4000)
    table = table_of(np.column_stack([shop, product]), y, {0: 20, 1: 200}, regression=True)
    assert errors(Tree(), table, 2000)[1].min() < 0.7 * errors(Tree(), without_last_column(table), 2000)[1].min()


@pytest.mark.parametrize("levels", [(6, 6), (20, 20), (6, 6, 2)])
def test_a_parity_of_columns_is_solved_although_none_matters_alone(levels):
    x = np.random.default_rng(0).integers(levels, size=(4000, len(levels)))
    assert errors(Tree(), table_of(x, x.sum(axis=1) % 2, dict(enumerate(levels))), 3000)[1].min() < 0.01


@pytest.mark.parametrize("classes", [2, 3, 40])
def test_levels_alone_can_name_the_class(classes):
    levels = np.tile(np.arange(200), 20)
    assert errors(Tree(), table_of(levels, levels % classes, {0: 200}), 3000)[1].min() < 0.02


def test_equal_rows_of_a_coarse_table_are_evidence():
    rng = np.random.default_rng(0)
    shop = rng.integers(50, size=4000)
    table = table_of(np.column_stack([shop % 5, shop]), rng.random(4000) < 0.2 + 0.6 * (shop % 2), {0: 5, 1: 50})
    assert errors(Tree(), table, 2000)[1].min() < 0.23


def test_the_error_that_pruning_goes_by_holds_on_new_rows():
    """With three rows to a level, ranks from the rows themselves would flatter it."""
    table = shops(6000, 500, shift=1)
    is_train = np.arange(6000) < 1500
    model = fit(Tree(family=Family("leaves", (6,))), table, is_train).at(0)
    as_grown = Training.of(Sample.whole(table).where(is_train)).sample.table.x
    grown_error = np.mean((model.inner.predict(as_grown)[:, 0] - table.y)[is_train] ** 2)
    assert grown_error == pytest.approx(np.mean((model.predict(table.x)[:, 0] - table.y)[~is_train] ** 2), rel=0.1)


@pytest.mark.parametrize("learner", [Tree(), Forest(members=30)])
def test_a_balanced_panel_does_not_give_its_targets_away(learner):
    """Among levels of one size, a mean that leaves out a row tells that row's class."""
    rng = np.random.default_rng(0)
    shop = np.tile(np.arange(40), 100)
    chance = np.where(shop % 2, 0.7, 0.3)
    table = table_of(np.column_stack([rng.random(4000) < 0.5, shop]), rng.random(4000) < chance, {1: 40})
    apparent, real = errors(learner, table, 2000)
    assert apparent.min() > 0.25 and real[-1] < 0.35


def test_rows_of_one_group_are_no_evidence_for_their_level():
    table = shops(600, 60, shift=3)
    shop = table.x[:, 2].astype(np.intp)
    assert uses_last_column(Sample.whole(table))
    assert not uses_last_column(Sample.whole(replace(table, groups=shop)))
    assert uses_last_column(Sample.whole(replace(table, groups=np.arange(600) // 3)))


def test_a_column_that_names_the_day_is_left_out_where_rows_are_ordered_in_time():
    table = shops(600, 60, shift=3)
    assert not uses_last_column(Sample.whole(replace(table, time=table.x[:, 2].copy())))
    assert uses_last_column(Sample.whole(replace(table, time=np.arange(600.0))))


@st.composite
def resamples(draw):
    seed, classes = draw(st.integers(0, 10**6)), draw(st.sampled_from([None, 2, 4]))
    table = shops(200, draw(st.sampled_from([6, 20, 90])), classes, shift=2, slope=1, seed=seed)
    rng = np.random.default_rng(seed)
    table.x[rng.random(table.x.shape) < 0.05] = np.nan
    if draw(st.booleans()):
        table.x[:, :2] = table.x[:, :2] > 0
    learner = draw(st.sampled_from([Tree(), *([C45(), AdaBoost(members=3)] if classes else [])]))
    return learner, table, rng.integers(0, draw(st.sampled_from([2, 4])), 200), rng


@settings(max_examples=40)
@given(resamples())
def test_counts_equal_repeated_rows_in_any_order_and_other_rows_count_for_nothing(resample):
    learner, table, counts, rng = resample
    rows = rng.permutation(np.repeat(np.arange(200), counts))
    path = fit(learner, table, counts)
    repeated = fit(learner, Table(table.schema, table.x[rows], table.y[rows]), grid=path.grid)
    np.testing.assert_allclose(repeated.predict(table.x), path.predict(table.x), atol=1e-7)


@settings(max_examples=20)
@given(resamples())
def test_summed_losses_are_those_of_the_predictions(resample):
    learner, table, counts, rng = resample
    path, loss = fit(learner, table, counts), default_loss(table)
    scored = Sample(table.weighted(rng.random(200)), counts[::-1].astype(np.int32))
    plain = ModelPath.sum_losses(path, scored, loss, scored.rows % 3, 3)
    np.testing.assert_allclose(path.sum_losses(scored, loss, scored.rows % 3, 3), plain, atol=1e-9)


def holds(condition, row):
    """What a reader makes of one line of the rules."""
    name, sign, rest = condition.removesuffix(" *").replace("not in", "!=").replace(" in ", " = ").split(" ", 2)
    value = row[int(name[1:])]
    if np.isnan(value):
        return condition.endswith("*")
    if sign in ("<=", ">"):
        return (value <= float(rest)) == (sign == "<=")
    return (f"v{value:.0f}" in rest.strip("{}").split(", ")) == (sign == "=")


def test_the_rules_name_sets_of_levels_and_say_what_the_model_does():
    table = shops(500, 60, shift=2, slope=1)
    model = fit(Tree(family=Family("leaves", (40,))), table, table.x[:, 2] > 5).at(0)
    lines = model.outline(table.schema, default_loss(table))
    assert len(model.orders) > 1 and any("x2 not in {v" in line.condition for line in lines)
    rows = np.vstack([table.x[:150], [0.5, 0.5, np.nan]])
    for row, predicted in zip(rows, model.predict(rows)[:, 0], strict=True):
        depth, answers = 0, []
        for line in lines[1:]:
            depth = min(depth, line.depth - 1)
            if line.depth == depth + 1 and holds(line.condition, row):
                depth += 1
                answers += [line.prediction] * line.is_leaf
        assert answers == [predicted]


def test_a_level_without_training_rows_is_treated_as_one_that_the_table_never_had():
    """The first meets the models that are assessed, and the second the one that is delivered."""
    table = shops(600, 40, shift=2)
    table.x[table.x[:, 2] == 1, 2] = np.nan
    unseen, unknown = fit(Tree(), table, table.x[:, 2] != 0).predict(np.array([[0.3, 0.1, 0], [0.3, 0.1, np.nan]]))
    np.testing.assert_array_equal(unseen, unknown)


@pytest.mark.parametrize("learner", [Tree(), Forest(members=5)])
def test_a_ranked_model_is_stored_and_credits_the_tables_own_columns(learner, tmp_path):
    table = shops(600, 40, 3, shift=3)
    model = largest(fit(learner, table))
    save_predictor(model, tmp_path)
    loaded = load_predictor(tmp_path, table.schema)
    assert isinstance(loaded, RankedModel)
    np.testing.assert_array_equal(loaded.predict(table.x), model.predict(table.x))
    shares = loaded.importances(table.schema)
    assert len(shares) == 3 and shares.argmax() == 2 and shares.sum() == pytest.approx(1)


@pytest.mark.parametrize("column", [Column("x2"), Column("x2", ("v0", "v1"))])
def test_ranks_that_do_not_fit_their_column_are_refused(column):
    table = shops(600, 40, shift=3)
    with pytest.raises(ValueError, match="ranks"):
        largest(fit(Tree(), table)).check(replace(table.schema, columns=(*table.schema.columns[:2], column)))
