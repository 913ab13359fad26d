import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learners.core.sample import Sample
from tests.tables import table_of

ROWS = 24


def codes(most):
    return st.lists(st.integers(0, most), min_size=ROWS, max_size=ROWS).map(np.array)


def table_with(**roles):
    return table_of(np.arange(ROWS), np.arange(ROWS) % 3, **roles)


@given(codes(2), st.none() | codes(5), st.none() | codes(4), st.floats(0.01, 0.99), st.integers(0, 99))
def test_a_holdout_has_two_sides_with_whole_groups_and_no_future(counts, groups, time, fraction, seed):
    sample = Sample(table_with(groups=groups, time=None if time is None else time * 1.0), counts.astype(np.int32))
    if sample.n_units < 2:
        return
    train, held = sample.holdout(fraction, np.random.default_rng(seed))
    assert train.size and held.size
    assert not (train.counts * held.counts).any()
    if groups is None or time is None:
        assert (train.counts + held.counts == counts).all()
    if groups is not None:
        assert not set(groups[train.rows]) & set(groups[held.rows])
    if time is not None and np.ptp(time[sample.rows]):
        assert time[train.rows].max() < time[held.rows].min()


@pytest.mark.parametrize("fraction", [0.25, 0.5])
def test_the_latest_rows_are_held_out_whatever_the_order_of_the_file(fraction):
    time = np.random.default_rng(0).permutation(ROWS) * 1.0
    _, held = Sample.whole(table_with(time=time)).holdout(fraction, np.random.default_rng(0))
    assert sorted(time[held.rows]) == list(range(round(ROWS * (1 - fraction)), ROWS))


def test_a_bootstrap_draws_whole_groups():
    drawn = Sample.whole(table_with(groups=np.arange(ROWS) // 3)).bootstrap(np.random.default_rng(0))
    assert (drawn.size, np.ptp(drawn.counts.reshape(-1, 3), axis=1).max()) == (ROWS, 0)
