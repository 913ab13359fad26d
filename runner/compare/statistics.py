"""Two-sided tests of a paired difference, and Holm's correction for many of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats

NO_DIFFERENCE = 1e-12


@dataclass(frozen=True)
class Spread:
    """The estimated variance of a mean difference."""

    variance: float
    degrees: int


def corrected_spread(differences: Floats, test_to_train: float) -> Spread:
    """Nadeau and Bengio's correction: resamples share training rows, so more of them cannot shrink it to nothing.

    With a ratio of 0 it is the usual variance of a mean of independent values.
    """
    n_resamples = len(differences)
    return Spread(float(differences.var(ddof=1)) * (1 / n_resamples + test_to_train), n_resamples - 1)


def pooled_spread(means: Floats, spreads: Sequence[Spread]) -> Spread:
    """For the mean over independent samples: what they claim for themselves, or their scatter if that is more."""
    if len(spreads) == 1:
        return spreads[0]
    claimed = sum(spread.variance for spread in spreads) / len(spreads) ** 2
    return Spread(max(claimed, corrected_spread(means, 0).variance), sum(spread.degrees for spread in spreads))


def t_statistic(difference: float, spread: Spread) -> float:
    return difference / math.sqrt(spread.variance)


def t_test(difference: float, spread: Spread) -> float:
    from scipy.special import stdtr

    if abs(difference) < NO_DIFFERENCE:
        return 1.0
    if math.sqrt(spread.variance) < NO_DIFFERENCE * abs(difference):
        # Counts of errors can agree by chance in every resample. All that is known then is that their signs agree.
        return 0.5**spread.degrees
    return float(2 * stdtr(spread.degrees, -abs(t_statistic(difference, spread))))


def mcnemar(lead: float, disagreements: int) -> float:
    """The exact test. Of the rows that just one model gets wrong, one model has `lead` more than the other."""
    from scipy.special import bdtr

    fewer = math.ceil((disagreements - abs(lead)) / 2 - 1e-6)
    return min(1.0, 2 * float(bdtr(fewer, disagreements, 0.5))) if disagreements else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]
