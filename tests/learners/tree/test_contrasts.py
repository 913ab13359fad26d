import numpy as np
import pandas as pd
import pytest

from learners.tree.levels.contrasts import contrasts
from tests.tables import table_of


@pytest.mark.parametrize("missing", [0, 0.1, 0.7])
def test_a_number_is_split_at_its_mean_and_a_category_at_its_commonest_level(missing):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.exponential(size=200), rng.choice([0, 1, 2, 2, 3, 4], 200)])
    x[rng.random(x.shape) < missing] = np.nan
    table = table_of(x, rng.normal(size=200), levels={1: 5}, regression=True)

    levels = pd.Series(x[:, 1]).fillna(-1)
    expected = np.column_stack([x[:, 0] > np.nanmean(x[:, 0]), levels == levels.mode()[0]])
    np.testing.assert_allclose(contrasts(table.schema, table.x), expected - expected.mean(axis=0))
