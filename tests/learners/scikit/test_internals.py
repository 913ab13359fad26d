"""These fail when scikit-learn changes a private name that bestk uses."""

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

from learners.scikit.bounds import check_trees
from learners.scikit.internals import trees_of

X = np.random.default_rng(0).integers(4, size=(100, 2))
Y = X[:, 0] + 3 * (X[:, 1] % 2)


def booster(rounds, nominal=(1,)):
    return HistGradientBoostingRegressor(max_iter=rounds, categorical_features=nominal).fit(X, Y)


@pytest.mark.parametrize(
    "fitted", [lambda: booster(2), lambda: booster(2, None), lambda: DecisionTreeRegressor().fit(X, Y)]
)
def test_the_nodes_are_those_that_the_library_walks(fitted):
    estimator = fitted()
    check_trees(estimator)
    trees_of(estimator)[0].left[0] = 10_000
    with pytest.raises(ValueError, match="points outside"):
        check_trees(estimator)
