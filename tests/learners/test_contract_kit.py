"""What every learner owes the runner, for each family and task of each file in conf/learner."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from learners.core import contract
from learners.core.contract import Family, Grid
from learners.core.loss import CostLoss, DistanceLoss, LogLoss
from learners.core.sample import Sample
from learners.core.table import Table
from learners.core.target import Classes
from learners.core.words import Inputs
from learners.store import load_predictor, save_predictor
from tests.fits import fit, quick_learners
from tests.tables import default_loss, mixed_table, table_of

LEARNERS = quick_learners()
CASES = [
    (option, family, task)
    for option, learner in LEARNERS.items()
    for family in learner.families
    for task in replace(learner, family=Family(family)).tasks
]
COUNTS = np.random.default_rng(1).integers(0, 3, 80)
COSTS = CostLoss("costs", np.array([[0.0, 1, 4], [2, 0, 1], [9, 3, 0]]))
OTHER_LOSSES = {"classification": [COSTS, LogLoss()], "regression": [DistanceLoss("absolute")]}


class Case:
    def __init__(self, option, family, task):
        self.option, self.learner, self.task = option, replace(LEARNERS[option], family=Family(family)), task
        self.table = mixed_table(len(COUNTS), 3 if task == "classification" else None)
        self.whole = fit(self.learner, self.table)
        self.grid = self.whole.grid
        self.path = self.refit(self.table, COUNTS)
        self.outputs = self.path.predict(self.table.x)

    def refit(self, table, counts=None, loss=None):
        return fit(self.learner, table, counts, loss, self.grid)

    def agrees_with(self, path):
        fitted = self.path.fitted
        np.testing.assert_array_equal(path.fitted, fitted)
        np.testing.assert_allclose(path.predict(self.table.x)[:, fitted], self.outputs[:, fitted], 1e-6, 1e-7)


case_of = cache(Case)


@pytest.fixture(params=CASES, ids="-".join)
def case(request):
    with warnings.catch_warnings(action="error"):
        yield case_of(*request.param)


def assert_sound(path, table):
    outputs = path.predict(table.x)
    assert outputs.shape == (table.n_rows, len(path.grid), table.schema.n_outputs)
    assert np.isfinite(outputs).all() and path.fitted.any()
    if isinstance(table.schema.target, Classes):
        assert outputs[:, path.fitted].min() >= 0
        np.testing.assert_allclose(outputs[:, path.fitted].sum(axis=-1), 1)
    path.at(np.flatnonzero(path.fitted)[-1]).check(table.schema)


def test_the_kit_finds_the_whole_catalogue():
    assert {"tree", "c45", "forest", "knn", "svm", "committee", "lookup", "sklearn"} <= LEARNERS.keys()


def test_the_grid_runs_from_simple_to_complex_within_the_familys_bounds(case):
    k, measure = case.grid.k, case.learner.measure
    assert (np.diff(k) * (1 if measure.simpler == "lower" else -1) > 0).all()
    assert measure.least <= k.min() and k.max() <= measure.most and not (measure.whole and (k % 1).any())
    assert len(case.path.grid) == len(k)
    assert_sound(case.path, case.table)


def test_rows_with_a_zero_count_influence_nothing(case):
    other, absent = mixed_table(len(COUNTS), len(case.table.schema.target.labels) or None, seed=7), COUNTS == 0
    x, y = case.table.x.copy(), case.table.y.copy()
    x[absent], y[absent] = other.x[absent] * [1000, -50, 7, 1], other.y[absent]
    case.agrees_with(case.refit(Table(case.table.schema, x, y), COUNTS))


def test_counts_equal_repeated_rows(case):
    rows = np.repeat(np.arange(len(COUNTS)), COUNTS)
    repeated = case.refit(Table(case.table.schema, case.table.x[rows], case.table.y[rows]))
    if case.learner.is_random:
        assert_sound(repeated, case.table)
    else:
        case.agrees_with(repeated)


def test_whole_weights_fit_as_counts_do(case):
    weighted = case.refit(replace(case.table, weights=np.maximum(COUNTS, 1.0)), COUNTS > 0)
    if case.learner.is_random or case.option == "gradient_boosting":  # whose bins and least leaf count rows
        assert_sound(weighted, case.table)
    else:
        case.agrees_with(weighted)


def test_no_rows_get_no_answers(case):
    model = case.path.at(np.flatnonzero(case.path.fitted)[-1])
    assert model.predict(case.table.x[:0]).shape == (0, case.table.schema.n_outputs)


def test_each_member_on_its_own_equals_its_column_of_the_path(case):
    for position in np.flatnonzero(case.path.fitted):
        np.testing.assert_allclose(case.path.at(position).predict(case.table.x), case.outputs[:, position], 1e-7, 1e-10)
        asked = case.path.predict_at(position, Inputs(case.table.x))
        np.testing.assert_allclose(asked, case.outputs[:, position], 1e-7, 1e-10)


def test_a_saved_model_predicts_the_same(case, tmp_path):
    for position in np.unique(np.flatnonzero(case.whole.fitted)[[0, -1]]):
        model = case.whole.at(position)
        save_predictor(model, tmp_path / str(position))
        loaded = load_predictor(tmp_path / str(position), case.table.schema)
        np.testing.assert_array_equal(loaded.predict(case.table.x), model.predict(case.table.x))


def test_summed_losses_are_those_of_the_predictions_whatever_the_chunk_size(case, monkeypatch):
    scored, loss = Sample(case.table, COUNTS[::-1].astype(np.int32)), default_loss(case.table)
    blocks = scored.rows % 7
    losses = loss.per_row(case.outputs, case.table.y[:, None]) * scored.counts[:, None]
    expected = np.stack([losses[scored.rows[blocks == block]].sum(axis=0) for block in range(7)])
    for cells in (contract.CHUNK_CELLS, 13 * case.outputs[0].size):
        monkeypatch.setattr(contract, "CHUNK_CELLS", cells)
        sums = case.path.sum_losses(scored, loss, blocks, 7)
        np.testing.assert_allclose(sums[:, case.path.fitted], expected[:, case.path.fitted], 1e-7, 1e-9)


def test_fits_on_several_threads_give_the_very_same_numbers(case):
    with ThreadPoolExecutor(2) as pool:
        for outputs in pool.map(lambda _: case.refit(case.table, COUNTS).predict(case.table.x), range(2)):
            np.testing.assert_array_equal(outputs, case.outputs)


def test_every_loss_is_served_when_a_class_is_absent(case):
    counts = COUNTS * (case.table.y != 1)
    for loss in OTHER_LOSSES[case.task]:
        path = case.refit(case.table, counts, loss)
        assert_sound(path, case.table)
        if loss.name == "log":
            assert path.predict(case.table.x)[:, path.fitted].min() > 1e-6


@pytest.mark.parametrize("shape", ["one row", "two rows", "wide", "nothing varies", "nominal only"])
def test_awkward_tables_are_fitted(case, shape):
    rng, y = np.random.default_rng(0), np.arange(8) % 2
    x, levels = {
        "wide": (rng.normal(size=(8, 150)), None),
        "nothing varies": (np.tile([3.0, np.nan, 0], (8, 1)), {2: 2}),
        "nominal only": (rng.integers(3, size=(8, 2)), {0: 5, 1: 3}),
    }.get(shape, (rng.normal(size=(8, 2)), None))
    table = table_of(x, y, levels, regression=case.task == "regression")
    counts = np.arange(8) < {"one row": 1, "two rows": 2}.get(shape, 8)
    assert_sound(fit(case.learner, table, counts), table)


def test_rows_unlike_any_in_training_are_predicted(case):
    strange = np.array([[np.nan] * 4, [1e30, -1e30, 1e9, np.nan]])
    assert np.isfinite(case.path.predict(strange)).all()
    assert case.whole.at(0).predict(strange[:0]).shape == (0, case.table.schema.n_outputs)


def test_it_learns(case):
    loss = default_loss(case.table)
    errors = loss.per_row(case.whole.predict(case.table.x), case.table.y[:, None]).mean(axis=0)
    constant = loss.per_row(fit(LEARNERS["majority"], case.table).predict(case.table.x)[:, 0], case.table.y).mean()
    assert errors[case.whole.fitted].min() <= constant * (1 if case.option == "majority" else 0.8)


def test_the_optional_traits_keep_their_promises(case):
    sample = Sample.whole(case.table)
    assert 0 < case.learner.seconds(sample) < case.learner.seconds(Sample.whole(larger_table(case.task)))
    capacity = case.learner.capacity(case.whole, sample)
    assert capacity is None or (capacity.shape == case.grid.k.shape and capacity[-1] >= capacity[0] > 0)
    for end, kept in ("simplest", slice(-len(case.grid), None)), ("most_complex", slice(len(case.grid))):
        wider = case.learner.wider(case.grid, end, sample)
        assert wider is None or (isinstance(wider, Grid) and len(wider) > len(case.grid))
        assert wider is None or np.array_equal(wider.k[kept], case.grid.k)


@cache
def larger_table(task):
    return mixed_table(4000, 3 if task == "classification" else None)
