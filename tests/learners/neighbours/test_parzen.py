import numpy as np

from learners.core.loss import DistanceLoss
from learners.core.sample import Sample
from learners.neighbours.parzen import Parzen
from tests.fits import cross_validated, fit, labels, with_k
from tests.tables import table_of


def test_every_bandwidth_gives_the_gaussian_weighted_mean():
    rng = np.random.default_rng(0)
    x, y, queries = rng.normal(size=(90, 2)) * [1, 300], rng.normal(size=90), rng.normal(size=(9, 2))
    path = fit(Parzen(), table_of(x, y, regression=True))
    squared = (((queries[:, None] - x) / x.std(axis=0)) ** 2).sum(axis=-1)
    weights = np.exp(-0.5 * squared[:, None] / path.grid.k[:, None] ** 2)
    np.testing.assert_allclose(path.predict(queries)[..., 0], weights @ y / weights.sum(axis=-1), atol=1e-10)


def test_a_row_far_from_every_window_follows_its_nearest_row():
    table = table_of([0, 1, 2], ["a", "a", "b"])
    assert labels(table, fit(with_k(Parzen(), 0.001), table).predict(np.array([[500.0]]))).item() == "b"


def test_a_very_wide_window_gives_the_median_under_absolute_loss():
    table = table_of([0, 1, 2, 3, 4], [5, 100, 1, 2, 3], regression=True)
    assert fit(with_k(Parzen(), 1e6), table, loss=DistanceLoss("absolute")).predict(table.x[:1]).item() == 3


def test_the_best_bandwidth_lies_inside_the_default_range():
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, 150)
    k, errors = cross_validated(Parzen(), table_of(x, np.sin(x) + 0.5 * rng.normal(size=150), regression=True))
    assert 0 < errors.argmin() < len(k) - 1


def test_the_range_is_not_widened_to_where_every_row_gets_the_same_probabilities():
    x = np.arange(20.0)
    classes, amounts = table_of(x, x > 9), table_of(x, x, regression=True)
    grid = fit(Parzen(), classes).grid
    assert Parzen().wider(grid, "simplest", Sample.whole(classes)) is None
    assert Parzen().wider(grid, "simplest", Sample.whole(amounts)).k[0] > grid.k[0]
