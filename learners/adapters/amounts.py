"""Losses on amounts that a learner of means can serve, once its answers are rescaled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.contract import Grid, ModelPath
from learners.core.loss import DistanceLoss, Loss
from learners.core.predictor import Coefficient, OutlineNode, Predictor
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.table import Table
from learners.core.words import Inputs
from learners.core.wrapped import AroundOne, WrappedPath
from learners.fitting.targets import quantile

Fitting = Callable[[Sample, Loss, Grid | None], ModelPath]

SQUARED = DistanceLoss("squared")
HELD_OUT_FOR_RESIDUALS = 1 / 3
LARGEST_LOGARITHM = 700  # beyond it the exponential overflows


@dataclass(frozen=True, eq=False)
class Rescaled(AroundOne):
    kind: ClassVar[str] = "rescaled"

    from_logs: bool
    shift: float

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return _rescaled(self.inner.predict_inputs(inputs), self.from_logs, self.shift)

    def check(self, schema: Schema) -> None:
        if not (isinstance(self.shift, int | float) and np.isfinite(self.shift)):
            raise ValueError("the model's shift is no number")
        self.inner.check(schema)

    def outline(self, schema: Schema, loss: Loss) -> list[OutlineNode] | None:
        if (nodes := self.inner.outline(schema, SQUARED)) is None:
            return None
        amounts = _rescaled(np.array([node.prediction for node in nodes]), self.from_logs, self.shift)
        return [replace(node, prediction=amount) for node, amount in zip(nodes, amounts.tolist(), strict=True)]

    def linear_terms(self, schema: Schema) -> list[Coefficient] | None:
        """From logarithms, they stay on that scale."""
        terms = self.inner.linear_terms(schema)
        return terms and [replace(term, value=term.value + self.shift * (term.column is None)) for term in terms]


@dataclass(frozen=True, eq=False)
class RescaledPath(WrappedPath):
    grid: Grid
    inner: ModelPath
    from_logs: bool
    shifts: Floats  # (k,)

    @property
    def fitted(self) -> Flags:
        return self.inner.fitted

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return _rescaled(self.inner.predict_inputs(inputs), self.from_logs, self.shifts[:, None])

    def at(self, position: int) -> Predictor:
        return Rescaled(self.inner.at(position), self.from_logs, float(self.shifts[position]))

    def unwrapped(self, sample: Sample) -> Sequence[tuple[ModelPath, Sample]]:
        return [(self.inner, in_logs(sample) if self.from_logs else sample)]

    def sum_losses(self, scored: Sample, loss: Loss, blocks: Ints, n_blocks: int) -> Floats:
        if self.from_logs and loss.name == "squared_log":
            return self.inner.sum_losses(in_logs(scored), DistanceLoss("squared", floor=0.0), blocks, n_blocks)
        return super().sum_losses(scored, loss, blocks, n_blocks)


def fit_to_logs(fit: Fitting, sample: Sample, grid: Grid | None) -> ModelPath:
    path = fit(in_logs(sample), SQUARED, grid)
    return RescaledPath(path.grid, path, True, np.zeros(len(path.grid)))


def fit_and_shift(fit: Fitting, sample: Sample, level: float, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
    """The mean, plus that quantile of its misses. They come from held-out rows, as a model misses its own by less."""
    path = trial = fit(sample, SQUARED, grid)
    held_out = sample
    if sample.n_units > 1:
        rest, held_out = sample.holdout(HELD_OUT_FOR_RESIDUALS, rng)
        trial = fit(rest, SQUARED, path.grid)
    inputs, y = sample.table.inputs(held_out.rows), sample.table.y[held_out.rows]
    means = trial.predict_inputs(inputs) if trial.fitted.all() else path.predict_inputs(inputs)
    shifts = [quantile(y - member, held_out.weights[held_out.rows], level) for member in means[..., 0].T]
    return RescaledPath(path.grid, path, False, np.nan_to_num(shifts))


def in_logs(sample: Sample) -> Sample:
    return Sample(sample.table.shared(_table_of_logs).weighted(sample.table.weights), sample.counts)


def _table_of_logs(table: Table) -> Table:
    return replace(table, y=np.log1p(table.y))


def _rescaled(outputs: Floats, from_logs: bool, shift: Floats | float) -> Floats:
    return np.expm1(np.minimum(outputs + shift, LARGEST_LOGARITHM)) if from_logs else outputs + shift
