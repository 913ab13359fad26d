"""Two-sided tests of a paired difference, and Holm's correction for many of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from learners.core.arrays import Floats
from runner.study.assessment.intervals import CROSS_VALIDATION_WIDENING, Z

LEVEL = 0.05
NO_DIFFERENCE = 1e-12


@dataclass(frozen=True)
class Variance:
    """The estimated variance of a mean difference."""

    value: float
    degrees: int


def standard_error(low: float, high: float) -> float:
    """Of a real error, roughly, from its interval, which is wider than its rows alone would make it."""
    return (high - low) / (2 * Z * CROSS_VALIDATION_WIDENING)


def corrected_variance(differences: Floats, test_to_train: float) -> Variance:
    """Nadeau and Bengio's correction: resamples share training rows, so more of them cannot shrink it to nothing.

    With a ratio of 0 it is the usual variance of a mean of independent values.
    """
    n_resamples = len(differences)
    return Variance(float(differences.var(ddof=1)) * (1 / n_resamples + test_to_train), n_resamples - 1)


def pooled_variance(means: Floats, variances: Sequence[Variance]) -> Variance:
    """For the mean over independent samples: what they claim for themselves, or their scatter if that is more."""
    if len(variances) == 1:
        return variances[0]
    claimed = sum(variance.value for variance in variances) / len(variances) ** 2
    return Variance(max(claimed, corrected_variance(means, 0).value), sum(variance.degrees for variance in variances))


def t_statistic(difference: float, variance: Variance) -> float:
    return difference / math.sqrt(variance.value)


def t_test(difference: float, variance: Variance) -> float:
    from scipy.special import stdtr

    if abs(difference) < NO_DIFFERENCE:
        return 1.0
    if math.sqrt(variance.value) < NO_DIFFERENCE * abs(difference):
        # Counts of errors can agree by chance in every resample. All that is known then is that their signs agree.
        return 0.5**variance.degrees
    return float(2 * stdtr(variance.degrees, -abs(t_statistic(difference, variance))))


def mcnemar(lead: float, disagreements: int) -> float:
    """The exact test. Of the rows that just one model gets wrong, one model has `lead` more than the other."""
    from scipy.special import bdtr

    fewer = math.ceil((disagreements - abs(lead)) / 2 - 1e-6)
    return min(1.0, 2 * float(bdtr(fewer, disagreements, 0.5))) if disagreements else 1.0


def wilcoxon(differences: Floats) -> float:
    """The signed-rank test, which leaves out differences of 0.

    It is exact with ties too, where SciPy's approximates or goes through every choice of signs.
    """
    signed = differences[np.abs(differences) >= NO_DIFFERENCE]
    doubled = (2 * ranks(np.abs(signed))).astype(int)  # whole numbers, even where ranks are shared
    lesser = min(doubled[signed > 0].sum(), doubled[signed < 0].sum())
    return min(1.0, 2 * float(_chance_of_at_most(tuple(sorted(doubled.tolist())))[lesser]))


@lru_cache(maxsize=64)
def _chance_of_at_most(terms: tuple[int, ...]) -> Floats:
    """For each total: how often the terms, each taken at the toss of a coin, add up to no more."""
    chances = np.ones(1)
    for term in terms:
        chances = (np.pad(chances, (0, term)) + np.pad(chances, (term, 0))) / 2
    return chances.cumsum()


def ranks(values: Floats) -> Floats:
    """From 1 for the least. Values that differ only by rounding share the mean of their ranks."""
    gaps = values[:, None] - values
    shared: Floats = (gaps >= NO_DIFFERENCE).sum(axis=1) + ((np.abs(gaps) < NO_DIFFERENCE).sum(axis=1) + 1) / 2
    return shared


def holm(p_values: Sequence[float], untested: int = 0) -> list[float]:
    """Further pairs that went `untested` count as if their p were 1, which can only make the others larger."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * (np.arange(len(order), 0, -1) + untested))
    return [min(float(p), 1.0) for p in adjusted]
