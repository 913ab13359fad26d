import numpy as np
import pytest

from learners.core.contract import Family
from learners.ensembles.learner import Bagging, Forest
from learners.tree.credit import held_out_credit
from learners.tree.growing.grow import grow
from learners.tree.growing.state import Rules
from tests.fits import fit
from tests.tables import mixed_table, table_of


@pytest.mark.parametrize("classes", [None, 2, 5])
def test_on_its_own_rows_a_split_is_credited_with_its_gain(classes):
    table, counts = mixed_table(classes=classes), np.random.default_rng(0).integers(3, size=120).astype(np.int32)
    grown = grow(table, counts, Rules())
    credit = held_out_credit(grown, np.arange(120), counts.astype(float))
    np.testing.assert_allclose(credit, grown.facts.gain, atol=1e-9)


@pytest.mark.parametrize("classes", [None, 2, 5])
@pytest.mark.parametrize(
    "learner", [Forest(members=40), Bagging(members=40), Forest(members=40, family=Family("member_size"))]
)
def test_a_column_of_random_numbers_has_no_importance(learner, classes):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.random(600) < 0.5, rng.normal(size=(600, 2))])
    y = 2 * x[:, 0] + x[:, 1] + rng.normal(size=600)
    y = y if classes is None else np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
    table = table_of(x, y, regression=classes is None)
    path = fit(learner, table)
    flag, number, noise = path.at(len(path.grid) - 1).importances(table.schema)
    assert min(flag, number) > 0.3 and noise < 0.05
