import numpy as np
import pytest

from runner.data.repeats import group_repeats
from runner.data.repeats.twins import twins
from tests.tables import table_of


def records(rows, columns, rng):
    """Whole numbers, so that no single value is beyond chance."""
    return rng.integers(2000, size=(rows, columns)).astype(float), rng.integers(2, size=rows)


@pytest.mark.parametrize(("columns", "differing"), [(3, [0]), (4, [3]), (6, [1, 4]), (60, [0, 59])])
@pytest.mark.parametrize("repeated", [100, 30])
def test_rows_that_differ_in_a_cell_or_two_stay_together(columns, differing, repeated):
    rng = np.random.default_rng(0)
    x, y = records(100, columns, rng)
    origin = rng.permutation(np.r_[np.arange(100), np.arange(repeated)])
    x = x[origin]
    x[:, differing] = rng.integers(8, size=(len(x), len(differing)))
    groups, (note,) = group_repeats(table_of(x, y[origin]), None, "auto")
    assert (np.equal.outer(groups, groups) == np.equal.outer(origin, origin)).all()
    assert note.startswith(f"{repeated} repeated rows, alike but for x{differing[0]}")
    assert group_repeats(table_of(x, y[origin]), None, "independent") == (None, [])


@pytest.mark.parametrize(("rows", "columns", "values"), [(300, 7, 2), (2000, 12, 2), (500, 4, 6), (400, 3, 30)])
@pytest.mark.parametrize("seed", range(3))
def test_rows_that_are_close_by_chance_are_split_as_usual(rows, columns, values, seed):
    x = np.random.default_rng(seed).integers(values, size=(rows, columns))
    assert group_repeats(table_of(x, x[:, 0] >= values / 2), None, "auto")[0] is None


def test_a_full_grid_is_split_as_usual():
    x = np.stack(np.meshgrid(*[np.arange(6)] * 4), axis=-1).reshape(-1, 4)
    assert group_repeats(table_of(x, x[:, 0] + x[:, 1] > 5), None, "auto")[0] is None


@pytest.mark.parametrize(("rows", "decimals"), [(100, 2), (150, 3), (1000, 3)])
def test_of_two_columns_one_shows_twins_only_beyond_its_ties_by_chance(rows, decimals):
    rng = np.random.default_rng(0)
    for _ in range(10):
        x = np.c_[rng.normal(size=rows).round(decimals), rng.integers(4, size=rows)]
        assert twins(table_of(x, x[:, 0] > 0)) is None
    x = np.c_[np.tile(rng.normal(size=rows), 2), rng.integers(4, size=2 * rows)]
    groups, _ = group_repeats(table_of(x, np.tile(rng.integers(2, size=rows), 2)), None, "auto")
    np.testing.assert_array_equal(groups, np.tile(np.arange(rows), 2))


def test_rows_with_another_target_are_not_called_repeated():
    x, y = np.arange(40)[:, None] % 2, np.arange(40) // 2
    assert group_repeats(table_of(x, y), None, "auto") == (None, [])
    assert group_repeats(table_of(x, np.minimum(y, 18)), None, "auto")[1][0].startswith("2 repeated rows, as chance")


def test_twins_are_found_though_more_rows_are_close_by_their_categories():
    rng, origin = np.random.default_rng(0), np.tile(np.arange(100), 2)
    x = np.c_[rng.integers(2, size=100)[origin], rng.normal(size=100)[origin], rng.integers(3, size=200)]
    groups, _ = group_repeats(table_of(x, rng.integers(2, size=100)[origin]), None, "auto")
    np.testing.assert_array_equal(groups, origin)
