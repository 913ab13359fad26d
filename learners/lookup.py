"""The yardstick that memorises: no apparent error unless rows contradict each other, and a poor real one."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.cells import row_keys
from learners.core.contract import Grid, Learner, Measure, ModelPath, SeparateModels
from learners.core.loss import DistanceLoss, Loss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.fitting.targets import NUDGE, SAME_LEVEL, class_counts, floor_of, shares
from learners.majority import Constant
from learners.store.parts import check_array


@dataclass(frozen=True, eq=False)
class LookupTable(Predictor):
    kind: ClassVar[str] = "lookup"

    rows: Floats  # distinct, in the order of their keys
    outputs: Floats
    otherwise: Constant

    @cached_property
    def keys(self) -> NDArray[Any]:
        return row_keys(self.rows)

    def predict(self, x: Floats) -> Floats:
        keys = row_keys(x)
        entries = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where((self.keys[entries] == keys)[:, None], self.outputs[entries], self.otherwise.outputs)

    def check(self, schema: Schema) -> None:
        self.otherwise.check(schema)
        check_array("outputs", self.outputs, (max(len(self.rows), 1), schema.n_outputs))
        check_array("rows", np.nan_to_num(self.rows), (len(self.outputs), len(schema.columns)))


@dataclass(frozen=True, kw_only=True)
class Lookup(Learner):
    @property
    def families(self) -> Mapping[str, Measure]:
        return {"single": Measure("tables", most=1)}

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        grid, table = grid or self.grid_of([1]), sample.table
        _, first, entries = np.unique(row_keys(table.x[sample.rows]), return_index=True, return_inverse=True)
        model = LookupTable(table.x[sample.rows[first]], _answers(sample, entries, loss), Constant.of(sample, loss))
        return SeparateModels(grid, [model] * len(grid), table.schema.n_outputs)

    def seconds(self, sample: Sample) -> float:
        return 2e-4 + len(sample.rows) * (5e-7 + 1e-8 * len(sample.table.schema.columns))

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        """It can give every row any label."""
        return np.full(len(path.grid), float(sample.size))


def _answers(sample: Sample, entries: Ints, loss: Loss) -> Floats:
    """For each entry, the best constant for the rows that share it."""
    y, weights = sample.table.y[sample.rows], sample.weights[sample.rows]
    sizes = np.bincount(entries, weights)
    if not isinstance(loss, DistanceLoss):
        counts, overall = np.zeros((len(sizes), sample.table.schema.n_outputs)), class_counts(sample)
        np.add.at(counts, (entries, y), weights)
        is_tied = (counts == counts.max(axis=1, keepdims=True)).sum(axis=1, keepdims=True) > 1
        return shares(shares(counts), floor_of(overall, loss) + is_tied * NUDGE * shares(overall))
    if loss.quantile is None:
        return (np.bincount(entries, y * weights) / sizes)[:, None]
    order = np.lexsort((y, entries))
    reached, before = np.cumsum(weights[order]), np.cumsum(sizes) - sizes
    margin = SAME_LEVEL * reached[-1]
    ends = np.searchsorted(reached, before + loss.quantile * sizes + [[-margin], [margin]]).clip(max=len(order) - 1)
    quantiles: Floats = y[order[ends]].mean(axis=0)[:, None]
    return quantiles
