import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learners.core.cells import row_hashes
from learners.core.sample import Sample
from learners.fitting.encoding import Encoding
from tests.tables import table_of


def stores(n_rows=600, n_levels=150, effect=2.0, seed=0, **roles):
    """The table, and the true effect in each row."""
    rng, level = np.random.default_rng(seed), np.arange(n_rows) % n_levels
    x, effects = rng.normal(size=n_rows), effect * rng.normal(size=n_levels)[level]
    y = x + effects + rng.normal(size=n_rows)
    return table_of(np.column_stack([x, level]), y, {1: n_levels}, regression=True, **roles), effects


def encoding_of(table):
    return Encoding.of(Sample.whole(table))


def correlation(one, other):
    return np.corrcoef(np.ravel(one), np.ravel(other))[0, 1]


@pytest.mark.parametrize("n_levels", [5, 12, 30, 100, 200])
@pytest.mark.parametrize("is_bootstrap", [False, True])
def test_noise_is_nearly_always_left_out_and_copies_do_not_vouch_for_it(n_levels, is_bootstrap):
    samples = [Sample.whole(stores(200, n_levels, 0, seed)[0]) for seed in range(30)]
    samples = [sample.bootstrap(np.random.default_rng(0)) if is_bootstrap else sample for sample in samples]
    assert sum(Encoding.of(sample).width > 1 for sample in samples) <= 3


@pytest.mark.parametrize(("n_levels", "effect"), [(4, 0), (12, 2)])
def test_trusted_columns_and_few_levels_that_matter_keep_their_indicators(n_levels, effect):
    table, _ = stores(200, n_levels, effect)
    np.testing.assert_array_equal(encoding_of(table).apply(table.x), Encoding.plain(Sample.whole(table)).apply(table.x))


def test_a_training_rows_effect_holds_its_level_and_not_its_own_noise():
    table, effects = stores(1500, 500)
    encoded, noise = encoding_of(table).apply(table.x), table.y - table.x[:, 0] - effects
    assert encoded.shape[1] == 2 and correlation(encoded[:, 1], effects) > 0.85
    assert abs(correlation(encoded[:, 1], noise)) < 0.07  # a plain mean of the level would give 0.28


def test_a_second_column_of_the_same_levels_does_not_bring_the_noise_in():
    table, effects = stores(1500, 500, effect=1)
    table = table_of(table.x[:, [0, 1, 1]], table.y, {1: 500, 2: 500}, regression=True)
    terms = np.column_stack([np.ones(1500), encoding_of(table).apply(table.x)])
    residuals = table.y - terms @ np.linalg.lstsq(terms, table.y)[0]
    assert np.var(table.y - table.x[:, 0] - effects) < residuals.var() < 1.6


def test_matched_pairs_do_not_give_their_classes_away():
    x = np.column_stack([np.random.default_rng(0).normal(size=400), np.arange(400) // 2])
    assert encoding_of(table_of(x, np.arange(400) % 2, {1: 200})).width == 1


def test_a_small_effect_is_found_behind_a_large_one():
    table, effects = stores(effect=1)
    table = replace(table, y=table.y + 100 * table.x[:, 0] ** 2)
    assert correlation(encoding_of(table).apply(table.x)[:, 1], effects) > 0.6


@pytest.mark.parametrize("n_levels", [6, 20])
def test_levels_that_only_change_a_slope_keep_their_indicators(n_levels):
    table, _ = stores(n_levels=n_levels, effect=0)
    table = replace(table, y=table.y - table.x[:, 0] * 2 * (table.x[:, 1] % 2))
    assert encoding_of(table).n_slots.tolist() == [n_levels]


def test_two_columns_that_matter_only_together_are_kept():
    x = np.random.default_rng(0).integers(6, size=(500, 2))
    table = table_of(np.column_stack([x, np.arange(500)]), x.sum(axis=1) % 2, {0: 6, 1: 6})
    assert encoding_of(table).nominal.tolist() == [0, 1]


@pytest.mark.parametrize("rows_each", [3, 10])
@pytest.mark.parametrize("has_size", [False, True])
def test_rows_with_equal_cells_are_evidence_where_the_level_fixes_the_rest(rows_each, has_size):
    table, effects = stores(150 * rows_each)
    size = np.random.default_rng(1).normal(size=150)[table.x[:, 1].astype(int)]
    table = table_of(np.column_stack([size * has_size, table.x[:, 1]]), table.y, {1: 150}, regression=True)
    assert correlation(encoding_of(table).apply(table.x)[:, -1], effects) > 0.85


def test_a_column_that_names_the_groups_or_the_days_is_left_out():
    table, _ = stores()
    assert encoding_of(replace(table, groups=table.x[:, 1].astype(int))).width == 1
    assert encoding_of(replace(table, time=table.x[:, 1].copy())).width == 1


@pytest.mark.parametrize("roles", [{"groups": np.arange(600) // 150}, {"time": np.arange(600.0)}])
def test_levels_that_recur_in_other_groups_or_periods_are_used(roles):
    table, effects = stores(**roles)
    table = replace(table, y=table.y + 20 * (np.arange(600) // 300))
    assert correlation(encoding_of(table).apply(table.x)[:, 1], effects) > 0.8


def test_a_groups_own_targets_stay_out_of_its_effects():
    rng, subject = np.random.default_rng(0), np.arange(1800) // 3
    town, own = subject // 3, rng.normal(size=600)[subject]
    x = np.column_stack([rng.normal(size=1800), town])
    table = table_of(x, 2 * rng.normal(size=200)[town] + own, {1: 200}, regression=True, groups=subject)
    assert abs(correlation(encoding_of(table).apply(table.x)[:, 1], own)) < 0.12


def test_an_unseen_level_counts_as_missing():
    table, _ = stores()
    table.x[table.x[:, 1] < 10, 1] = np.nan
    unseen, missing, seen = encoding_of(table).apply(np.array([[0, 3], [0, np.nan], [0, 20]]))[:, 1]
    assert unseen == missing != seen


def test_the_width_does_not_grow_with_the_classes():
    level = np.arange(1500) % 300
    x = np.column_stack([np.random.default_rng(0).normal(size=1500), level])
    assert encoding_of(table_of(x, level, {1: 300})).width == 33


def test_the_hashes_in_stored_models_keep_their_meaning():
    assert row_hashes(np.array([[0.0, np.nan, 1.5], [-0.0, -np.nan, 1.5]])).tolist() == [3162631593233880072] * 2


@settings(max_examples=150)
@given(
    st.integers(0, 9999),
    st.sampled_from([2, 8, 40, 200]),
    st.sampled_from([None, 1, 2, 5]),
    st.sampled_from([None, "groups", "time"]),
)
def test_any_table_is_encoded_quietly_and_counts_equal_repeated_rows(seed, n_rows, n_classes, role):
    rng = np.random.default_rng(seed)
    levels = dict(enumerate(rng.choice([3, 6, 20, 100], rng.integers(1, 4)).tolist()))
    x = np.column_stack([*(rng.integers(n, size=n_rows) for n in levels.values()), rng.normal(size=n_rows)])
    x[:, -1] *= rng.integers(2)
    y = np.sin(x[:, 0]) + rng.integers(2) * rng.normal(size=n_rows)
    y = y * rng.choice([0, 1e-200, 1, 1e200]) if n_classes is None else (2 * y).astype(int) % n_classes
    x[rng.random(x.shape) < 0.1] = np.nan
    marks = rng.integers(rng.choice([1, 3, 50]), size=n_rows)
    table = table_of(x, y, levels, n_classes is None, **({role: marks} if role else {}))
    counts = (rng.integers(rng.choice([2, 3, 9]), size=n_rows) + (np.arange(n_rows) == 0)).astype(np.int32)
    rows = rng.permutation(np.repeat(np.arange(n_rows), counts))
    repeated = replace(table, x=table.x[rows], y=table.y[rows], **({role: marks[rows]} if role else {}))
    with warnings.catch_warnings(action="error"):
        encoding = Encoding.of(Sample(table, counts))
        encoding.check(table.schema)
        np.testing.assert_allclose(encoding.apply(table.x), encoding_of(repeated).apply(table.x), 1e-6, 1e-8)
