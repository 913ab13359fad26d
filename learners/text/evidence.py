"""What a sample shows of each word, and of each column of text.

Among thousands of words some always go with the target by chance. So, as with a column of many levels, a text is
believed only if it does better than that: by one word, or by all its words together.
"""

from functools import cached_property

import numpy as np

from learners.core.arrays import Flags, Floats
from learners.core.cells import sums_by
from learners.core.sample import Sample
from learners.core.target import Amount
from learners.fitting.many_levels import CONVINCING_SCORE
from learners.text.examples import examples_of, residuals_of
from learners.text.vocabulary import Occurrences

CONVINCING_CHANCE = 0.005  # that noise has a word as good as the best one
MERIT_DECIMALS = 6  # so that the order of summation ranks no word
ROUNDING = 1e-9
TINY = 1e-300


class Evidence:
    """Arrays have an entry for each word of the table, or for each example."""

    def __init__(self, sample: Sample) -> None:
        assert sample.table.words is not None
        self._table, self._words, self._examples = sample.table, sample.table.words, examples_of(sample)
        rows, weights = self._examples.rows, self._examples.weights
        assert weights is not None
        self._weights, self._found = weights[rows], Occurrences.of(self._words.of_rows(rows))
        self.word_weights = self._found.totals(self._weights)

    @cached_property
    def merit(self) -> Floats:
        """A chi-square for each word: how far the rows that hold it differ from the others."""
        schema = self._table.schema
        merit = np.zeros(len(self.word_weights)) if isinstance(schema.target, Amount) else self._likelihood_gained()
        if schema.columns or isinstance(schema.target, Amount):  # strong columns can hide a word
            for residuals in self._residuals.T:
                merit = np.maximum(merit, self._variance_explained(residuals))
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

    def _variance_explained(self, residuals: Floats) -> Floats:
        """A squared z-score. The larger of the word's own variance and the usual one keeps skew from inflating it."""
        weighted, total = self._weights * residuals, self._weights.sum()
        usual = self.word_weights * ((weighted * residuals).sum() / total)
        variances = np.maximum(self._found.totals(weighted * residuals), usual) * (1 - self.word_weights / total)
        merit: Floats = np.square(self._found.totals(weighted)) / np.maximum(variances, ROUNDING)
        return merit

    def _agreement(self, is_own: Flags) -> float:
        """A z-score: whether separate rows that share words have like residuals. It finds many weak words."""
        found, weighted = self._found, self._residuals * self._weights[:, None]
        shares = is_own / np.maximum(self.word_weights, TINY)
        matrix = found.matrix(np.ones(len(found.word)))
        from_others = matrix @ (shares[:, None] * (matrix.T @ weighted)) - (matrix @ shares)[:, None] * weighted
        products = np.einsum("rw,rw->r", weighted, from_others)
        # Each pair of rows is in two of the products. The floor keeps rounding errors from agreeing.
        return float(products.sum() / (np.sqrt(2 * np.square(products).sum()) + ROUNDING * len(products)))

    @cached_property
    def _residuals(self) -> Floats:
        return residuals_of(self._examples)


def _entropy(by_class: Floats) -> Floats:
    """From (classes, words) to (words,): the entropy of the classes, times their weight."""
    by_class = np.maximum(by_class, TINY)
    entropy: Floats = -(by_class * np.log(by_class / by_class.sum(axis=0))).sum(axis=0)
    return entropy
