"""The words that a model knows, and where they occur in some rows."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import sums_by
from learners.core.schema import Schema
from learners.core.words import Inputs, Words
from learners.store.parts import Part, check_indices

UNKNOWN = -1


class Occurrences(NamedTuple):
    """An entry for each word that a row holds, row by row."""

    row: Ints
    word: Ints
    times: Ints  # that the row holds it
    shape: tuple[int, int]  # (rows, words)

    @classmethod
    def of(cls, words: Words) -> "Occurrences":
        n_rows = len(words.first) - 1
        rows = np.repeat(np.arange(n_rows), np.diff(words.first))
        return cls(rows, words.word, words.count, (n_rows, len(words.spellings)))

    def totals(self, by_row: Floats) -> Floats:
        """For each word, the sum over the rows that hold it."""
        return sums_by(self.word, by_row[self.row], self.shape[1])

    def totals_by_class(self, by_row: Floats, y: Ints, n_classes: int) -> Floats:
        """(classes, words)"""
        cells = (y.astype(np.intp) * self.shape[1])[self.row] + self.word
        return sums_by(cells, by_row[self.row], n_classes * self.shape[1]).reshape(n_classes, self.shape[1])

    def matrix(self, values: Floats) -> Any:
        """A sparse (rows, words) matrix, with a value for each entry."""
        from scipy.sparse import csr_array  # too slow to import for checking a config

        first = np.append(0, np.bincount(self.row, minlength=self.shape[0]).cumsum()).astype(np.int32)
        return csr_array((values, self.word, first), self.shape)

    def matrix_by(self, groups: Ints, values: Floats) -> Any:
        """The same, with the rows of each group added up."""
        from scipy.sparse import csr_array

        return csr_array((values, (groups[self.row], self.word)), (groups.max() + 1, self.shape[1]))


@dataclass(frozen=True, eq=False)
class Vocabulary(Part):
    """Other rows have other codes, so a word is known by its column and its spelling."""

    kind: ClassVar[str] = "vocabulary"

    spellings: tuple[str, ...] = ()
    column: Ints = field(default_factory=lambda: np.zeros(0, np.int32))  # of each word: a position in `Schema.texts`
    # All the parts of a table share its codes, so resampling never has to look a spelling up.
    _source: tuple[Words, Ints] | None = field(default=None, init=False, repr=False)

    @classmethod
    def of(cls, words: Words, codes: Ints) -> "Vocabulary":
        """Those of the words that have these codes, in this order."""
        vocabulary = cls(tuple(map(words.spellings.__getitem__, codes.tolist())), words.column[codes])
        object.__setattr__(vocabulary, "_source", (words.of_rows(np.zeros(0, np.intp)), codes))
        return vocabulary

    def __len__(self) -> int:
        return len(self.spellings)

    def only(self, positions: Ints) -> "Vocabulary":
        if self._source:
            words, codes = self._source
            return self.of(words, codes[positions])
        return Vocabulary(tuple(self.spellings[position] for position in positions), self.column[positions])

    def find(self, inputs: Inputs) -> Occurrences:
        """With each word as its position here. Other words are passed over."""
        shape = len(inputs.x), len(self)
        if inputs.words is None or not len(self):
            return Occurrences(np.zeros(0, np.intp), np.zeros(0, np.int32), np.zeros(0, np.int32), shape)
        every = Occurrences.of(inputs.words)
        positions = self._positions(inputs.words).take(every.word)
        known = np.flatnonzero(positions != UNKNOWN)
        return Occurrences(every.row[known], positions[known], every.times[known], shape)

    def _positions(self, words: Words) -> Ints:
        """For each code of `words`."""
        if self._source and self._source[0].spellings is words.spellings and self._source[0].column is words.column:
            positions = np.full(len(words.spellings), UNKNOWN, np.int32)
            positions[self._source[1]] = np.arange(len(self))
            return positions
        keys = zip(words.column.tolist(), words.spellings, strict=True)
        return np.array([self._position_of.get(key, UNKNOWN) for key in keys], np.int32)

    @cached_property
    def _position_of(self) -> dict[tuple[int, str], int]:
        return {key: position for position, key in enumerate(zip(self.column.tolist(), self.spellings, strict=True))}

    def by_predictor(self, by_word: Floats, schema: Schema) -> Floats:
        """For each of `schema.names`, the sum over its words."""
        return sums_by(len(schema.columns) + self.column, by_word, len(schema.names))

    def check(self, schema: Schema) -> None:
        check_indices("column", self.column, (len(self),), len(schema.texts))
        if not all(isinstance(spelling, str) for spelling in self.spellings):
            raise ValueError("a word of the vocabulary is not text")
