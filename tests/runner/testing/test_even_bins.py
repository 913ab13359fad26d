import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from runner.testing.even_bins import FEWEST_ROWS_IN_BIN, MOST_BINS, even_bins


@st.composite
def columns(draw):
    rng, n_rows = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(1, 300))
    spans = draw(st.lists(st.sampled_from([1, 2, 5, 40, 10**9]), min_size=1, max_size=5))
    scale = draw(st.sampled_from([1e-300, 0.01, 1, -3, 1e298]))
    cells = np.array([rng.integers(span, size=n_rows) * scale for span in spans], float)
    cells[rng.random(cells.shape) < rng.choice([0, 0.3, 1], (len(cells), 1))] = np.nan
    return cells


def all_bins(cells):
    return list(even_bins(cells, np.arange(len(cells))))


@given(columns())
def test_the_counts_are_those_that_the_edges_give(cells):
    for own, (edges, counts) in zip(cells, all_bins(cells), strict=True):
        known = own[~np.isnan(own)]
        assert edges == sorted(set(edges)) and len(edges) < MOST_BINS
        by_edges = np.bincount(np.searchsorted(edges, known), minlength=len(edges) + 1)
        assert counts == [*by_edges, len(own) - len(known)]


@given(columns())
def test_a_column_gets_the_bins_that_it_would_get_alone(cells):
    assert all_bins(cells) == [all_bins(own[None])[0] for own in cells]


def test_distinct_values_get_equal_bins_with_short_edges_that_are_none_of_them():
    values = np.random.default_rng(0).normal(size=1000)
    ((edges, counts),) = all_bins(values[None])
    assert counts == [100] * MOST_BINS + [0]
    assert not np.isin(edges, values).any() and all(edge == float(f"{edge:.8g}") for edge in edges)


def test_no_edge_sets_a_handful_of_rows_apart():
    values = np.repeat([0.0, 1, 2], [FEWEST_ROWS_IN_BIN - 1, 100, FEWEST_ROWS_IN_BIN])
    assert all_bins(values[None]) == [([1.5], [109, 10, 0])]
