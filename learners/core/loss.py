"""Losses: each turns a model's outputs into decisions, and decisions into a loss for each row.

Outputs have shape (..., n_outputs): a probability for each class, or one value.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints

# Expected costs this close are tied, whatever the order in which they were summed.
TIE = 1e-13
LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True, eq=False)
class CostLoss:
    """`costs[true, predicted]`. Where the rows of some classes weigh more, decisions lean towards those classes.

    A row's own loss never includes its weight: sums multiply by `Sample.weights`.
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


@dataclass(frozen=True)
class LogLoss:
    """Minus the natural logarithm of the probability given to the true class."""

    name: str = "log"

    def decide(self, outputs: Floats) -> Ints:
        return _most_probable(outputs)

    def per_row(self, outputs: Floats, y: NDArray[Any]) -> Floats:
        truth = np.broadcast_to(y, outputs.shape[:-1])[..., None]
        return self.by_class(np.take_along_axis(outputs, truth, axis=-1)[..., 0])

    def by_class(self, outputs: Floats) -> Floats:
        return -np.log(np.clip(outputs, LEAST_PROBABILITY, 1))


@dataclass(frozen=True)
class DistanceLoss:
    """Squared or absolute error. The best constant is the mean for the first and the median for the second."""

    name: Literal["squared", "absolute"]

    def decide(self, outputs: Floats) -> Floats:
        return outputs[..., 0]

    def per_row(self, outputs: Floats, y: NDArray[Any]) -> Floats:
        distance: Floats = np.abs(outputs[..., 0] - y)
        return distance * distance if self.name == "squared" else distance


Loss = CostLoss | LogLoss | DistanceLoss


def _most_probable(outputs: Floats) -> Ints:
    """NumPy is slow along a short last axis, so each class is laid out in one run."""
    n_classes = outputs.shape[-1]
    by_class = np.ascontiguousarray(outputs.reshape(-1, n_classes).T)
    is_top = by_class >= by_class.max(axis=0) - TIE
    from_last = (is_top * np.arange(n_classes - 1, -1, -1, dtype=np.int16)[:, None]).max(axis=0)
    codes: Ints = np.subtract(n_classes - 1, from_last, dtype=np.intp).reshape(outputs.shape[:-1])
    return codes
