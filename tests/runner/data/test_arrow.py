from itertools import pairwise

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from runner.data.arrow import flags, floats


def in_pieces(cells, kind, cuts):
    """Pieces that start within their buffers, as slices do."""
    whole, bounds = pa.array(cells, kind), [0, *sorted(cuts), len(cells)]
    return pa.chunked_array([whole[start:end] for start, end in pairwise(bounds)], kind)


CUTS = st.lists(st.integers(0, 30), max_size=3)


@given(st.lists(st.none() | st.booleans(), max_size=40), CUTS)
def test_flags_are_false_where_a_cell_is_null(cells, cuts):
    assert flags(in_pieces(cells, pa.bool_(), cuts)).tolist() == [bool(cell) for cell in cells]


@given(st.lists(st.none() | st.integers(-(2**63), 2**63 - 1), max_size=40), CUTS)
def test_whole_numbers_become_the_nearest_floats(cells, cuts):
    expected = [np.nan if cell is None else float(cell) for cell in cells]
    np.testing.assert_array_equal(floats(in_pieces(cells, pa.int64(), cuts)), expected)
