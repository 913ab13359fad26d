"""Naive Bayes on the k best words. Each is an attribute that a text has or lacks; the other columns all count too."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import sums_by
from learners.core.contract import Grid, ModelPath
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.words import Inputs
from learners.core.wrapped import WrappedModel
from learners.fitting.targets import shares, softmax
from learners.naive_bayes.model import NaiveBayesModel
from learners.store.parts import check_array
from learners.text.choice import ranked_words
from learners.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class WordsModel(WrappedModel):
    kind: ClassVar[str] = "naive_bayes_words"

    of_columns: NaiveBayesModel
    vocabulary: Vocabulary  # the best word first
    word_rows: Floats  # (classes, words): the rows that hold each
    merit: Floats  # (words,), on the scale of the columns' merits

    @classmethod
    def of(cls, sample: Sample, of_columns: NaiveBayesModel) -> "WordsModel":
        table, rows, ranked = sample.table, sample.rows, ranked_words(sample)
        n_classes, found = table.schema.n_outputs, ranked.vocabulary.find(table.inputs(rows))
        word_rows = found.totals_by_class(sample.weights[rows], table.y[rows], n_classes)
        return cls(of_columns, ranked.vocabulary, word_rows, ranked.merit / 2 - (n_classes - 1))

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return self.predict_with(inputs, np.array([len(self.vocabulary)]))[:, 0]

    def predict_with(self, inputs: Inputs, k: Ints) -> Floats:
        """(rows, k, classes), for rising k. A text starts by lacking every word, so only its own words cost time."""
        class_rows, n_rows = self.of_columns.tallies.class_rows[:, None], len(inputs.x)
        # Laplace's rule, as for any column of two levels.
        has = np.log((self.word_rows + 1) / (class_rows + 2))
        lacks = np.log((class_rows - self.word_rows + 1) / (class_rows + 2))
        found = self.vocabulary.find(inputs)
        first_k_of_word = np.searchsorted(k, np.arange(len(self.vocabulary)), side="right")
        cells, n_cells = first_k_of_word[found.word] * n_rows + found.row, (len(k) + 1) * n_rows
        scores = np.array([sums_by(cells, change[found.word], n_cells) for change in has - lacks])
        scores = scores.reshape(len(class_rows), len(k) + 1, n_rows)[:, :-1].cumsum(axis=1)
        scores += np.pad(lacks.cumsum(axis=1), ((0, 0), (1, 0))).take(k, axis=1, mode="clip")[..., None]
        scores += self.of_columns.log_odds(inputs.x).T[:, None]
        return shares(softmax(scores.T), self.of_columns.floor)

    def best(self, n_words: int) -> "WordsModel":
        kept = np.arange(min(n_words, len(self.vocabulary)))
        return WordsModel(self.of_columns, self.vocabulary.only(kept), self.word_rows[:, kept], self.merit[kept])

    def check(self, schema: Schema) -> None:
        self.of_columns.check(schema)
        self.vocabulary.check(schema)
        check_array("word_rows", self.word_rows, (schema.n_outputs, len(self.vocabulary)))
        check_array("merit", self.merit, (len(self.vocabulary),))

    def importances(self, schema: Schema) -> Floats | None:
        merit = self.of_columns.merits(schema) + self.vocabulary.by_predictor(np.maximum(self.merit, 0), schema)
        return merit / merit.sum() if merit.any() else None


@dataclass(frozen=True, eq=False)
class BestWords(ModelPath):
    """A training part has fewer words than the whole table. At a k beyond them it uses all that it has."""

    grid: Grid
    largest: WordsModel

    def predict(self, x: Floats) -> Floats:
        return self.predict_inputs(Inputs(x))

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return self.largest.predict_with(inputs, np.minimum(self.grid.k, len(self.largest.vocabulary)).astype(np.intp))

    def at(self, position: int) -> Predictor:
        return self.largest.best(int(self.grid.k[position]))

    def only(self, positions: Ints) -> "BestWords":
        return replace(self, grid=self.grid.only(positions))
