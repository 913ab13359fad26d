"""From an estimator's scores, or its tilted probabilities, to probabilities that costs can be applied to."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.quiet import quiet_libraries
from learners.fitting.targets import shares

LOGISTIC_C = 10.0
# Beyond this, a weight for each pair of classes is too many to learn or to keep.
MOST_CROSSED_CLASSES = 50
LEAST_SPREAD = 1e-9  # scores that vary less than this differ only by rounding
# In standard errors of a class's share. A smaller tilt is left alone.
EVIDENT_TILT = 2
UNTILTING_STEPS = 100


def moments(scores: Floats) -> tuple[Floats, Floats]:
    """Under a strong penalty each fit's scores have their own level and size, so they are compared as z-scores."""
    if scores.shape[1] > MOST_CROSSED_CLASSES:  # nothing would mend the order of the classes afterwards
        scores = scores.reshape(-1, 1)
    spread = scores.std(axis=0)
    return scores.mean(axis=0), np.where(spread > LEAST_SPREAD, spread, 1)


def calibration(
    scores: Floats, labels: Ints, weights: Floats | None, centre: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """A `LibraryModel`'s scale and offset, from held-out z-scores (rows, classes) and the moments of its own scores."""
    from sklearn.linear_model import LogisticRegression

    n_classes = scores.shape[1]
    if n_classes > MOST_CROSSED_CLASSES:
        priors = np.log(np.bincount(labels, weights))
        scale = np.full(n_classes, _sharpness(scores, priors, labels)) / spread
        return scale, priors - centre * scale
    with quiet_libraries():
        fitted = LogisticRegression(C=LOGISTIC_C, max_iter=300).fit(scores, labels, weights)
    halves = np.array([-0.5, 0.5]) if n_classes == 2 else 1.0
    scale = fitted.coef_.T * halves / spread[:, None]
    return scale, fitted.intercept_ * halves - centre @ scale


def untilting(probabilities: Floats, labels: Ints, weights: Floats | None = None) -> Floats | None:
    """A factor for each class that makes the training rows' probabilities (rows, classes) average to its share.

    Class weights, priors and resampling all tilt an estimator that way, under any name. None if there is no tilt.
    """
    wanted, factors = shares(np.bincount(labels, weights).astype(np.float64)), np.ones(probabilities.shape[1])
    standard_errors = np.sqrt(wanted * (1 - wanted) / len(labels))
    if (np.abs(np.average(probabilities, 0, weights) - wanted) <= EVIDENT_TILT * standard_errors).all():
        return None
    for _ in range(UNTILTING_STEPS):
        found = np.average(shares(probabilities * factors), 0, weights)
        factors *= np.divide(wanted, found, np.ones(len(found)), where=found > 0)
    return shares(factors)


def _sharpness(scores: Floats, offset: Floats, labels: Ints) -> float:
    """The one factor for all scores that has the least log loss."""
    from scipy.optimize import minimize_scalar
    from scipy.special import log_softmax

    def log_loss(factor: float) -> float:
        return float(-log_softmax(factor * scores + offset, axis=1)[np.arange(len(labels)), labels].mean())

    # A vote among pairs of classes is about 3 / classes as a z-score, and may be worth odds of 20 to 1.
    return float(minimize_scalar(log_loss, bounds=(0, scores.shape[1]), options={"xatol": 0.01}).x)
