"""What a linear model minimises: a weighted mean over the rows, as a function of their scores.

Scores are (outputs, rows). Amounts are brought to a size of about 1, so that a penalty means the same in any units.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.loss import DistanceLoss, Loss
from learners.core.sample import Sample
from learners.fitting.targets import quantile
from learners.linear.design import Design

Link = Literal["identity", "log", "logit", "softmax"]

LARGEST_SCORE = 100.0  # its exponential is beyond any count, and can still be squared and summed
# The corner of the quantile loss is rounded over this share of the target's spread. Less is slower and no better.
ROUNDING = 0.05
SHARE_OF_PARABOLA = 0.01
FARTHEST = 1e8  # in spreads. A row pulls a quantile no harder from further off, but would hide the others' losses
LEAST_MEAN = 1e-100


class Objective(ABC):
    link: ClassVar[Link]
    start: Floats  # (outputs,): the best constant scores

    def __init__(self, weights: Floats) -> None:
        self.weights: Floats = weights / weights.sum()

    @abstractmethod
    def at(self, scores: Floats) -> tuple[float, Floats]:
        """The value, and its derivative in each score."""

    @abstractmethod
    def curvatures(self, scores: Floats) -> Floats:
        """The second derivative in each score."""

    def in_target_units(self, coefficients: Floats, design: Design) -> Floats:
        """`coefficients` is (outputs, terms), with the intercept first."""
        return coefficients


class Logistic(Objective):
    """One score: the log odds of the second class."""

    link = "logit"

    def __init__(self, codes: Ints, weights: Floats) -> None:
        super().__init__(weights)
        self._signs = 1.0 - 2 * codes
        self._signed_weights = self._signs * self.weights
        self.start = np.diff(np.log(np.bincount(codes, self.weights)))

    def at(self, scores: Floats) -> tuple[float, Floats]:
        losses, slopes = _softplus(self._signs * scores)
        return float(losses[0] @ self.weights), slopes * self._signed_weights

    def curvatures(self, scores: Floats) -> Floats:
        return _bell(scores) * self.weights


class Softmax(Objective):
    link = "softmax"

    def __init__(self, codes: Ints, weights: Floats) -> None:
        super().__init__(weights)
        self._true = codes * len(codes) + np.arange(len(codes))  # positions in the flattened scores
        logs = np.log(np.bincount(codes, self.weights))
        self.start = logs - logs.mean()

    def at(self, scores: Floats) -> tuple[float, Floats]:
        slopes = scores - scores.max(axis=0)
        true_scores = slopes.take(self._true)
        totals = np.exp(slopes, out=slopes).sum(axis=0)
        slopes *= self.weights / totals
        slopes.put(self._true, slopes.take(self._true) - self.weights)
        return float((np.log(totals) - true_scores) @ self.weights), slopes

    def curvatures(self, scores: Floats) -> Floats:
        odds = np.exp(scores - scores.max(axis=0))
        odds /= odds.sum(axis=0)
        curvatures: Floats = odds * (1 - odds) * self.weights
        return curvatures


class Squared(Objective):
    link = "identity"

    def __init__(self, y: Floats, weights: Floats) -> None:
        super().__init__(weights)
        self._centre = float(y @ self.weights)
        farthest = np.abs(y - self._centre).max() or 1.0  # keeps the squares in range
        self._scale = farthest * np.sqrt(np.square((y - self._centre) / farthest) @ self.weights) or 1.0
        self.y, self.start = (y - self._centre) / self._scale, np.zeros(1)

    def at(self, scores: Floats) -> tuple[float, Floats]:
        misses = scores - self.y
        slopes = misses * self.weights
        return float(np.vdot(misses, slopes)) / 2, slopes

    def curvatures(self, scores: Floats) -> Floats:
        return self.weights[None]

    def in_target_units(self, coefficients: Floats, design: Design) -> Floats:
        return _with_intercept(coefficients * self._scale, self._centre)


class Poisson(Objective):
    link = "log"

    def __init__(self, y: Floats, weights: Floats) -> None:
        super().__init__(weights)
        self._mean = max(float(y @ self.weights), LEAST_MEAN)
        self._y = y / self._mean if y.any() else np.ones(len(y))
        self._least = self._y * (1 - np.log(np.where(y > 0, self._y, 1)))
        self.start = np.zeros(1)

    def at(self, scores: Floats) -> tuple[float, Floats]:
        means = np.exp(np.minimum(scores, LARGEST_SCORE))
        return float((means - self._y * scores - self._least)[0] @ self.weights), (means - self._y) * self.weights

    def curvatures(self, scores: Floats) -> Floats:
        return np.exp(scores) * self.weights

    def in_target_units(self, coefficients: Floats, design: Design) -> Floats:
        return _with_intercept(coefficients, np.log(self._mean))


class Quantile(Objective):
    """Quantile regression with the corner rounded off. That moves the intercept, which is put right at the end."""

    link = "identity"

    def __init__(self, y: Floats, weights: Floats, level: float) -> None:
        super().__init__(weights)
        self._level, self._centre = level, quantile(y, weights, level)
        distances = np.abs(y - quantile(y, weights, 0.5))
        # Of the rows off the median, since a target that is mostly 0 has a spread too.
        self._scale = quantile(distances, weights * (distances > 0), 0.5) if distances.any() else 1.0
        self._y, self.start = np.clip((y - self._centre) / self._scale, -FARTHEST, FARTHEST), np.zeros(1)

    def at(self, scores: Floats) -> tuple[float, Floats]:
        excess = scores - self._y
        corners, slopes = _softplus(excess / ROUNDING)
        losses = ROUNDING * corners - self._level * excess
        return float(losses[0] @ self.weights), (slopes - self._level) * self.weights

    def curvatures(self, scores: Floats) -> Floats:
        # Where no row is near the corner there is no curvature, and a step by it would have no end. So a little is
        # added of the parabola that touches the loss at each row.
        excess = scores - self._y
        curvatures: Floats = _bell(excess / ROUNDING) / ROUNDING + SHARE_OF_PARABOLA / (ROUNDING + np.abs(excess))
        return curvatures * self.weights

    def in_target_units(self, coefficients: Floats, design: Design) -> Floats:
        shift = quantile(self._y - design.scores(coefficients)[0], self.weights, self._level)
        return _with_intercept(coefficients * self._scale, self._centre + shift * self._scale)


def objective_for(sample: Sample, loss: Loss) -> Objective:
    """For classes there is a score only for those that the sample holds."""
    y, weights = sample.table.y[sample.rows], sample.weights[sample.rows]
    if not isinstance(loss, DistanceLoss):
        places = np.cumsum(np.bincount(y) > 0) - 1
        return (Logistic if places[-1] == 1 else Softmax)(places[y], weights)
    if loss.quantile is not None:
        return Quantile(y, weights, loss.quantile)
    return Poisson(y, weights) if loss.name == "poisson" else Squared(y, weights)


def _softplus(scores: Floats) -> tuple[Floats, Floats]:
    """log(1 + exp(score)), and its derivative."""
    capped = np.minimum(scores, LARGEST_SCORE)
    odds = np.exp(capped)
    return np.log1p(odds) + (scores - capped), odds / (1 + odds)


def _bell(scores: Floats) -> Floats:
    """The second derivative of the same."""
    odds = np.exp(-np.abs(scores))
    bell: Floats = odds / np.square(1 + odds)
    return bell


def _with_intercept(coefficients: Floats, added: float) -> Floats:
    return np.hstack([coefficients[:, :1] + added, coefficients[:, 1:]])
