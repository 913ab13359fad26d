"""What a sample shows of each word, and of each column of text.

Among thousands of words some always go with the target by chance. So, as with a column of many levels, a text is
believed only if it does better than that: by one word, or by all its words together.
"""

import zlib
from functools import cached_property

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.cells import row_hashes, scrambled, sums_by
from learners.core.quiet import quiet_libraries
from learners.core.sample import Sample
from learners.core.table import Table
from learners.core.target import Amount
from learners.core.words import Words
from learners.fitting.additive import MOST_FITTED_EXAMPLES, terms_of
from learners.fitting.encoding import Encoding
from learners.fitting.many_levels import CONVINCING_SCORE, MOST_OUTPUTS
from learners.levels.columns import FEW_LEVELS
from learners.levels.examples import Examples, Hashes
from learners.levels.responses import Responses
from learners.text.vocabulary import Occurrences

CONVINCING_CHANCE = 0.005  # that noise has a word as good as the best one
# Where this share of the distinct rows differ from another in their target alone, equal rows are separate cases too.
COINCIDING_SHARE = 0.25
MERIT_DECIMALS = 6  # so that the order of summation ranks no word
TINY = 1e-300


class Evidence:
    """Arrays have an entry for each word of the table, or for each example."""

    def __init__(self, sample: Sample) -> None:
        assert sample.table.words is not None
        self._table, self._words, self._examples = sample.table, sample.table.words, _examples(sample)
        rows, weights = self._examples.rows, self._examples.weights
        assert weights is not None
        self._weights, self._found = weights[rows], Occurrences.of(self._words.of_rows(rows))
        self.word_weights = self._found.totals(self._weights)

    @cached_property
    def merit(self) -> Floats:
        """A chi-square for each word: how far the rows that hold it differ from the others."""
        is_amount = isinstance(self._table.schema.target, Amount)
        merit = self._variance_explained() if is_amount else self._likelihood_gained()
        if not self._examples.predictors_coincide:  # a heavy example is still one piece of evidence
            merit *= self.word_weights / np.maximum(self._found.totals(self._weights**2), TINY)
        return np.maximum(merit, 0).round(MERIT_DECIMALS)

    def chances(self, merit: Floats) -> Floats:
        """That a word of noise has at least this merit."""
        from scipy.special import chdtrc  # too slow to import for checking a config

        return np.asarray(chdtrc(max(self._table.schema.n_outputs - 1, 1), merit))

    def is_believed(self, column: int) -> bool:
        is_own = (self._words.column == column) & (self.word_weights > 0)
        if not is_own.any():
            return False
        best_chance = self.chances(self.merit[is_own].max()) * np.count_nonzero(is_own)
        return bool(best_chance < CONVINCING_CHANCE) or self._agreement(is_own) > CONVINCING_SCORE

    def _likelihood_gained(self) -> Floats:
        """Twice the log-likelihood that the classes gain from knowing whether a row holds the word."""
        y, n_classes = self._table.y[self._examples.rows], self._table.schema.n_outputs
        having = self._found.totals_by_class(self._weights, y, n_classes)
        of_class = sums_by(y, self._weights, n_classes)[:, None]
        return 2 * (_entropy(of_class) - _entropy(having) - _entropy(of_class - having))

    def _variance_explained(self) -> Floats:
        """Of the ranks of the residuals, so that one outlier lends no merit to its rare words."""
        weights, total = self._weights, self._weights.sum()
        places = np.unique(self._residuals[:, 0], return_inverse=True)[1]
        at_place = sums_by(places, weights)
        ranks = (np.cumsum(at_place) - at_place / 2)[places] / total - 0.5
        variances = self.word_weights * (1 - self.word_weights / total) * (np.square(ranks) @ weights / total)
        merit: Floats = np.square(self._found.totals(weights * ranks)) / np.maximum(variances, 1e-9 * weights.min())
        return merit

    def _agreement(self, is_own: Flags) -> float:
        """A z-score: whether separate rows that share words have like residuals. It finds many weak words."""
        found, weighted = self._found, self._residuals * self._weights[:, None]
        shares = is_own / np.maximum(self.word_weights, TINY)
        matrix = found.matrix(np.ones(len(found.word)))
        from_others = matrix @ (shares[:, None] * (matrix.T @ weighted)) - (matrix @ shares)[:, None] * weighted
        products = np.einsum("rw,rw->r", weighted, from_others)
        # Each pair of rows is in two of the products. The floor keeps rounding errors from agreeing.
        return float(products.sum() / (np.sqrt(2 * np.square(products).sum()) + 1e-9 * np.abs(weighted).sum() + TINY))

    @cached_property
    def _residuals(self) -> Floats:
        """(examples, width): what a quick fit of the other columns leaves of the target."""
        table, examples, weights = self._table, self._examples, self._weights
        targets = Responses.of(table, examples.rows, MOST_OUTPUTS)(examples.rows)
        with quiet_libraries():
            targets -= weights @ targets / weights.sum()
            if table.schema.columns:
                terms = terms_of(table.x, examples, Encoding.plain(examples.sample, FEW_LEVELS).apply, targets)
                head, roots = slice(MOST_FITTED_EXAMPLES), np.sqrt(weights[:MOST_FITTED_EXAMPLES, None])
                targets -= terms @ np.linalg.lstsq(terms[head] * roots, targets[head] * roots)[0]
                targets -= weights @ targets / weights.sum()
        return targets.round(12)


def _entropy(by_class: Floats) -> Floats:
    """From (classes, words) to (words,): the entropy of the classes, times their weight."""
    by_class = np.maximum(by_class, TINY)
    entropy: Floats = -(by_class * np.log(by_class / by_class.sum(axis=0))).sum(axis=0)
    return entropy


def _examples(sample: Sample) -> Examples:
    """Equal rows are one example, so that weights, counts and repeated rows all show the same."""
    hashes, by_row, by_predictors = sample.table.shared(_kinds_of_rows)
    row_of_kind = np.full(len(hashes), -1)
    row_of_kind[by_row[sample.rows]] = sample.rows
    rows = row_of_kind[row_of_kind >= 0]
    coincide = np.count_nonzero(np.bincount(by_predictors[rows])) < (1 - COINCIDING_SHARE) * len(rows)
    weights = sums_by(by_row, sample.weights)[by_row]
    # Only whole weights can be numbers of cases.
    are_cases = bool(coincide and not (weights[rows] % 1).any())
    return Examples(sample, rows, hashes, are_cases, weights if are_cases else weights / weights[rows].mean())


def _kinds_of_rows(table: Table) -> tuple[Hashes, Ints, Ints]:
    """For each row a hash, its rank, and a number that is equal where the predictors are."""
    assert table.words is not None
    predictors = scrambled(row_hashes(table.x) + _text_hashes(table.words))
    marks = [each for each in (table.y, table.groups, table.time) if each is not None]
    hashes = scrambled(predictors + row_hashes(np.column_stack(marks).astype(np.float64)))
    return hashes, np.unique(hashes, return_inverse=True)[1], np.unique(predictors, return_inverse=True)[1]


def _text_hashes(words: Words) -> Hashes:
    """By spelling, because a word's code depends on the other rows."""
    spelt = np.array([zlib.crc32(spelling.encode(errors="replace")) for spelling in words.spellings], np.uint64)
    of_word = scrambled(spelt + ((words.column.astype(np.uint64) + np.uint64(1)) << np.uint64(32)))
    hashes: Hashes = np.diff(np.append(np.uint64(0), np.cumsum(of_word[words.word]))[words.first])
    return hashes
