import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from learners.core import contract
from learners.core.contract import Family
from learners.core.loss import CostLoss, LogLoss
from learners.core.sample import Sample
from learners.ensembles.learner import AdaBoost, Bagging, Forest
from learners.store import save_predictor
from learners.tree.growing import grow
from learners.tree.learner import C45, Tree
from tests.fits import fit
from tests.tables import default_loss, mixed_table, table_of

LEARNERS = [Tree(), C45(family=Family(values=(0.25,))), Bagging(members=3), Forest(members=3), AdaBoost(members=3)]


def clusters(n_classes, rows=1500):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % n_classes
    return table_of(rng.normal(size=(n_classes, 3))[y] + rng.normal(size=(rows, 3)), y)


def summed_losses(path, table, loss):
    return path.sum_losses(Sample.whole(table), loss, np.arange(table.n_rows) % 2, 2)


@pytest.mark.parametrize("loss", [CostLoss.zero_one(300), LogLoss()], ids=lambda loss: loss.name)
@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: type(learner).__name__)
def test_a_stored_model_is_far_smaller_than_nodes_times_classes(learner, loss, tmp_path):
    path = fit(learner, clusters(300), loss=loss)
    model = path.at(len(path.grid) - 1)
    save_predictor(model, tmp_path)
    n_nodes = sum(len(tree.column) for tree in getattr(model, "members", [model]))
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 0.2 * 8 * 300 * n_nodes


@pytest.mark.slow
@pytest.mark.parametrize("loss", [CostLoss.zero_one(1000), LogLoss()], ids=lambda loss: loss.name)
def test_fitting_and_scoring_never_hold_nodes_times_classes(loss, monkeypatch):
    monkeypatch.setattr(contract, "CHUNK_CELLS", 2**14)
    table = clusters(1000)
    summed_losses(fit(Tree(), table, loss=loss), table, loss)
    tracemalloc.start()
    path = fit(Tree(), table, loss=loss)
    summed_losses(path, table, loss)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    costs = getattr(loss, "costs", np.empty(0))
    assert peak - costs.nbytes < 0.2 * 8 * 1000 * len(path.grown.column)


@pytest.mark.parametrize("loss", [CostLoss.zero_one(7), LogLoss()], ids=lambda loss: loss.name)
@pytest.mark.parametrize("learner", [Tree(), Tree(family=Family("reduced_error")), C45()])
def test_neither_chunks_nor_a_lack_of_room_change_a_result(learner, loss, monkeypatch):
    table = clusters(7, 150)
    expected = summed_losses(fit(learner, table, loss=loss), table, loss)
    monkeypatch.setattr(contract, "CHUNK_CELLS", 200)
    monkeypatch.setattr(grow, "COUNTS_PER_ROW", 1)
    np.testing.assert_allclose(summed_losses(fit(learner, table, loss=loss), table, loss), expected, atol=1e-9)


def test_a_tree_with_the_dense_outputs_of_format_1_gives_the_same_rules():
    table = mixed_table()
    model, loss = fit(Tree(), table).at(3), default_loss(table)
    dense = replace(model, outputs=model.outputs[np.arange(len(model.column))])
    dense.check(table.schema)
    assert dense.outline(table.schema, loss) == model.outline(table.schema, loss)


@pytest.mark.parametrize("field", ["first", "label"])
@pytest.mark.parametrize("place", [0, 2, -1])
@pytest.mark.parametrize("value", [-1, 10**6])
def test_outputs_that_point_outside_their_arrays_are_refused(field, place, value):
    table = mixed_table()
    model = fit(Tree(), table).at(3)
    damaged = getattr(model.outputs, field).copy()
    damaged[place] = value
    with pytest.raises(ValueError, match=r"outputs|label"):
        replace(model, outputs=replace(model.outputs, **{field: damaged})).check(table.schema)
