"""A linear model as people read it: in its columns' own units, with one number for each level and each word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats
from learners.core.predictor import Coefficient
from learners.core.schema import Schema
from learners.core.target import Label
from learners.linear.terms import Terms, nominal_columns

MISSING = "(missing)"
SECONDS_PER_DAY = 86_400  # a date's slope is by the day, as that of a second would be too small to read


class _Lines(NamedTuple):
    """Some lines of the formula."""

    names: list[tuple[str, str | None]]  # (column, level)
    values: Floats  # (scores, lines)
    spreads: Floats  # (scores, lines): how much each varies the scores of the training rows


class Formula:
    def __init__(self, terms: Terms, coefficients: Floats, schema: Schema) -> None:
        self._terms, self._schema, encoding = terms, schema, terms.encoding
        ends = [1, 1 + len(encoding.numeric), 1 + encoding.n_numbers, 1 + encoding.width, terms.n_dense]
        parts = np.split(coefficients, ends, axis=1)
        self._largest = np.abs(coefficients[:, 1:]).max(initial=0)
        self._constant, self._of_numbers, self._of_effects, self._of_slots, self._of_gaps, self._of_words = parts

    def coefficients(self, labels: Sequence[Label | None]) -> list[Coefficient]:
        """`labels` names the scores. Lines that add nothing are left out."""
        intercepts = self._constant[:, 0] - self._at_means().sum(axis=1)
        parts = [self._numbers(), self._gaps(), *self._levels(), self._words()]
        names = [name for part in parts for name in part.names]
        values, spreads = np.hstack([part.values for part in parts]), np.hstack([part.spreads for part in parts])
        scores, lines = np.nonzero(values)
        order = np.argsort(-spreads[scores, lines], kind="stable")
        found = [Coefficient(None, None, label, float(value)) for label, value in zip(labels, intercepts, strict=True)]
        for score, line in zip(scores[order], lines[order], strict=True):
            column, level = names[line]
            found.append(Coefficient(column, level, labels[score], float(values[score, line])))
        return found

    def spreads(self) -> Floats:
        """For each of `schema.names`, in proportion to the standard deviation of what it adds to the scores."""
        terms, unit = self._terms, self._largest or 1  # the unit keeps the squares in range
        variances = terms.vocabulary.by_predictor(np.square(self._words().spreads / unit).sum(axis=0), self._schema)
        variances[terms.encoding.numeric] = np.square(self._of_numbers / unit).sum(axis=0)
        variances[terms.gaps] *= 1 - terms.gap_shares
        variances[terms.gaps] += np.square(self._gaps().spreads / unit).sum(axis=0)
        for column, shares in zip(nominal_columns(terms.encoding), terms.level_shares, strict=True):
            values = self._by_level(column) / unit
            variances[column] = (np.square(values - (values @ shares)[:, None]) @ shares).sum()
        return np.sqrt(variances)

    def _at_means(self) -> Floats:
        """(scores, numeric columns): each slope times its column's mean."""
        return self._of_numbers * (self._terms.encoding.centre / self._terms.encoding.scale)

    def _numbers(self) -> _Lines:
        encoding = self._terms.encoding
        columns = [self._schema.columns[index] for index in encoding.numeric]
        units = np.array([SECONDS_PER_DAY if column.is_date else 1 for column in columns])
        slopes = self._of_numbers / encoding.scale * units
        return _Lines([(column.name, None) for column in columns], slopes, np.abs(self._of_numbers))

    def _gaps(self) -> _Lines:
        """What a missing cell adds in place of the slope times a value."""
        terms = self._terms
        at_means = np.zeros((len(self._constant), len(self._schema.columns)))
        at_means[:, terms.encoding.numeric] = self._at_means()
        names = [(self._schema.columns[index].name, MISSING) for index in terms.gaps]
        return _Lines(list(names), self._of_gaps + at_means[:, terms.gaps], _of_flags(self._of_gaps, terms.gap_shares))

    def _levels(self) -> Iterator[_Lines]:
        for index, shares in zip(nominal_columns(self._terms.encoding), self._terms.level_shares, strict=True):
            column, values = self._schema.columns[index], self._by_level(index)
            names = [(column.name, level) for level in (*(column.levels or ()), MISSING)]
            yield _Lines(list(names), values, _of_flags(values, shares))

    def _by_level(self, column: int) -> Floats:
        """(scores, levels + 1): its flag and its effect together."""
        encoding = self._terms.encoding
        values = np.zeros((len(self._constant), len(self._schema.columns[column].levels or ()) + 1))
        for place in np.flatnonzero(encoding.nominal == column):
            own = self._of_slots[:, encoding.n_slots[:place].sum() :][:, : encoding.n_slots[place]]
            values += np.pad(own, ((0, 0), (0, 1)))[:, encoding.slot_of_level[place]]  # the last slot may have no term
        if effects := encoding.effects:
            for place in np.flatnonzero(effects.columns == column):
                own = np.split(self._of_effects, len(effects.columns), axis=1)[place]
                values += own @ effects.of_level[place].T
        return values

    def _words(self) -> _Lines:
        vocabulary = self._terms.vocabulary
        columns = [self._schema.texts[index] for index in vocabulary.column.tolist()]
        names = zip(columns, vocabulary.spellings, strict=True)
        return _Lines(list(names), self._of_words, _of_flags(self._of_words, self._terms.word_shares))


def _of_flags(values: Floats, shares: Floats) -> Floats:
    """The standard deviation of a value that is added to this share of the rows."""
    spreads: Floats = np.abs(values) * np.sqrt(np.maximum(shares * (1 - shares), 0))
    return spreads
