"""What every learner owes the user: a model that errs on fresh rows as stated, and a right use of many levels."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from learners.core.table import Table
from learners.store import load_predictor, save_predictor
from runner.study.design.assessments import BiasCorrection
from runner.study.resampling.kfold import KFold
from tests.fits import fit, learner_named, quick_learners, with_k
from tests.studies import outcome_of
from tests.tables import default_loss, table_of

YARDSTICKS = ("majority", "lookup")  # one ignores every column, and the other memorises every cell
LEARNERS = {option: each for option, each in quick_learners().items() if option not in YARDSTICKS} | {
    "committee": learner_named("committee", members=["knn", "lda", "polynomial"], folds=2),
    "forest": with_k(learner_named("forest"), 20),  # with fewer trees, its own luck is as large as the margin
    "gradient_boosting": with_k(learner_named("gradient_boosting", learning_rate=0.3), 10, 20),
    "mlp": with_k(learner_named("mlp", iterations=30), 2),
    "polynomial": with_k(learner_named("polynomial"), 1, 2),
    "svm": with_k(learner_named("svm"), 1),
    "sklearn": with_k(learner_named("sklearn"), 1),
}
CASES = [(option, task) for option, learner in LEARNERS.items() for task in learner.tasks]
FRESH_ROWS = 3000

pytestmark = pytest.mark.parametrize(("option", "task"), CASES)


@cache
def panel(task, n_rows, n_levels, effect, seed=0, is_zipf=False):
    """(training table, fresh rows of the same levels). The levels are balanced, or follow Zipf's law."""
    rng, size = np.random.default_rng(seed), n_rows + FRESH_ROWS
    odds = 1 / np.arange(1, n_levels + 1)
    level = rng.choice(n_levels, size, p=odds / odds.sum()) if is_zipf else np.arange(size) % n_levels
    x = rng.normal(size=(size, 2))
    y = x[:, 0] + 0.5 * x[:, 1] + effect * rng.normal(size=n_levels)[level] + 0.5 * rng.normal(size=size)
    is_amount = task == "regression"
    table = table_of(np.column_stack([x, level]), y if is_amount else y > 0, {2: n_levels}, is_amount)
    return tuple(Table(table.schema, table.x[rows], table.y[rows]) for rows in np.split(np.arange(size), [n_rows]))


def without_levels(table):
    return Table(replace(table.schema, columns=table.schema.columns[:2]), table.x[:, :2].copy(), table.y)


@cache
def studied(option, training, fresh, has_levels=True):
    """The stated error, and that of the delivered model on the fresh rows."""
    if not has_levels:
        training, fresh = without_levels(training), without_levels(fresh)
    outcome = outcome_of(training, LEARNERS[option], estimator=KFold(folds=5, repeats=1), assessment=BiasCorrection())
    error = default_loss(fresh).per_row(outcome.predictor.predict(fresh.x), fresh.y).mean()
    return outcome.findings["real_error"]["estimate"], error


@pytest.mark.slow
@pytest.mark.parametrize(("n_levels", "effect"), [(120, 3), (120, 0), (12, 1)])
def test_on_a_balanced_panel_the_delivered_model_errs_as_stated(option, task, n_levels, effect):
    stated, fresh = studied(option, *panel(task, 1200, n_levels, effect))
    assert fresh == (pytest.approx(stated, rel=0.25) if task == "regression" else pytest.approx(stated, abs=0.04))


@pytest.mark.slow
def test_a_column_of_many_levels_that_matters_is_used(option, task):
    tables = panel(task, 1200, 120, 3)
    assert studied(option, *tables)[1] < 0.5 * studied(option, *tables, has_levels=False)[1]


@pytest.mark.slow
@pytest.mark.parametrize(("n_levels", "is_zipf"), [(5, False), (70, False), (300, True)])
def test_a_column_of_noise_is_harmless(option, task, n_levels, is_zipf):
    samples = [panel(task, 150, n_levels, 0, seed, is_zipf) for seed in range(12)]
    noisy, clean = (np.mean([studied(option, *each, has)[1] for each in samples]) for has in (True, False))
    assert noisy <= (1.05 * clean if task == "regression" else clean + 0.01)


def test_with_many_levels_only_the_counted_rows_matter_and_the_model_is_stored(option, task, tmp_path):
    learner, (table, fresh) = LEARNERS[option], panel(task, 300, 40, 3, is_zipf=True)
    counts, asked = np.random.default_rng(0).integers(3, size=table.n_rows), np.vstack([table.x, fresh.x[:100]])
    path = fit(learner, table, counts)
    position = np.flatnonzero(path.fitted)[-1]
    save_predictor(path.at(position), tmp_path)
    outputs = load_predictor(tmp_path, table.schema).predict(asked)
    np.testing.assert_allclose(outputs, path.predict(asked)[:, position], 1e-7, 1e-10)
    if not learner.is_random:
        rows = np.repeat(np.arange(table.n_rows), counts)
        repeated = fit(learner, Table(table.schema, table.x[rows], table.y[rows]), grid=path.grid)
        np.testing.assert_allclose(repeated.at(position).predict(asked), outputs, 1e-6, 1e-7)
