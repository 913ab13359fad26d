"""The test of agreement itself. It reads only sums over each level, and takes many nominal columns at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats

# Values are of about the size of 1, so anything smaller than this may be a rounding error.
ROUNDING = 1e-12


class LevelSums(NamedTuple):
    """Of one column's centred values. The first five are (levels, tests), or broadcast to that.

    Values that are tested jointly make one test, and their square is their squared length.
    """

    sizes: Floats  # the number of observations, and at least 1
    squared_sums: Floats
    squares: Floats
    own_products: Floats  # the part of `squared_sums` that pairs a batch with itself
    squared_squares: Floats  # a batch's squares are summed before they are squared again
    freedom: float  # the observations, less the levels that they fill
    n_pairs: float  # of observations in two batches; each counts the product of its weights over its level's size
    n_directions: float  # in which jointly tested values vary
    is_centred_as_one: bool  # rather than within groups


def score_columns(columns: Sequence[LevelSums]) -> tuple[Floats, Floats]:
    """(scores, imaginary rows), each (columns, tests), from the products over pairs of batches with the same level.

    The variance goes by the products' own sizes, so that two outliers or heavy rows in one level prove nothing.
    """
    fields = list(zip(*columns, strict=True))
    sizes, squared_sums, squares, own_products, squared_squares = map(np.concatenate, fields[:5])
    freedom, n_pairs, n_directions, is_centred_as_one = np.array(fields[5:])[:, :, None]
    starts = np.cumsum([0, *(len(column.sizes) for column in columns[:-1])])

    def by_column(by_level: Floats) -> Floats:
        return np.add.reduceat(by_level, starts)

    squared_products = squares**2 - squared_squares
    # A level has no say if its products are only rounding errors, as where all its values but one are 0.
    says = (squared_products > ROUNDING * squares**2 + ROUNDING**4) / sizes
    spreads, all_squares = says * np.sqrt(np.abs(squared_products)), by_column(squares)
    variance = by_column(spreads**2)
    with np.errstate(all="ignore"):
        # Centring has made every pair disagree a little, unless it was done within groups.
        by_centring = is_centred_as_one * by_column(says * squared_products) / all_squares
        total = by_column(says * (squared_sums - own_products)) + by_centring
        degrees = n_directions * by_column(spreads) ** 2 / variance
        score = _normal_score(total / np.sqrt(2 * variance / n_directions), degrees)
        within = np.maximum(all_squares - by_column(squared_sums / sizes), 0) / freedom
        return np.where(total > 0, score, -np.inf), np.where(total > 0, within * n_pairs / total, np.inf)


def _normal_score(deviations: Floats, degrees: Floats) -> Floats:
    """For a chi-square so many standard deviations above its mean, by Wilson and Hilferty's cube root."""
    variance = 2 / (9 * degrees)
    score: Floats = (np.cbrt(1 + 3 * deviations * np.sqrt(variance)) - 1 + variance) / np.sqrt(variance)
    return score
