"""How far from its training rows a polynomial is followed."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats
from learners.core.cells import slices
from learners.store.parts import Part, check_array

# Beyond each end of a training range, in lengths of that range. A trend still runs on for as long as it was seen.
MARGIN = 1.0
# With fewer rows for each column, the columns would seem to determine each other by chance.
ROWS_PER_COLUMN = 10
MOST_COLUMNS = 100  # a repair costs their cube
RIDGE = 1e-4
MOST_REPAIRS = 3


def widened_range(values: Floats) -> Floats:
    """From (rows, ...) to (2, ...): the lowest and the highest value within reach."""
    lowest, highest = values.min(axis=0), values.max(axis=0)
    return np.stack([lowest - MARGIN * (highest - lowest), highest + MARGIN * (highest - lowest)])


@dataclass(frozen=True, eq=False)
class Reach(Part):
    """Bounds on each z-score, and on its surprise: its distance from what the other columns predict for it.

    Where columns go together, as a stone's length, width and weight do, large coefficients cancel. One mistyped cell
    undoes that even if it is brought back into its range, so it gives way to what the others predict.
    """

    kind: ClassVar[str] = "polynomial_reach"

    scores: Floats  # (2, columns)
    covariance: Floats | None = None  # (columns, columns)
    most_surprise: Floats | None = None  # (columns,)

    @classmethod
    def of(cls, scores: Floats, copies: Floats) -> "Reach":
        """`scores` is (rows, columns)."""
        n_columns = scores.shape[1]
        if not 1 < n_columns <= min(copies.sum() / ROWS_PER_COLUMN, MOST_COLUMNS):
            return cls(widened_range(scores))
        covariance = scores.T * copies @ scores / copies.sum() + RIDGE * np.eye(n_columns)
        # A surprise is in standard deviations. Columns that are exactly related never show one, so 1 is the least.
        most = np.abs(scores @ _to_surprises(np.linalg.inv(covariance))).max(axis=0, initial=1)
        return cls(widened_range(scores), covariance, (1 + 2 * MARGIN) * most)

    def confine(self, scores: Floats) -> Floats:
        """(rows, columns), unchanged for rows within reach."""
        confined: Floats = np.clip(scores, *self.scores)
        if self.covariance is None or self.most_surprise is None:
            return confined
        is_far = confined != scores
        is_surprising = np.abs(confined @ _to_surprises(np.linalg.inv(self.covariance))) > self.most_surprise
        odd_rows = np.flatnonzero((is_far | is_surprising).any(axis=1))
        for part in slices(len(odd_rows), self.covariance.size):
            rows = odd_rows[part]
            repaired = _repaired(confined[rows], ~is_far[rows], self.covariance, self.most_surprise)
            confined[rows] = np.clip(repaired, *self.scores)
        return confined

    def check(self, n_columns: int) -> None:
        check_array("scores", self.scores, (2, n_columns))
        if self.covariance is not None:
            check_array("covariance", self.covariance, (n_columns, n_columns))
            check_array("most_surprise", self.most_surprise, (n_columns,))


def _repaired(scores: Floats, is_trusted: Flags, covariance: Floats, most_surprise: Floats) -> Floats:
    """While a row has a cell that is too surprising, its most surprising one loses trust.

    An untrusted cell keeps only the share of its distance from their prediction that the trusted ones cannot explain.
    """
    precision = _precision_among(is_trusted, covariance)
    for _ in range(MOST_REPAIRS):
        surprises = np.abs(np.einsum("ri,rij->rj", scores, _to_surprises(precision)))
        if not len(rows := np.flatnonzero((surprises > most_surprise).any(axis=1))):
            break
        is_trusted[rows, surprises[rows].argmax(axis=1)] = False
        precision[rows] = _precision_among(is_trusted[rows], covariance)
    slopes = precision @ covariance
    predicted, explained = np.einsum("ri,rij->rj", scores, slopes), np.einsum("ij,rij->rj", covariance, slopes)
    return np.where(is_trusted, scores, scores + explained * (predicted - scores))


def _precision_among(is_trusted: Flags, covariance: Floats) -> Floats:
    """(rows, columns, columns): the inverse of the covariance of each row's trusted columns, and 0 elsewhere."""
    both = is_trusted[:, :, None] & is_trusted[:, None]
    precision: Floats = np.linalg.inv(np.where(both, covariance, np.eye(len(covariance)))) * both
    return precision


def _to_surprises(precision: NDArray[Any]) -> Floats:
    """The matrix, or one for each row, that turns z-scores into surprises."""
    diagonal = np.einsum("...ii->...i", precision)
    matrix: Floats = precision / np.sqrt(np.where(diagonal > 0, diagonal, 1))[..., None, :]
    return matrix
