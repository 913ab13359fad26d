"""Linear discriminant analysis. One decomposition of the covariance serves every shrinkage."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from learners.core.arrays import Flags, Floats
from learners.core.cells import slices
from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.loss import Loss
from learners.core.predictor import Predictor
from learners.core.quiet import quiet_libraries
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.target import Task
from learners.fitting.encoding import Encoding
from learners.fitting.targets import class_counts, floor_of, shares, softmax
from learners.fitting.triangle import triangle
from learners.store.parts import check_array

SHRINKAGES = (1, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.003, 0.001, 0.0001, 0)
# Stands in for 0, at which one-hot columns and wide tables leave the covariance without an inverse.
LEAST_SHRINKAGE = 1e-8
LEAST_VARIANCE = 1e-8


@dataclass(frozen=True, eq=False)
class LinearRule(Predictor):
    """Within a path, `weights` and `bias` have an axis for k before that of the classes."""

    kind: ClassVar[str] = "lda"

    encoding: Encoding
    weights: Floats
    bias: Floats
    is_seen: Flags
    floor: Floats

    def predict(self, x: Floats) -> Floats:
        scores = np.empty((len(x), *self.bias.shape))
        with quiet_libraries():
            for part in slices(len(x), self.encoding.width):
                scores[part] = np.tensordot(self.encoding.apply(x[part]), self.weights, 1)
        return shares(softmax(scores + np.where(self.is_seen, self.bias, -np.inf)), self.floor)

    def check(self, schema: Schema) -> None:
        self.encoding.check(schema)
        check_array("weights", self.weights, (self.encoding.width, schema.n_outputs))
        check_array("bias", self.bias, (schema.n_outputs,))
        check_array("is_seen", self.is_seen, (schema.n_outputs,), np.bool_)
        check_array("floor", self.floor, (schema.n_outputs,))


@dataclass(frozen=True, eq=False)
class LinearRules(ModelPath):
    grid: Grid
    rules: LinearRule

    def predict(self, x: Floats) -> Floats:
        return self.rules.predict(x)

    def at(self, position: int) -> Predictor:
        rules = self.rules
        return LinearRule(
            rules.encoding, rules.weights[:, position].copy(), rules.bias[position], rules.is_seen, rules.floor
        )


@dataclass(frozen=True, kw_only=True)
class Lda(Learner):
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"shrinkage": Measure("shrinkage", simpler="higher", whole=False, least=0, most=1)}

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        grid, encoding, counts = grid or self.grid_of(SHRINKAGES), Encoding.of(sample), class_counts(sample)
        sizes = np.where(counts > 0, counts, 1)
        means = _class_sums(sample, encoding) / sizes[:, None]
        x, y = sample.table.x, sample.table.y
        with quiet_libraries():
            factor = triangle(sample, encoding.width, lambda rows: encoding.apply(x[rows]) - means[y[rows]])
            _, spreads, axes = np.linalg.svd(factor, full_matrices=False)
            variances = spreads**2 / sample.total_weight
            weights = np.stack([_solve(variances, axes, shrinkage, means.T) for shrinkage in grid.k], axis=1)
        bias = np.log(sizes) - 0.5 * np.einsum("cw,wkc->kc", means, weights)
        return LinearRules(grid, LinearRule(encoding, weights, bias, counts > 0, floor_of(counts, loss)))


def _class_sums(sample: Sample, encoding: Encoding) -> Floats:
    table = sample.table
    sums = np.zeros((table.schema.n_outputs, encoding.width))
    for part in slices(len(sample.rows), encoding.width):
        rows = sample.rows[part]
        np.add.at(sums, table.y[rows], encoding.apply(table.x[rows]) * sample.weights[rows, None])
    return sums


def _solve(variances: Floats, axes: Floats, shrinkage: float, means: Floats) -> Floats:
    """The inverse of (1 - s) x covariance + s x its mean variance, times the means; `axes` may span only a part."""
    ridge = max(shrinkage, LEAST_SHRINKAGE) * max(variances.sum() / max(len(means), 1), LEAST_VARIANCE)
    along = axes @ means
    weights: Floats = axes.T @ (along / ((1 - shrinkage) * variances + ridge)[:, None])
    return weights + (means - axes.T @ along) / ridge if len(axes) < len(means) else weights
