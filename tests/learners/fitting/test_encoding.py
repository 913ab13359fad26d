import numpy as np

from learners.core.sample import Sample
from learners.fitting.encoding import Encoding
from tests.tables import table_of

NAN = np.nan


def encoding_of(x, counts, levels=None, **options):
    table = table_of(x, np.arange(len(x)) % 2, levels)
    return Encoding.of(Sample(table, np.array(counts, np.int32)), **options)


def test_numbers_are_scaled_and_imputed_from_the_counted_rows():
    encoding = encoding_of([[0, 7], [3, 7], [NAN, NAN], [1000, 8]], [2, 1, 1, 0])
    np.testing.assert_allclose(encoding.apply(np.array([[1 + 2**0.5, 5], [NAN, 5]])), [[1], [0]])


def test_a_level_never_seen_in_training_counts_as_missing():
    asked = np.array([[0], [2], [NAN]])
    assert encoding_of([0, 1, 2], [1, 1, 0], {0: 3}).apply(asked).tolist() == [[1, 0], [0, 0], [0, 0]]
    assert encoding_of([0, NAN, 2], [1, 1, 0], {0: 3}).apply(asked).tolist() == [[1, 0], [0, 1], [0, 1]]


def test_rare_levels_share_a_slot_whatever_their_names():
    encoding = encoding_of([0, 1, 2, 3], [1, 1, 5, 1], {0: 4}, most_levels=2)
    assert encoding.slots(np.arange(4.0)[:, None]).ravel().tolist() == [1, 1, 0, 1]


def test_a_column_whose_span_is_beyond_the_largest_float_is_kept():
    table = table_of([-1.7e308, 1.7e308], [0, 1])
    np.testing.assert_allclose(Encoding.of(Sample.whole(table)).apply(table.x).ravel(), [-1, 1])
