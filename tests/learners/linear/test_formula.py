from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from learners.core.loss import DistanceLoss
from learners.core.schema import Column
from learners.fitting.targets import softmax
from learners.linear.learner import Linear
from learners.store import load_predictor, save_predictor
from tests.fits import fit, with_k
from tests.tables import table_of
from tests.texts import all_inputs, noise_texts, planted, with_texts

ROWS = 600


def model_of(table, penalty="ridge", k=0.001, loss=None):
    return fit(with_k(Linear(penalty=penalty), k), table, loss=loss).at(0)


def every_kind_of_column(n_classes):
    """(table, texts): a number with gaps, a date, few levels, many levels and a text, which all matter."""
    rng = np.random.default_rng(0)
    number, days, few, many = rng.normal(size=ROWS), rng.uniform(size=ROWS), *rng.integers([3, 80], size=(ROWS, 2)).T
    is_marked = rng.random(ROWS) < 0.3
    signal = number + days + few + rng.normal(size=80)[many] + 2 * is_marked + 0.3 * rng.normal(size=ROWS)
    x = np.column_stack([100 + 20 * number, (19_000 + 300 * days) * 86_400, few, many])
    x[rng.random(x.shape) < 0.05] = np.nan
    y = np.exp(signal / 3) if n_classes is None else signal.argsort().argsort() * n_classes // ROWS
    table, texts = table_of(x, y, {2: 4, 3: 81}, n_classes is None), planted(noise_texts(ROWS, rng), "mark", is_marked)
    columns = (table.schema.columns[0], Column("day", is_date=True), *table.schema.columns[2:])
    return with_texts(replace(table, schema=replace(table.schema, columns=columns)), note=texts), texts


def by_hand(terms, label, table, texts):
    """(rows, predictors): what a reader of the coefficients would add up, with the intercept in the first column."""
    value = Counter({(term.column, term.level): term.value for term in terms if term.label == label})

    def of_cell(column, cell):
        if np.isnan(cell):
            return value[column.name, "(missing)"]
        if column.levels:
            return value[column.name, column.levels[int(cell)]]
        return value[column.name, None] * cell / (86_400 if column.is_date else 1)

    def of_text(text):
        return sum(value["note", word] * np.log2(1 + times) for word, times in Counter(text.split()).items())

    rows = zip(table.x, texts, strict=True)
    parts = np.array([[*map(of_cell, table.schema.columns, cells), of_text(text)] for cells, text in rows])
    return parts + value[None, None] * (np.arange(parts.shape[1]) == 0)


@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("kind", ["squared", "poisson", 2, 3])
def test_the_coefficients_of_a_stored_model_give_its_predictions(penalty, kind, tmp_path):
    is_amount = isinstance(kind, str)
    table, texts = every_kind_of_column(None if is_amount else kind)
    save_predictor(model_of(table, penalty, loss=DistanceLoss(kind) if is_amount else None), tmp_path)
    model = load_predictor(tmp_path, table.schema)
    terms, labels = model.linear_terms(table.schema), table.schema.target.labels or [None]
    assert {term.column for term in terms} == {None, *table.schema.names}
    parts = np.stack([by_hand(terms, label, table, texts) for label in labels], axis=-1)
    link = {"squared": np.positive, "poisson": np.exp}.get(kind, softmax)
    np.testing.assert_allclose(link(parts.sum(axis=1)), model.predict_inputs(all_inputs(table)), 1e-7, 1e-9)
    spreads, importances = np.sqrt(parts.var(axis=0).sum(axis=-1)), model.importances(table.schema)
    np.testing.assert_allclose(importances[:4] / importances[0], spreads[:4] / spreads[0], 1e-6)
    assert importances[4] == pytest.approx(spreads[4] / spreads.sum(), abs=0.04)


def test_slopes_are_in_the_columns_units_and_the_one_that_matters_most_comes_first():
    x = np.random.default_rng(0).normal(size=(50, 2)) * [0.01, 1000] + 5
    table = table_of(x, 7 + 30 * x[:, 0] - 0.002 * x[:, 1], regression=True)
    terms = model_of(table, k=0).linear_terms(table.schema)
    assert [term.column for term in terms] == [None, "x1", "x0"]
    np.testing.assert_allclose([term.value for term in terms], [7, -0.002, 30], 1e-6)


@pytest.mark.parametrize(("positive", "label", "sign"), [(None, "high", 1), ("high", "high", 1), ("low", "low", -1)])
def test_of_two_classes_the_terms_are_those_of_the_positive_one_or_else_the_rarer(positive, label, sign):
    table = table_of(np.arange(30), np.where(np.arange(30) > 20, "high", "low"))
    schema = replace(table.schema, target=replace(table.schema.target, positive=positive))
    intercept, slope = model_of(table).linear_terms(schema)
    assert (intercept.label, slope.label, np.sign(slope.value), np.sign(intercept.value)) == (label, label, sign, -sign)


def test_a_cell_that_is_only_ever_missing_or_not_is_used():
    y = np.arange(40) % 2
    table = table_of(np.where(y, np.nan, 1), y)
    assert (model_of(table).predict(table.x).argmax(axis=1) == table.y).all()


@pytest.mark.parametrize("damage", [{"link": "log"}, {"coefficients": np.zeros((2, 2))}, {"class_rows": None}])
def test_a_damaged_model_is_refused(damage):
    table = table_of(np.arange(10), np.arange(10) % 2)
    with pytest.raises(ValueError):
        replace(model_of(table), **damage).check(table.schema)
