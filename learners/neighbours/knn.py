"""Nearest neighbours: one search for each row answers every k."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from learners.core.arrays import Flags, Floats
from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.loss import Loss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.fitting.ranges import extended, whole_numbers
from learners.neighbours.points import Points

if TYPE_CHECKING:
    from learners.neighbours.index import Index

DEFAULT_MOST = 50
WIDENS_BY = 4
WIDEST = 1000


@dataclass(frozen=True, eq=False)
class IndexedPoints:
    points: Points

    @cached_property
    def index(self) -> "Index":
        from learners.neighbours.index import build_index

        return build_index(self.points.coordinates, self.points.caps)

    def vote(self, x: Floats, neighbours: Floats) -> Floats:
        from learners.neighbours.votes import vote

        return vote(self.points, self.index, x, neighbours)


@dataclass(frozen=True, eq=False)
class NeighbourModel(IndexedPoints, Predictor):
    kind: ClassVar[str] = "knn"

    neighbours: int

    def predict(self, x: Floats) -> Floats:
        return self.vote(x, np.array([float(self.neighbours)]))[:, 0]

    def check(self, schema: Schema) -> None:
        self.points.check(schema)
        if not 1 <= self.neighbours <= self.points.copies.sum():
            raise ValueError("there are fewer stored rows than neighbours")


@dataclass(frozen=True, eq=False)
class NeighbourPath(IndexedPoints, ModelPath):
    grid: Grid

    @property
    def fitted(self) -> Flags:
        enough: Flags = self.grid.k <= self.points.copies.sum()
        return enough

    def predict(self, x: Floats) -> Floats:
        return self.vote(x, np.minimum(self.grid.k, self.grid.k.max(where=self.fitted, initial=1)))

    def at(self, position: int) -> Predictor:
        return NeighbourModel(self.points, int(self.grid.k[position]))


@dataclass(frozen=True, kw_only=True)
class Knn(Learner):
    """A row of weight w is w neighbours, so the default range goes in steps of the mean weight."""

    fits_quantiles: ClassVar[bool] = True

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"neighbours": Measure("neighbours", simpler="higher")}

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        grid = grid or self.grid_of(np.arange(1, min(DEFAULT_MOST, _most_for(sample)) + 1) * _step(sample))
        return NeighbourPath(Points.of(sample, loss), grid)

    def works_when_asked(self, model: Predictor) -> bool:
        return True

    def seconds(self, sample: Sample) -> float:
        n_rows, n_columns = len(sample.rows), len(sample.table.schema.columns)
        # The tree keeps a search to a number of points that doubles with each column.
        scanned = min(n_rows, 200 * 2 ** min(n_columns, 30))
        most = min(max(self.family.values or [DEFAULT_MOST]), sample.size)
        return float(5e-4 + n_rows * (3e-8 * n_columns + 0.2 * (2e-7 * most + 6e-11 * scanned * (n_columns + 4))))

    def wider(self, grid: Grid, end: Literal["simplest", "most_complex"], sample: Sample) -> Grid | None:
        most = min(WIDENS_BY * int(grid.k.max()) // _step(sample), _most_for(sample), WIDEST)
        return extended(self, grid, whole_numbers(most) * _step(sample)) if end == "simplest" else None

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        """Rows over neighbours: the effective number of parameters."""
        return sample.total_weight / path.grid.k


def _step(sample: Sample) -> int:
    return max(int(sample.total_weight / sample.size), 1)


def _most_for(sample: Sample) -> int:
    """Half the rows: the most that the training parts of the usual estimators can all supply."""
    return max(sample.size // 2, 1)
