"""Free text for a learner that knows only columns: a column of yes or no for each of the best words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.contract import Grid, ModelPath
from learners.core.loss import Loss
from learners.core.predictor import Coefficient, OutlineNode, Predictor
from learners.core.sample import Sample
from learners.core.schema import Column, Schema
from learners.core.table import Table
from learners.core.words import Inputs
from learners.core.wrapped import AroundOne, WrappedPath
from learners.store.parts import Part
from learners.text.choice import best_words
from learners.text.vocabulary import Vocabulary

MOST_WORDS = 300
MOST_CELLS = 2**24  # rows x words. Each fit holds them all, so a long table gets fewer words
FEWEST_WORDS = 50
NO, YES = "no", "yes"


@dataclass(frozen=True, eq=False)
class WordColumns(Part):
    """They follow the table's own columns. They are nominal, as a z-score would put a rare word far from every row."""

    kind: ClassVar[str] = "word_columns"

    vocabulary: Vocabulary

    @classmethod
    def of(cls, sample: Sample) -> "WordColumns":
        return cls(best_words(sample, _most_words(sample.table)))

    def cells(self, inputs: Inputs) -> Floats:
        n_rows, n_columns = inputs.x.shape
        cells, found = np.zeros((n_rows, max(n_columns + len(self.vocabulary), 1))), self.vocabulary.find(inputs)
        cells[:, :n_columns], cells[found.row, n_columns + found.word] = inputs.x, 1
        return cells

    def schema(self, schema: Schema) -> Schema:
        """A learner needs a column, so texts without a word become one that never varies."""
        of_words = (Column(self.phrase(schema, position, "has"), (NO, YES)) for position in range(len(self.vocabulary)))
        return Schema((*schema.columns, *of_words) or (Column(schema.texts[0]),), schema.target)

    def sample(self, sample: Sample) -> Sample:
        """Of a table that has only the sample's rows, unless there is nothing to add to them."""
        table, rows = sample.table, sample.rows
        if table.schema.columns and not len(self.vocabulary):
            return Sample(table.shared(_without_text).weighted(table.weights), sample.counts)
        extras = {name: getattr(table, name) for name in ("y", "groups", "time", "weights")}
        of_rows = {name: extra[rows] for name, extra in extras.items() if extra is not None}
        widened = replace(
            table, schema=self.schema(table.schema), x=self.cells(table.inputs(rows)), words=None, **of_rows
        )
        return Sample(widened, sample.counts[rows])

    def phrase(self, schema: Schema, position: int, verb: str) -> str:
        return f'{schema.texts[self.vocabulary.column[position]]} {verb} "{self.vocabulary.spellings[position]}"'


@dataclass(frozen=True, eq=False)
class OnWordColumns(AroundOne):
    kind: ClassVar[str] = "on_word_columns"

    columns: WordColumns

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return self.inner.predict(self.columns.cells(inputs))

    def check(self, schema: Schema) -> None:
        if not schema.texts:
            raise ValueError("the model reads free text, and the table has none")
        self.columns.vocabulary.check(schema)
        self.inner.check(self.columns.schema(schema))

    def outline(self, schema: Schema, loss: Loss) -> list[OutlineNode] | None:
        """A word is never missing, so its branches need no mark for missing cells."""
        if (nodes := self.inner.outline(self.columns.schema(schema), loss)) is None:
            return None
        phrases: dict[str, str] = {}
        for position in range(len(self.columns.vocabulary)):
            has, lacks = (self.columns.phrase(schema, position, verb) for verb in ("has", "lacks"))
            phrases |= {f"{has} = {YES}": has, f"{has} != {NO}": has, f"{has} = {NO}": lacks, f"{has} != {YES}": lacks}
        return [replace(node, condition=phrases.get(node.condition.rstrip(" *"), node.condition)) for node in nodes]

    def importances(self, schema: Schema) -> Floats | None:
        if (shares := self.inner.importances(self.columns.schema(schema))) is None:
            return None
        vocabulary, n_columns = self.columns.vocabulary, len(schema.columns)
        by_predictor = vocabulary.by_predictor(shares[n_columns:][: len(vocabulary)], schema)
        by_predictor[:n_columns] = shares[:n_columns]
        return by_predictor

    def linear_terms(self, schema: Schema) -> list[Coefficient] | None:
        return self.inner.linear_terms(self.columns.schema(schema))


@dataclass(frozen=True, eq=False)
class PathOnWordColumns(WrappedPath):
    grid: Grid
    columns: WordColumns
    inner: ModelPath

    @property
    def fitted(self) -> Flags:
        return self.inner.fitted

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return self.inner.predict(self.columns.cells(inputs))

    def at(self, position: int) -> Predictor:
        return OnWordColumns(self.inner.at(position), self.columns)

    def only(self, positions: Ints) -> "PathOnWordColumns":
        inner = self.inner.only(positions)
        return PathOnWordColumns(inner.grid, self.columns, inner)

    def unwrapped(self, sample: Sample) -> Sequence[tuple[ModelPath, Sample]]:
        return [(self.inner, self.columns.sample(sample))]

    def sum_losses(self, scored: Sample, loss: Loss, blocks: Ints, n_blocks: int) -> Floats:
        return self.inner.sum_losses(self.columns.sample(scored), loss, blocks, n_blocks)


def with_room_for_words(sample: Sample) -> Sample:
    """A sample of the shape that a learner may be given, for reckoning its cost. It holds no cells."""
    table = sample.table
    columns = (*table.schema.columns, *(Column("word", (NO, YES)),) * _most_words(table))
    cells = np.broadcast_to(0.0, (table.n_rows, len(columns)))
    return Sample(replace(table, schema=Schema(columns, table.schema.target), x=cells, words=None), sample.counts)


def _most_words(table: Table) -> int:
    assert table.words is not None
    return min(max(MOST_CELLS // table.n_rows, FEWEST_WORDS), MOST_WORDS, len(table.words.spellings))


def _without_text(table: Table) -> Table:
    return replace(table, schema=replace(table.schema, texts=()), words=None)
