"""The yardstick that ignores the columns: the best constant under the loss."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from learners.core.arrays import Floats
from learners.core.contract import Grid, Learner, Measure, ModelPath, SeparateModels
from learners.core.loss import DistanceLoss, Loss
from learners.core.predictor import OutlineNode, Predictor
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.target import Classes
from learners.fitting.targets import best_amount, class_counts, imaginary_row, shares
from learners.store.parts import check_array


@dataclass(frozen=True, eq=False)
class Constant(Predictor):
    kind: ClassVar[str] = "majority"

    outputs: Floats
    rows: int

    @classmethod
    def of(cls, sample: Sample, loss: Loss) -> "Constant":
        """The class shares, from which the loss takes the cheapest decision; or the mean or a quantile."""
        if not isinstance(loss, DistanceLoss):
            counts = class_counts(sample)
            return cls(shares(counts, imaginary_row(counts, loss)), sample.size)
        centre = best_amount(sample.table.y[sample.rows], sample.weights[sample.rows], loss)
        return cls(np.array([centre]), sample.size)

    def predict(self, x: Floats) -> Floats:
        return np.tile(self.outputs, (len(x), 1))

    def check(self, schema: Schema) -> None:
        check_array("outputs", self.outputs, (schema.n_outputs,))

    def outline(self, schema: Schema, loss: Loss) -> list[OutlineNode]:
        decision = loss.decide(self.outputs).item()
        purity = float(self.outputs[int(decision)]) if isinstance(schema.target, Classes) else None
        return [OutlineNode(0, "", schema.target.answer(decision), self.rows, purity, True)]


@dataclass(frozen=True, kw_only=True)
class Majority(Learner):
    reads_words: ClassVar[bool] = True  # it ignores them, as it does the columns
    fits_quantiles: ClassVar[bool] = True

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"single": Measure("rules", most=1)}

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        grid = grid or self.grid_of([1])
        return SeparateModels(grid, [Constant.of(sample, loss)] * len(grid), sample.table.schema.n_outputs)

    def seconds(self, sample: Sample) -> float:
        return 1e-4 + 3e-8 * len(sample.rows)

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        return np.ones(len(path.grid))
