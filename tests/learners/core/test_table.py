import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.tables import mixed_table, table_of


@given(st.integers(0, 10**6))
def test_class_codes_follow_neither_names_nor_row_order(seed):
    rng = np.random.default_rng(seed)
    x, y = np.column_stack([rng.normal(size=30), rng.integers(3, size=30)]), np.arange(30) % 3
    codes = table_of(x, y, {1: 3}).y
    np.testing.assert_array_equal(table_of(x, rng.permutation(3)[y], {1: 3}).y, codes)
    np.testing.assert_array_equal(table_of(x[::-1], y[::-1], {1: 3}).y[::-1], codes)
    np.testing.assert_array_equal(table_of(np.column_stack([x[:, 0], 2 - x[:, 1]]), y, {1: 3}).y, codes)


def test_recoding_keeps_each_rows_label():
    labels = list("cabbac")
    table = table_of(np.arange(6), labels)
    assert [table.schema.target.labels[code] for code in table.y] == labels


def test_shared_work_is_done_once_and_does_not_travel():
    calls = []

    def derive(table):
        calls.append(table)
        return len(calls)

    table = mixed_table()
    assert (table.shared(derive), table.shared(derive)) == (1, 1)
    assert pickle.loads(pickle.dumps(table)).shared(derive) == 2
