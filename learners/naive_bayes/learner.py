"""Naive Bayes, with the columns ranked inside each training part."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from learners.core.arrays import Floats
from learners.core.cells import CELLS_IN_CACHE, slices
from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.target import Task
from learners.fitting.ranges import whole_numbers
from learners.fitting.targets import floor_of
from learners.levels.columns import columns_of_many_levels
from learners.naive_bayes.leave_one_out import predict_without
from learners.naive_bayes.model import BestColumns, NaiveBayesModel, ranking
from learners.naive_bayes.tallies import Tallies

EVERY_COUNT_UP_TO = 64


@dataclass(frozen=True, kw_only=True)
class NaiveBayes(Learner):
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"columns": Measure("columns", least=0)}

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        return self._fit(sample, loss, grid)

    def _fit(self, sample: Sample, loss: Loss, grid: Grid | None) -> ModelPath:
        n_columns, tallies = len(sample.table.schema.columns), Tallies.of(sample)
        merit = tallies.merit
        best = ranking(merit)[: np.isfinite(merit).sum()].astype(np.int32)
        largest = NaiveBayesModel(tallies, best, floor_of(tallies.class_rows, loss))
        return BestColumns(grid or self.grid_of(whole_numbers(n_columns, EVERY_COUNT_UP_TO)), largest, n_columns)

    def has_shortcut(self, sample: Sample) -> bool:
        """Whether a column of many levels is kept cannot be told from the tallies, so those tables need refits."""
        return not columns_of_many_levels(sample.table.schema)

    def leave_one_out(self, sample: Sample, loss: Loss, grid: Grid) -> Iterator[Floats]:
        table, tallies = sample.table, Tallies.of(sample)
        n_columns = len(table.schema.columns)
        for part in slices(len(sample.rows), n_columns * table.schema.n_outputs, CELLS_IN_CACHE):
            rows = sample.rows[part]
            copies = sample.counts[rows].astype(np.float64)
            outputs, needs_refit = predict_without(tallies, table.x[rows], table.y[rows], copies, grid.k, loss)
            for position in np.flatnonzero(needs_refit):
                others = sample.where(np.arange(table.n_rows) != rows[position])
                outputs[position] = self._fit(others, loss, grid).predict(table.x[rows[position], None])[0]
            outputs[:, grid.k > n_columns] = np.nan
            yield outputs

    def seconds(self, sample: Sample) -> float:
        schema = sample.table.schema
        return 5e-4 + len(schema.columns) * (2e-5 + len(sample.rows) * (3e-8 + 1e-8 * schema.n_outputs))

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        """That of a linear rule on k columns for each class but one."""
        return (path.grid.k + 1) * (sample.table.schema.n_outputs - 1)
