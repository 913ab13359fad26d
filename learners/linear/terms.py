"""The terms of a linear model: z-scores, the effects of many levels, and flags for levels, missing cells and words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import CELLS_IN_CACHE, level_codes, slices
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.table import Table
from learners.core.words import Inputs
from learners.fitting.encoding import Encoding
from learners.linear.design import Design
from learners.store.parts import Part, check_array, check_indices
from learners.text.choice import ranked_words
from learners.text.vocabulary import Vocabulary

# Words x classes. It bounds the memory of a path, and the weakest words are the first to go.
MOST_WORD_COEFFICIENTS = 2**19
# Most words say nothing, and under one penalty for all they drown the rest. So each is scaled by how far it tells the
# target on its own, as if it were also in a few examples that show nothing. A telling word gets about a flag's scale.
IMAGINARY_EXAMPLES = 5
WORD_SCALE = 2
FEWEST_ROWS_IN_CHUNK = 64


@dataclass(frozen=True, eq=False)
class Terms(Part):
    """In order: the constant, the encoding's terms, the gaps, the words. Shares are of the training rows' weight."""

    kind: ClassVar[str] = "linear_terms"

    encoding: Encoding
    level_shares: tuple[Floats, ...]  # for each of `nominal_columns`, (levels + 1,), with missing cells last
    gaps: Ints  # the numeric columns that had missing cells. That a cell is missing often says something
    gap_shares: Floats
    vocabulary: Vocabulary
    word_shares: Floats

    @property
    def n_dense(self) -> int:
        return 1 + self.encoding.width + len(self.gaps)

    def dense(self, x: Floats) -> Floats:
        """(rows, n_dense - 1): without the constant."""
        encoded = self.encoding.apply(x)
        return np.hstack([encoded, np.isnan(x[:, self.gaps])]) if len(self.gaps) else encoded

    def words(self, inputs: Inputs) -> Any:
        """A sparse (rows, words) matrix."""
        found = self.vocabulary.find(inputs)
        return found.matrix(_damped(found.times))

    def chunks(self, n_rows: int) -> Iterator[slice]:
        return slices(n_rows, self.n_dense, max(CELLS_IN_CACHE, FEWEST_ROWS_IN_CHUNK * self.n_dense))

    def for_prediction(self) -> "Terms":
        """Training rows need effects learnt without them only while fitting. After it, one formula serves every row."""
        if not (effects := self.encoding.effects):
            return self
        effects = replace(effects, hashes=effects.hashes[:0].copy(), held_out=effects.held_out[:0].copy())
        return replace(self, encoding=replace(self.encoding, effects=effects))

    def check(self, schema: Schema) -> None:
        self.encoding.check(schema)
        for column, shares in zip(nominal_columns(self.encoding), self.level_shares, strict=True):
            check_array("level_shares", shares, (len(schema.columns[column].levels or ()) + 1,))
        check_indices("gaps", self.gaps, (None,), len(schema.columns))
        check_array("gap_shares", self.gap_shares, self.gaps.shape)
        self.vocabulary.check(schema)
        check_array("word_shares", self.word_shares, (len(self.vocabulary),))


def nominal_columns(encoding: Encoding) -> list[int]:
    """Those that have flags, effects or both."""
    return sorted(encoding.columns - set(encoding.numeric.tolist()))


@dataclass(frozen=True, eq=False)
class TrainingTerms:
    """The terms with their values in one sample, as the penalty sees them."""

    terms: Terms
    design: Design
    means: Floats  # that were taken off the dense terms
    word_scales: Floats  # by which the words were multiplied

    @classmethod
    def of(cls, sample: Sample) -> "TrainingTerms":
        table, rows, encoding = sample.table, sample.rows, Encoding.of(sample)
        weights = sample.weights[rows] / sample.weights[rows].sum()
        level_shares = tuple(_level_shares(table, column, rows, weights) for column in nominal_columns(encoding))
        vocabulary, merit, examples = ranked_words(sample, MOST_WORD_COEFFICIENTS // table.schema.n_outputs)
        word_scales, words, word_shares = (
            WORD_SCALE * np.sqrt(merit / (examples + IMAGINARY_EXAMPLES)),
            None,
            np.zeros(0),
        )
        if len(vocabulary):
            found = vocabulary.find(table.inputs(rows))
            words, word_shares = found.matrix(_damped(found.times) * word_scales[found.word]), found.totals(weights)
        terms = Terms(encoding, level_shares, *_gaps(table, rows, weights), vocabulary, word_shares)

        dense = np.ones((terms.n_dense, len(rows)))
        for part in terms.chunks(len(rows)):
            dense[1:, part] = terms.dense(table.x[rows[part]]).T
        means = dense[1:] @ weights
        dense[1:] -= means[:, None]
        return cls(terms.for_prediction(), Design(dense, words, weights), means, word_scales)

    def restore(self, coefficients: Floats) -> None:
        """In place, from (..., terms) of the design to those of the terms as they are."""
        n_dense = self.terms.n_dense
        coefficients[..., 0] -= coefficients[..., 1:n_dense] @ self.means
        coefficients[..., n_dense:] *= self.word_scales


def _damped(times: Ints) -> Floats:
    """1 for a word that a text has once. Each repeat says less."""
    values: Floats = np.log2(times + 1.0)
    return values


def _level_shares(table: Table, column: int, rows: Ints, weights: Floats) -> Floats:
    n_codes = len(table.schema.columns[column].levels or ()) + 1
    return np.bincount(level_codes(table.x[rows, column]) % n_codes, weights, n_codes).astype(np.float64)


def _gaps(table: Table, rows: Ints, weights: Floats) -> tuple[Ints, Floats]:
    columns = table.shared(_numeric_with_missing_cells)
    is_missing = np.isnan(table.x[np.ix_(rows, columns)])
    varies = is_missing.any(axis=0) & ~is_missing.all(axis=0)
    return columns[varies], weights @ is_missing[:, varies]


def _numeric_with_missing_cells(table: Table) -> Ints:
    is_numeric = np.array([not column.is_nominal for column in table.schema.columns], np.bool_)
    return np.flatnonzero(is_numeric & np.isnan(table.x).any(axis=0)).astype(np.int32)
