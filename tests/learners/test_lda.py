import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from learners.lda import Lda
from tests.fits import fit, with_k
from tests.tables import table_of


@pytest.mark.parametrize(("n_rows", "n_columns", "shrinkage"), [(90, 5, 0), (90, 5, 0.3), (90, 5, 1), (15, 40, 0.1)])
def test_probabilities_are_those_of_scikit_learn(n_rows, n_columns, shrinkage):
    rng = np.random.default_rng(0)
    y = np.minimum(np.arange(n_rows) % 4, 2)
    x = rng.normal(size=(n_rows, n_columns)) @ rng.normal(size=(n_columns, n_columns)) + y[:, None]
    table, scores = table_of(x * 50 + 1e6, y), (x - x.mean(axis=0)) / x.std(axis=0)
    expected = LinearDiscriminantAnalysis("lsqr", shrinkage).fit(scores, table.y).predict_proba(scores)
    np.testing.assert_allclose(fit(with_k(Lda(), shrinkage), table).predict(table.x)[:, 0], expected, atol=1e-6)


def test_a_column_that_is_constant_within_each_class_is_used_without_shrinkage():
    y = np.arange(30) % 2
    table = table_of(np.column_stack([y, np.random.default_rng(0).normal(size=30)]), y)
    assert (fit(with_k(Lda(), 0), table).predict(table.x)[:, 0].argmax(axis=1) == table.y).all()
