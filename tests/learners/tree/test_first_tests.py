import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from learners.core.sample import Sample
from learners.tree.first_tests import first_tests
from tests.tables import table_of


def gain_and_ratio(branch, y, weights):
    """A branch of NaN stands for a missing cell."""
    known = ~np.isnan(branch)

    def bits(rows):
        return weights[rows].sum() * entropy(np.bincount(y[rows], weights[rows]), base=2) if rows.any() else 0

    branches = [branch == value for value in np.unique(branch[known])]
    gain = (bits(known) - sum(map(bits, branches))) / weights.sum()
    spread = entropy([weights[rows].sum() for rows in (*branches, ~known)], base=2)
    return gain, gain / spread if spread else 0


@given(st.integers(0, 2**32), st.integers(4, 150), st.integers(2, 4), st.sampled_from([0, 0.2]))
def test_each_column_gains_what_a_plain_count_gives(seed, n_rows, n_classes, missing):
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.integers(span, size=n_rows) for span in (5, 1, 2, 4, 10**6)]).astype(float)
    x[rng.random(x.shape) < missing] = np.nan
    table = table_of(x, np.arange(n_rows) % n_classes, {0: 5}).weighted(rng.lognormal(size=n_rows))
    rows = np.arange(n_rows)[1:]
    x, y, weights = x[rows], table.y[rows], table.weights[rows]

    whole, (by_level, *by_threshold) = first_tests(Sample.whole(table), rows)

    assert whole == pytest.approx(entropy(np.bincount(y, weights), base=2))
    assert by_level.threshold is None and by_level[:2] == pytest.approx(gain_and_ratio(x[:, 0], y, weights), abs=1e-9)
    for cells, found in zip(x.T[1:], by_threshold, strict=True):
        values = np.unique(cells[~np.isnan(cells)])
        cuts = {cut: gain_and_ratio(np.sign(cells - cut), y, weights) for cut in (values[1:] + values[:-1]) / 2}
        assert found.gain == pytest.approx(max((gain for gain, _ in cuts.values()), default=0), abs=1e-9)
        assert found[:2] == pytest.approx(cuts[found.threshold] if cuts else (0, 0), abs=1e-9)
