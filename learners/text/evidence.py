"""What a sample shows of each word, and of each column of text.

Among thousands of words some always go with the target by chance. So, as with a column of many levels, a text is
believed only if it does better than that: by one word, or by all its words together.
"""

from functools import cached_property
from typing import Any

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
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
        return (np.maximum(merit, 0) / np.maximum(self._inflation(), ROUNDING)).round(MERIT_DECIMALS)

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

    def _inflation(self) -> Floats:
        """The factor by which chance alone gives a word more merit than it would among separate rows of weight 1."""
        weights, held, total = self._weights, np.maximum(self.word_weights, TINY), self._weights.sum()
        # A heavy example is still one piece of evidence.
        by_weights = np.ones(len(held)) if self._examples.predictors_coincide else self._found.totals(weights**2) / held
        if np.bincount(self._units).max() == 1:
            return by_weights
        # So is a group, as far as its rows are alike and the word keeps to some groups.
        in_group, sizes, share = self._by_unit(weights), sums_by(self._units, weights), held / total
        unevenness = in_group.power(2).sum(axis=0) - 2 * share * (sizes @ in_group) + share**2 * (sizes @ sizes)
        by_groups = unevenness / np.maximum(held * (1 - share), ROUNDING)
        inflation: Floats = by_weights + self._likeness_in_groups() * np.maximum(by_groups - by_weights, 0)
        return inflation

    def _likeness_in_groups(self) -> float:
        """The correlation between the residuals of two rows of one group."""
        weights, weighted = self._weights, self._residuals * self._weights[:, None]
        products = np.square(sums_by(self._units, weighted)).sum() - np.square(weighted).sum()
        pairs = np.square(sums_by(self._units, weights)).sum() - np.square(weights).sum()
        variance = (weighted * self._residuals).sum() / weights.sum()
        return float(np.clip(products / max(pairs * variance, ROUNDING), 0, 1))

    def _agreement(self, is_own: Flags) -> float:
        """A z-score: whether separate units that share words have like residuals. It finds many weak words."""
        shares, products = is_own / np.maximum(self.word_weights, TINY), 0.0
        for residuals in self._residuals.T:
            sums = self._by_unit(self._weights * residuals)
            products += sums @ (shares * sums.sum(axis=0)) - sums.power(2) @ shares
        # Each pair of units is in two of the products. The floor keeps rounding errors from agreeing.
        return float(np.sum(products) / (np.sqrt(2 * np.square(products).sum()) + ROUNDING * len(self._weights)))

    def _by_unit(self, by_example: Floats) -> Any:
        """A sparse (units, words) matrix: the sum over the unit's examples that hold the word."""
        return self._found.matrix_by(self._units, by_example[self._found.row])

    @cached_property
    def _units(self) -> Ints:
        """Each example's group, or else its own number."""
        groups = self._table.groups
        return np.arange(len(self._weights)) if groups is None else groups[self._examples.rows]

    @cached_property
    def _residuals(self) -> Floats:
        return residuals_of(self._examples)


def _entropy(by_class: Floats) -> Floats:
    """From (classes, words) to (words,): the entropy of the classes, times their weight."""
    by_class = np.maximum(by_class, TINY)
    entropy: Floats = -(by_class * np.log(by_class / by_class.sum(axis=0))).sum(axis=0)
    return entropy
