import tracemalloc

import numpy as np
import pytest
from sklearn.svm import SVC

from learners.core.errors import BestkError
from learners.core.loss import CostLoss, LogLoss
from learners.scikit.mlp import Mlp
from learners.scikit.svm import Svm
from tests.fits import cross_validated, fit, with_k
from tests.tables import mixed_table, table_of


def test_svm_decides_as_the_library_does_on_scaled_columns():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(90, 3))
    table = table_of(x * [1, 1000, 0.001], np.digitize(x.sum(axis=1) + rng.normal(size=90), [-1, 1]))
    scores = (x - x.mean(axis=0)) / x.std(axis=0)
    expected = SVC(C=3, break_ties=True).fit(scores, table.y).predict(scores)
    np.testing.assert_array_equal(fit(with_k(Svm(), 3), table).predict(table.x)[:, 0].argmax(axis=1), expected)


def test_svm_scores_are_calibrated_where_the_loss_needs_probabilities():
    rng = np.random.default_rng(0)
    y = rng.random(400) < 0.1
    table, learner = table_of(1.5 * y + rng.normal(size=400), y), with_k(Svm(kernel="linear"), 1)
    rare = table.schema.target.labels.index(True)
    assert fit(learner, table, loss=LogLoss()).predict(table.x)[:, 0, rare].mean() == pytest.approx(y.mean(), abs=0.03)


@pytest.mark.parametrize("option", [with_k(Svm(), 1), with_k(Mlp(), 4)])
def test_a_rare_class_is_found_under_balanced_loss(option):
    rng = np.random.default_rng(0)
    y = np.arange(300) < 30
    table = table_of(2 * y[:, None] + rng.normal(size=(300, 2)), y)
    loss = CostLoss("balanced", (1 - np.eye(2)) / (2 * np.bincount(table.y)[:, None] / 300))
    assert cross_validated(option, table, 3, loss)[1] < 0.2


@pytest.mark.parametrize("learner", [with_k(Svm(), 10), with_k(Mlp(), 8)])
def test_the_unit_of_a_numeric_target_does_not_matter(learner):
    x = np.random.default_rng(0).uniform(-2, 2, 100)
    assert cross_validated(learner, table_of(x, 5e7 + 1e6 * x**2, regression=True), 3)[1] < 0.1 * np.var(1e6 * x**2)


def test_mlp_learns_in_batches_on_a_large_table():
    table = mixed_table(6000, classes=2)
    assert cross_validated(with_k(Mlp(iterations=3), 4), table, 2)[1] < 0.2


@pytest.mark.parametrize("seed", range(4))
def test_svm_is_calibrated_even_where_a_low_c_leaves_the_level_of_its_scores_arbitrary(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(1200, 2))
    table = table_of(x, x[:, 0] + 0.7 * rng.normal(size=1200) > 1.1)
    path = fit(with_k(Svm(), 0.003, 0.03, 0.3), table, np.arange(1200) < 200, LogLoss())
    losses = LogLoss().per_row(path.predict(table.x[200:]), table.y[200:, None]).mean(axis=0)
    assert losses.max() < 0.4  # the classes' shares alone lose 0.48


def many_classes(n_classes, rows_each=4):
    rng, y = np.random.default_rng(0), np.arange(n_classes * rows_each) % n_classes
    return table_of(rng.normal(size=(n_classes, 4))[y] + 0.05 * rng.normal(size=(len(y), 4)), y)


def test_svm_scores_are_the_librarys_own():
    table = many_classes(7)
    model = fit(with_k(Svm(), 1), table).at(0)
    x = model.inputs.apply(table.x)
    np.testing.assert_allclose(model.answers(x), SVC().fit(x, table.y).decision_function(x), atol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("loss", [None, LogLoss()])
def test_svm_holds_nothing_for_each_row_and_pair_of_classes(loss):
    table = many_classes(120)
    model, x = fit(with_k(Svm(), 10), table, loss=loss).at(0), np.tile(table.x, (15, 1))
    tracemalloc.start()
    outputs = model.predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.5 * len(x) * 120**2 / 2 * 8 and model.scale.size == 120
    assert np.median(outputs[np.arange(table.n_rows), table.y]) > 0.3


def test_svm_refuses_more_classes_than_it_can_serve():
    with pytest.raises(BestkError, match=r"up to 500 classes; there are 501\. Use learner=lda"):
        fit(Svm(), many_classes(501, 1))
