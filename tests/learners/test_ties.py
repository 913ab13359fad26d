"""Ties are settled by neither the order of the rows nor the names of the classes."""

import numpy as np
import pytest

from tests.fits import fit, labels, learner_named
from tests.tables import table_of


@pytest.mark.parametrize("option", ["knn", "parzen", "naive_bayes", "lda", "polynomial", "lookup", "majority"])
@pytest.mark.parametrize("seed", range(5))
def test_reversed_rows_and_renamed_classes_give_the_same_decisions(option, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(3, size=(24, 2)), rng.permutation(24) % 3
    queries = np.array([[a, b] for a in (0, 0.5, 1, 2) for b in (0, 1, 2)], float)
    decisions = []
    for rows, names in (slice(None), y), (slice(None, None, -1), 2 - y):
        table = table_of(x[rows], names[rows], {1: 3})
        decisions.append(labels(table, fit(learner_named(option), table).predict(queries)))
    np.testing.assert_array_equal(decisions[0], 2 - decisions[1])
