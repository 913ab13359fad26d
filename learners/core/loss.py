"""Losses: each turns a model's outputs into decisions, and decisions into a loss for each row.

Outputs have shape (..., n_outputs): a probability for each class or label, or one value.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Literal, TypeGuard

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints

# Expected costs this close are tied, whatever the order in which they were summed.
TIE = 1e-13
LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True, eq=False)
class CostLoss:
    """`costs[true, predicted]`. Where the rows of some classes weigh more, decisions lean towards those classes.

    Neither a row's own loss nor a training sample's weights include `class_weights`.
    """

    name: str
    costs: Floats
    class_weights: Floats | None = None

    @classmethod
    def zero_one(cls, n_classes: int) -> "CostLoss":
        return cls("zero_one", 1 - np.eye(n_classes))

    @property
    def weighted_costs(self) -> Floats:
        """What decisions go by."""
        return self.costs if self.class_weights is None else self.class_weights[:, None] * self.costs

    def decide(self, outputs: Floats) -> Ints:
        """The class of least expected cost; of those tied, the lowest code."""
        if self.name == "zero_one":
            return _most_probable(outputs)
        costs = self.weighted_costs
        expected = np.einsum("...t,tp->...p", outputs, costs / max(np.abs(costs).max(), TIE))
        return _most_probable(-expected)

    def per_row(self, outputs: Floats, y: NDArray[Any]) -> Floats:
        """`y` broadcasts against `outputs` less its last axis."""
        losses: Floats = self.costs[y, self.decide(outputs)]
        return losses

    def by_class(self, outputs: Floats) -> Floats:
        """The loss of each output, were the truth each class in turn."""
        return self.costs.T.take(self.decide(outputs), axis=0)


class ProbabilityLoss(ABC):
    """Judges the probabilities themselves, so learners keep them away from 0 and 1."""

    name: str

    @abstractmethod
    def of_truth(self, probability: Floats, squares: Floats) -> Floats:
        """From the probability of the true class, and the sum of the squares of all the classes'."""

    def decide(self, outputs: Floats) -> Ints:
        return _most_probable(outputs)

    def per_row(self, outputs: Floats, y: NDArray[Any]) -> Floats:
        truth = np.broadcast_to(y, outputs.shape[:-1])[..., None]
        return self.of_truth(np.take_along_axis(outputs, truth, axis=-1)[..., 0], _sum_of_squares(outputs))

    def by_class(self, outputs: Floats) -> Floats:
        return self.of_truth(outputs, _sum_of_squares(outputs)[..., None])


@dataclass(frozen=True)
class LogLoss(ProbabilityLoss):
    """Minus the natural logarithm of the probability given to the true class."""

    name: str = "log"

    def of_truth(self, probability: Floats, squares: Floats) -> Floats:
        return -np.log(np.clip(probability, LEAST_PROBABILITY, 1))


@dataclass(frozen=True)
class BrierLoss(ProbabilityLoss):
    """The squared distance from the probabilities to the truth. Of two classes, only one is counted, as is usual."""

    n_classes: int
    name: str = "brier"

    @property
    def worst(self) -> float:
        return 1.0 if self.n_classes == 2 else 2.0

    def of_truth(self, probability: Floats, squares: Floats) -> Floats:
        return np.maximum(squares - 2 * probability + 1, 0) * (self.worst / 2)


Distance = Literal["squared", "absolute", "quantile", "poisson", "squared_log"]


@dataclass(frozen=True)
class DistanceLoss:
    """How far an amount is missed. Learners never meet `squared_log`: they are given the logarithms instead."""

    name: Distance
    level: float = 0.5  # of the quantile
    floor: float = -math.inf  # no prediction is lower, where the loss takes a logarithm

    @property
    def quantile(self) -> float | None:
        """The level of the quantile that is the best constant; None where the mean is."""
        return self.level if self.name in ("absolute", "quantile") else None

    def decide(self, outputs: Floats) -> Floats:
        return outputs[..., 0] if self.floor == -math.inf else np.maximum(outputs[..., 0], self.floor)

    def per_row(self, outputs: Floats, y: NDArray[Any]) -> Floats:
        predicted = self.decide(outputs)
        short: Floats = np.log1p(y) - np.log1p(predicted) if self.name == "squared_log" else y - predicted
        match self.name:
            case "squared" | "squared_log":
                return short * short
            case "absolute":
                return np.abs(short)
            case "quantile":
                return np.maximum(self.level * short, (self.level - 1) * short)
            case "poisson":
                deviance: Floats = 2 * (y * np.log(np.where(y > 0, y / predicted, 1)) - short)
                return np.maximum(deviance, 0)


@dataclass(frozen=True, eq=False)
class LabelsLoss:
    """For several labels. `each` is what every label is fitted by, as two classes: no, then yes."""

    name: str
    each: CostLoss | ProbabilityLoss
    thresholds: Floats | float = 0.5  # a label is given where its probability is above its own

    @classmethod
    def named(cls, name: str, thresholds: Floats | float = 0.5) -> "LabelsLoss":
        return cls(name, loss_for_classes(name, 2), thresholds)

    def decide(self, outputs: Floats) -> Flags:
        return outputs > self.thresholds + TIE

    def per_row(self, outputs: Floats, y: NDArray[Any]) -> Floats:
        """The mean over the labels or, under `subset`, whether any is wrong."""
        if isinstance(self.each, ProbabilityLoss):
            losses = self.each.of_truth(np.where(y, outputs, 1 - outputs), outputs**2 + (1 - outputs) ** 2)
        else:
            losses = (self.decide(outputs) != y).astype(np.float64)
        combined: Floats = losses.max(axis=-1) if self.name == "subset" else losses.mean(axis=-1)
        return combined


@dataclass(frozen=True, eq=False)
class Thresholds(LogLoss):
    """A delivered model's decisions under F1: the class whose probability is the most times its threshold.

    A class whose threshold is NaN is not sought. The likeliest of those is the answer where no other class passes.
    """

    name: str = "f1"
    thresholds: Floats = field(kw_only=True)  # (..., n_outputs)

    def decide(self, outputs: Floats) -> Ints:
        return _most_probable(self.merits(outputs))

    def merits(self, outputs: Floats) -> Floats:
        is_sought, ratios = ~np.isnan(self.thresholds), outputs / np.maximum(self.thresholds, LEAST_PROBABILITY)
        return np.where(is_sought, np.where(ratios > 1, ratios, ratios - 1), outputs)


Loss = CostLoss | ProbabilityLoss | DistanceLoss | LabelsLoss


def is_balanced(loss: Loss) -> TypeGuard[CostLoss]:
    """Whether it gives the classes equal weight, however many rows each has."""
    return isinstance(loss, CostLoss) and loss.class_weights is not None


def loss_for_classes(name: str, n_classes: int) -> CostLoss | ProbabilityLoss:
    """What models are fitted by under the option of this name."""
    if name == "brier":
        return BrierLoss(n_classes)
    return CostLoss.zero_one(n_classes) if name in ("zero_one", "hamming", "subset") else LogLoss()


def _sum_of_squares(outputs: Floats) -> Floats:
    squares: Floats = np.einsum("...c,...c->...", outputs, outputs)
    return squares


def _most_probable(outputs: Floats) -> Ints:
    """NumPy is slow along a short last axis, so each class is laid out in one run."""
    n_classes = outputs.shape[-1]
    by_class = np.ascontiguousarray(outputs.reshape(-1, n_classes).T)
    is_top = by_class >= by_class.max(axis=0) - TIE
    from_last = (is_top * np.arange(n_classes - 1, -1, -1, dtype=np.int16)[:, None]).max(axis=0)
    codes: Ints = np.subtract(n_classes - 1, from_last, dtype=np.intp).reshape(outputs.shape[:-1])
    return codes
