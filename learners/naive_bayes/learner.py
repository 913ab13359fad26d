"""Naive Bayes, with the columns or the words ranked inside each training part."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from learners.core.arrays import Floats
from learners.core.cells import CELLS_IN_CACHE, slices
from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.errors import BestkError
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.target import Task
from learners.fitting.ranges import whole_numbers
from learners.fitting.targets import floor_of
from learners.levels.columns import columns_of_many_levels
from learners.naive_bayes.leave_one_out import predict_without
from learners.naive_bayes.model import BestColumns, NaiveBayesModel, ranking
from learners.naive_bayes.tallies import Tallies
from learners.naive_bayes.words import BestWords, WordsModel

EVERY_COUNT_UP_TO = 64
STEPS_IN_WORDS = (1, 2, 3, 5, 7)  # in each power of ten


@dataclass(frozen=True, kw_only=True)
class NaiveBayes(Learner):
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)

    def __post_init__(self) -> None:
        object.__setattr__(self, "reads_words", self.family_name == "words")

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"columns": Measure("columns", least=0), "words": Measure("words", least=0)}

    def for_schema(self, schema: Schema) -> Learner:
        if self.reads_words and not schema.texts:
            raise BestkError(
                "family=words needs a column of free text, and this table has none. "
                "Name one with data.text, or use family=columns."
            )
        return (
            replace(self, family=replace(self.family, name="words")) if schema.texts and not self.family.name else self
        )

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        return self._fit(sample, loss, grid)

    def _fit(self, sample: Sample, loss: Loss, grid: Grid | None) -> ModelPath:
        n_columns, tallies = len(sample.table.schema.columns), Tallies.of(sample)
        merit = tallies.merit
        best = ranking(merit)[: np.isfinite(merit).sum()].astype(np.int32)
        largest = NaiveBayesModel(tallies, best, floor_of(tallies.class_rows, loss))
        if self.reads_words:
            model = WordsModel.of(sample, largest)
            return BestWords(grid or self.grid_of(_numbers_of_words(len(model.vocabulary))), model)
        return BestColumns(grid or self.grid_of(whole_numbers(n_columns, EVERY_COUNT_UP_TO)), largest, n_columns)

    def has_shortcut(self, sample: Sample) -> bool:
        """Whether a text or a column of many levels is kept cannot be told from the tallies, so those need refits."""
        schema = sample.table.schema
        return not (self.reads_words or schema.texts or columns_of_many_levels(schema))

    def leave_one_out(self, sample: Sample, loss: Loss, grid: Grid) -> Iterator[Floats]:
        table, tallies = sample.table, Tallies.of(sample)
        n_columns = len(table.schema.columns)
        for part in slices(len(sample.rows), n_columns * table.schema.n_outputs, CELLS_IN_CACHE):
            rows = sample.rows[part]
            weights = sample.weights[rows]
            outputs, needs_refit = predict_without(tallies, table.x[rows], table.y[rows], weights, grid.k, loss)
            for position in np.flatnonzero(needs_refit):
                others = sample.where(np.arange(table.n_rows) != rows[position])
                outputs[position] = self._fit(others, loss, grid).predict(table.x[rows[position], None])[0]
            outputs[:, grid.k > n_columns] = np.nan
            yield outputs

    def seconds(self, sample: Sample) -> float:
        schema, words = sample.table.schema, sample.table.words
        per_cell = 3e-8 + 1e-8 * schema.n_outputs
        of_words = 2 * per_cell * len(words.word) if words else 0
        return 5e-4 + len(schema.columns) * (2e-5 + len(sample.rows) * per_cell) + of_words

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        """That of a linear rule on its columns and words, for each class but one."""
        schema = sample.table.schema
        return (path.grid.k + 1 + self.reads_words * len(schema.columns)) * (schema.n_outputs - 1)


def _numbers_of_words(n_words: int) -> list[int]:
    """From none, which shows what the text adds, to all."""
    rounded = (step * 10**power for power in range(len(str(n_words))) for step in STEPS_IN_WORDS)
    return [0, *(number for number in rounded if number < n_words), n_words]
