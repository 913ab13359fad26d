"""What every learner owes a table with free text, whether it reads words or is given them as columns."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from learners.adapters.fit import capacity, fit_adapted, goes_beyond, seconds, wider
from learners.core.contract import Family
from learners.core.loss import CostLoss, LabelsLoss
from learners.core.sample import Sample
from learners.core.table import make_table
from learners.core.target import Labels
from learners.store import load_predictor, save_predictor
from runner.study.design.assessments import BiasCorrection
from runner.study.resampling.kfold import KFold
from tests.fits import learner_named, quick_learners, with_k
from tests.studies import outcome_of
from tests.tables import default_loss, table_of
from tests.texts import all_inputs, new_rows, noise_texts, planted, with_texts

LEARNERS = quick_learners() | {
    "lasso": learner_named("linear", penalty="lasso"),
    "naive_bayes on columns": replace(learner_named("naive_bayes"), family=Family("columns")),
    "gradient_boosting": learner_named("gradient_boosting", rounds=3, learning_rate=0.5),
    "mlp": with_k(learner_named("mlp", iterations=60), 16),
    "svm": with_k(learner_named("svm"), 3),
    "sklearn": with_k(learner_named("sklearn"), 1),
}
CASES = [(option, task) for option, learner in LEARNERS.items() for task in learner.tasks]
MAIN = ["tree", "naive_bayes", "linear"]
ROWS = 120
COUNTS = np.random.default_rng(1).integers(0, 3, ROWS)


@cache
def reports(task="classification", seed=0, n_columns=0):
    """(table, texts). The target is whether the text has "wheat"."""
    rng, y = np.random.default_rng(seed), np.arange(ROWS) % 3 == 0
    texts = planted(noise_texts(ROWS, rng, length=4), "wheat", y)
    table = table_of(rng.normal(size=(ROWS, n_columns)), y, regression=task == "regression")
    return with_texts(table, text=texts), texts


def fitted(option, table, counts=None, grid=None, loss=None):
    sample = Sample.whole(table) if counts is None else Sample(table, counts.astype(np.int32))
    learner = LEARNERS[option].for_schema(table.schema)
    return fit_adapted(learner, sample, loss or default_loss(table), grid, np.random.default_rng(0))


def studied(table, learner):
    return outcome_of(table, learner, estimator=KFold(folds=5, repeats=1), assessment=BiasCorrection())


@pytest.mark.parametrize(("option", "task"), CASES)
def test_text_alone_is_learnt_stored_and_found_again_in_new_rows(option, task, tmp_path):
    (table, _), (fresh, texts) = reports(task), reports(task, seed=1)
    path, loss, sample = fitted(option, table), default_loss(table), Sample.whole(table)
    outputs = path.predict_inputs(new_rows(texts))
    errors = np.where(path.fitted, loss.per_row(outputs, table.y[:, None]).mean(axis=0), np.inf)
    assert errors.min() < 0.15 or option == "majority"
    save_predictor(path.at(int(errors.argmin())), tmp_path)
    model = load_predictor(tmp_path, table.schema)
    np.testing.assert_allclose(model.predict_inputs(all_inputs(fresh)), outputs[:, errors.argmin()], 1e-7, 1e-10)
    assert np.isfinite(model.predict_inputs(new_rows(["", "unheard of"]))).all()
    assert (shares := model.importances(table.schema)) is None or shares == pytest.approx([1])

    sums = path.sum_losses(sample, loss, np.zeros(ROWS, np.intp), 1)[0]
    expected = loss.per_row(path.predict_inputs(all_inputs(table)), table.y[:, None]).sum(axis=0)
    np.testing.assert_allclose(sums[path.fitted], expected[path.fitted], 1e-7, 1e-9)
    learner = LEARNERS[option].for_schema(table.schema)
    assert seconds(learner, sample) > 0
    assert (found := capacity(learner, path, sample)) is None or found.shape == path.grid.k.shape
    grid = None if learner.range_key else wider(learner, path, "most_complex", sample)
    assert grid is None or len(grid) > len(path.grid)


@pytest.mark.parametrize(("option", "task"), CASES)
def test_a_training_part_without_a_word_is_fitted(option, task):
    table = with_texts(
        table_of(np.zeros((8, 0)), np.arange(8) % 2, regression=task == "regression"), text=[""] * 7 + ["a"]
    )
    path = fitted(option, table, np.arange(8) < 7)
    assert path.fitted.any() and np.isfinite(path.predict_inputs(all_inputs(table))).all()


@pytest.mark.parametrize("option", [*MAIN, "lasso"])
@pytest.mark.parametrize("n_columns", [0, 2])
def test_held_out_texts_influence_nothing_and_counts_and_weights_are_repeated_rows(option, n_columns):
    table, texts = reports(n_columns=n_columns)
    texts = planted(reports(seed=2)[1], "wheat", np.arange(ROWS) % 10 == 1)
    table, grid = with_texts(table, text=texts), fitted(option, table).grid

    def of_rows(rows):
        return with_texts(replace(table, x=table.x[rows], y=table.y[rows]), text=[texts[row] for row in rows])

    kept, expected = np.flatnonzero(COUNTS), fitted(option, table, COUNTS, grid).predict_inputs(all_inputs(table))
    for other in (of_rows(np.repeat(np.arange(ROWS), COUNTS)), of_rows(kept).weighted(COUNTS[kept] * 1.0)):
        np.testing.assert_allclose(
            fitted(option, other, grid=grid).predict_inputs(all_inputs(table)), expected, atol=1e-5
        )


def test_a_tree_reads_as_words_and_credits_the_text():
    table, _ = reports(n_columns=2)
    tree = fitted("tree", table).at(1)
    rules = {node.condition: node.prediction for node in tree.outline(table.schema, default_loss(table))[1:]}
    assert rules == {'text has "wheat"': True, 'text lacks "wheat"': False}
    assert tree.importances(table.schema).tolist() == [0, 0, 1]
    assert goes_beyond(with_k(LEARNERS["tree"], 1), 1, "most_complex", Sample.whole(reports()[0]), default_loss(table))


@pytest.mark.parametrize("option", [*MAIN, "knn"])
def test_beside_a_useful_column_noise_changes_nothing(option):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(ROWS, 1))
    plain = table_of(x, x[:, 0] + rng.normal(size=ROWS) > 0)
    noisy, expected = with_texts(plain, text=noise_texts(ROWS, rng)), fitted(option, plain)
    path = fitted(option, noisy, grid=expected.grid)
    np.testing.assert_allclose(path.predict_inputs(all_inputs(noisy)), expected.predict(x))
    assert (shares := path.at(len(path.grid) - 1).importances(noisy.schema)) is None or shares.tolist() == [1, 0]


@pytest.mark.slow
@pytest.mark.parametrize("option", MAIN)
def test_pure_noise_gets_an_honest_error(option):
    bare = table_of(np.zeros((200, 0)), np.arange(200) % 2)
    tables = [with_texts(bare, text=noise_texts(200, np.random.default_rng(seed), length=20)) for seed in range(8)]
    stated = [studied(table, LEARNERS[option]).findings["real_error"]["estimate"] for table in tables]
    assert np.mean(stated) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("option", [*MAIN, "committee"])
def test_each_of_several_labels_finds_its_own_words(option):
    rng = np.random.default_rng(0)
    y = rng.random((ROWS, 2)) < 0.4
    texts = planted(planted(noise_texts(ROWS, rng, length=4), "wheat", y[:, 0]), "corn", y[:, 1])
    table = with_texts(make_table(np.zeros((ROWS, 0)), y, [], Labels(("a", "b"), ((0, 1),) * 2)), text=texts)
    path = fitted(option, table, loss=LabelsLoss("hamming", CostLoss.zero_one(2)))
    outputs = path.at(len(path.grid) - 1).predict_inputs(new_rows(["wheat w1", "w2 corn", "corn wheat w3", "w1"]))
    assert (outputs > 0.5).tolist() == [[True, False], [False, True], [True, True], [False, False]]


def test_a_search_on_text_counts_the_words_of_naive_bayes():
    findings = studied(reports()[0], [LEARNERS[option] for option in ("majority", "naive_bayes", "linear")]).findings
    assert (findings["measure"], findings["chosen"]["k"], findings["chosen"]["estimated"]) == ("words", 1, 0)
