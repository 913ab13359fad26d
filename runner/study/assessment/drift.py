"""The error on the rows that come next, where it may have been changing with time.

The mean over the windows describes the past. The errors of the stretches of time are taken as noise about a level that
may wander and may have a trend. The forecast averages over how much of each there is, by how well that fits.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats
from learners.core.sample import Sample
from runner.study.metrics.metric import Metric
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tally import Scores, merged
from runner.study.student import student_quantile

FEWEST_STRETCHES, MOST_STRETCHES = 5, 20
# The forecast is for as long again as one of ten windows.
HORIZON = 0.1
# Variances of the change over all the scored rows, in squared standard errors of their mean. Each pair is as likely as
# any other beforehand. A drift too small to be sure of can still matter, so most of them have some.
WANDERING, TREND = (0, 0, 0, 100, 1000), (0, 30, 300, 3000)
# So large a variance that the level itself is as good as unknown.
UNKNOWN_LEVEL = 1e5


class Forecast(NamedTuple):
    change: float  # from the mean over the windows
    margin: float  # of a 95% interval


def forecast(sums: Floats, weights: Floats) -> Forecast | None:
    """From one model's losses by block, in the order of time. None where they are too few, or all alike."""
    sums, weights = (merged(each[weights > 0], MOST_STRETCHES) for each in (sums, weights))
    errors, shares, n = sums / weights - sums.sum() / weights.sum(), weights / weights.sum(), len(sums)
    size = float(np.abs(errors).max())
    if n < FEWEST_STRETCHES or size <= 1e-9 * abs(sums.sum() / weights.sum()):
        return None
    errors /= size
    covariances = _covariances(np.append(shares.cumsum() - shares / 2, 1 + HORIZON / 2))
    past, between = covariances[:, :-1, :-1] + np.diag(1 / shares), covariances[:, -1, :-1]
    inverse = np.linalg.inv(past)
    gains, noise = np.einsum("hs,hst->ht", between, inverse), inverse @ errors @ errors / (n - 1)
    changes, variances = gains @ errors, noise * (covariances[:, -1, -1] - np.einsum("hs,hs->h", gains, between))
    fits = -(np.linalg.slogdet(past)[1] + (n - 1) * np.log(noise)) / 2
    chances = np.exp(fits - fits.max())
    change = np.average(changes, weights=chances)
    deviation = np.sqrt(np.average(variances + (changes - change) ** 2, weights=chances))
    # Even a trend is no reason to expect less than every stretch has had.
    return Forecast(float(max(change, errors.min()) * size), float(student_quantile(n - 1) * deviation * size))


def within_classes(outputs: OutOfSample, scored: Sample, metric: Metric) -> Scores:
    """Each loss less its class's mean. Under balanced error, a change in the mix of the classes is no drift."""
    y, weights = scored.table.y[outputs.rows], scored.weights[outputs.rows]
    means = np.bincount(y, outputs.losses * weights)[y] / np.bincount(y, weights)[y]
    centred = outputs._replace(losses=outputs.losses - means + np.average(means, weights=weights))
    return centred.scores(scored, metric, np.random.default_rng(0))


def _covariances(times: Floats) -> Floats:
    """(hypotheses, times, times), of the level."""
    wandering, trend = np.minimum.outer(times, times), np.outer(times, times)
    return np.array([UNKNOWN_LEVEL + a * wandering + b * trend for a, b in product(WANDERING, TREND)])
