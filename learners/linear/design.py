"""A training part as a matrix of terms: a constant, the dense terms, then the words."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from learners.core.arrays import Floats
from learners.core.cells import CELLS_IN_CACHE, slices

DEPENDENT = 1e-13  # a direction with this little of the largest variance is rounding
# The cost of a decomposition grows with the cube of this; beyond it, iterating is quicker.
MOST_DECOMPOSED = 2000


@dataclass(frozen=True, eq=False)
class Design:
    """Coefficients are (outputs, terms), and scores are (outputs, rows)."""

    dense: Floats  # (terms, rows): ones, then terms whose weighted mean is 0
    words: Any | None  # a sparse (rows, words) matrix
    weights: Floats  # (rows,), which sum to 1

    @property
    def n_terms(self) -> int:
        return len(self.dense) + (0 if self.words is None else int(self.words.shape[1]))

    def scores(self, coefficients: Floats) -> Floats:
        scores = np.dot(coefficients[:, : len(self.dense)], self.dense)
        if self.words is not None:
            scores += (self.words @ coefficients[:, len(self.dense) :].T).T
        return np.asarray(scores)

    def totals(self, by_row: Floats) -> Floats:
        """From (outputs, rows) to (outputs, terms): the sum of each term times these, as for a gradient."""
        of_dense = by_row @ self.dense.T
        return of_dense if self.words is None else np.hstack([of_dense, (self._by_word[0] @ by_row.T).T])

    def word_squares(self, by_row: Floats) -> Floats:
        """From (outputs, rows) to (outputs, words): the sum of each word's square times these."""
        return np.zeros((len(by_row), 0)) if self.words is None else np.asarray((self._by_word[1] @ by_row.T).T)

    @cached_property
    def _by_word(self) -> tuple[Any, Any]:
        """The words transposed, and their squares."""
        assert self.words is not None
        squares = self.words.T.copy()
        squares.data **= 2
        return self.words.T, squares

    @property
    def can_be_decomposed(self) -> bool:
        return min(len(self.dense), len(self.weights)) <= MOST_DECOMPOSED

    def principal_axes(self) -> tuple[Floats, Floats]:
        """Of the dense terms but the constant: (axes,) variances above 0, and (axes, terms) directions."""
        terms = self.dense[1:]
        is_tall = len(terms) <= len(self.weights)
        weighted = None if is_tall else terms * np.sqrt(self.weights)
        variances, vectors = np.linalg.eigh(gram(terms, self.weights) if weighted is None else weighted.T @ weighted)
        has_spread = variances > DEPENDENT * variances.max(initial=1)
        variances, axes = variances[has_spread], vectors.T[has_spread]
        return variances, axes if weighted is None else (axes / np.sqrt(variances)[:, None]) @ weighted.T

    def along(self, axes: Floats) -> "Design":
        return replace(self, dense=np.vstack([self.dense[:1], axes @ self.dense[1:]]))


def gram(terms: Floats, weights: Floats) -> Floats:
    """From (terms, rows) to (terms, terms): the weighted sums of their products."""
    products, roots = np.zeros((len(terms), len(terms))), np.sqrt(weights)
    for part in slices(len(weights), len(terms), max(CELLS_IN_CACHE, 4 * products.size)):
        weighted = terms[:, part] * roots[part]
        products += weighted @ weighted.T
    return products
