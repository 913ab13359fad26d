"""Parzen windows: every training row votes, with a Gaussian weight of its distance."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from learners.core.arrays import Floats
from learners.core.cells import CELLS_IN_CACHE, slices
from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.loss import Loss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.target import Classes
from learners.fitting.ranges import extended
from learners.fitting.targets import shares
from learners.neighbours.points import Points

# Each is twice the one before last, which lets its weights be had by squaring.
BANDWIDTHS = np.sort([first * 2.0**power for first in (0.1, 0.14) for power in range(-6, 10)])
NARROWEST_DEFAULT = 0.05
WIDENS_BY = 8
# Next to the nearest row's weight of 1 this is nothing, and its fourth power is not yet a slow subnormal number.
LEAST_WEIGHT = 1e-70


@dataclass(frozen=True, eq=False)
class WindowModel(Predictor):
    kind: ClassVar[str] = "parzen"

    points: Points
    bandwidth: float

    def predict(self, x: Floats) -> Floats:
        return _smooth(self.points, x, [self.bandwidth])[:, 0]

    def check(self, schema: Schema) -> None:
        self.points.check(schema)
        if not 0 < self.bandwidth < math.inf or (np.diff(self.points.y) < 0).any():
            raise ValueError("the bandwidth is not positive, or the rows are out of order")


@dataclass(frozen=True, eq=False)
class WindowPath(ModelPath):
    grid: Grid
    points: Points

    def predict(self, x: Floats) -> Floats:
        return _smooth(self.points, x, self.grid.k.tolist())

    def at(self, position: int) -> Predictor:
        return WindowModel(self.points, float(self.grid.k[position]))


@dataclass(frozen=True, kw_only=True)
class Parzen(Learner):
    fits_quantiles: ClassVar[bool] = True

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"bandwidth": Measure("bandwidth", simpler="higher", whole=False, least=1e-9, most=1e9)}

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        # Two rows lie about sqrt(2 x columns) apart, so a window of this width weighs them all much alike.
        widest = 1 + math.sqrt(2 * len(sample.table.schema.columns))
        return WindowPath(grid or self.grid_of(_between(NARROWEST_DEFAULT, widest)), Points.of(sample, loss))

    def works_when_asked(self, model: Predictor) -> bool:
        return True

    def seconds(self, sample: Sample) -> float:
        n_rows, n_columns = len(sample.rows), len(sample.table.schema.columns)
        return 1.5e-3 + 0.2 * n_rows**2 * (7e-8 + 3e-10 * n_columns)

    def wider(self, grid: Grid, end: Literal["simplest", "most_complex"], sample: Sample) -> Grid | None:
        if end == "most_complex":
            return extended(self, grid, _between(grid.k.min() / WIDENS_BY, grid.k.min()))
        # Wider windows rank the rows as the widest default does, so AUC may choose one, but give all the base rate.
        if isinstance(sample.table.schema.target, Classes):
            return None
        return extended(self, grid, _between(grid.k.max(), grid.k.max() * WIDENS_BY))


def _between(narrowest: float, widest: float) -> Floats:
    bandwidths: Floats = BANDWIDTHS[(narrowest <= BANDWIDTHS) & (widest >= BANDWIDTHS)]
    return bandwidths


def _smooth(points: Points, x: Floats, bandwidths: list[float]) -> Floats:
    """(rows, bandwidths, n_outputs)"""
    from learners.neighbours.distances import add_squared_distances

    by_column, queries = np.ascontiguousarray(points.coordinates.T), points.place(x)
    outputs = np.zeros((len(x), len(bandwidths), len(points.imaginary)))
    for part in slices(len(x), len(points.y), CELLS_IN_CACHE):
        distances = np.zeros((len(queries[part]), len(points.y)))
        add_squared_distances(queries[part], by_column, points.caps, distances)
        distances -= distances.min(axis=1, keepdims=True)
        for position, weights in enumerate(_windows(distances, bandwidths)):
            _summarise(points, weights * points.copies, outputs[part, position])
    return shares(outputs, points.imaginary) if points.summary == "shares" else outputs


def _windows(squared_distances: Floats, bandwidths: list[float]) -> Iterator[Floats]:
    """Halving the bandwidth raises a weight to the fourth power, which is far cheaper than an exponential."""
    kept: dict[float, Floats] = {}
    for bandwidth in bandwidths:
        if 2 * bandwidth in kept:
            weights = kept.pop(2 * bandwidth)
            np.square(np.square(weights, out=weights), out=weights)
            np.maximum(weights, LEAST_WEIGHT, out=weights)
        else:
            weights = np.exp(np.maximum(squared_distances * (-0.5 / bandwidth**2), math.log(LEAST_WEIGHT)))
        if bandwidth / 2 in bandwidths:
            kept[bandwidth] = weights
        yield weights


def _summarise(points: Points, weights: Floats, outputs: Floats) -> None:
    """The points are in order of their target, which makes class totals and medians one pass each."""
    if points.summary == "shares":
        starts = np.flatnonzero(np.diff(points.y, prepend=-1))
        outputs[:, points.y[starts]] = np.add.reduceat(weights, starts, axis=1)
    elif points.summary == "mean":
        outputs[:, 0] = np.einsum("rp,p->r", weights, points.y) / weights.sum(axis=1)
    else:
        below = np.cumsum(weights, axis=1)
        lower, upper = (
            (below > share * below[:, -1:]).argmax(axis=1) for share in points.level + np.array([-1e-9, 1e-9])
        )
        outputs[:, 0] = (points.y[lower] + points.y[upper]) / 2
