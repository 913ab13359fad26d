"""The rules that need no sample, only the distribution: majority, maximum likelihood and Bayes."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.loss import CostLoss, DistanceLoss, LabelsLoss, Loss, ProbabilityLoss
from runner.data.dataset import Scorer

SAME_LIKELIHOOD = 1e-12


@dataclass(frozen=True, eq=False)
class Joint:
    """P(description, outcome), as (descriptions, outcomes). An outcome is a class, or one of the rising `values`."""

    probabilities: Floats
    values: Floats | None = None
    descriptions: tuple[str, ...] | None = None  # in words, where they are few

    @property
    def priors(self) -> Floats:
        priors: Floats = self.probabilities.sum(axis=0)
        return priors

    def in_order(self, outcomes: Ints) -> "Joint":
        return Joint(self.probabilities[:, outcomes], self.values, self.descriptions)

    def bayes(self, loss: Loss) -> Floats:
        """The output of least expected loss for each description."""
        return self._best(self.probabilities, loss)

    def majority(self, loss: Loss) -> Floats:
        """The best output that ignores the description."""
        return np.repeat(self._best(self.priors[None], loss), len(self.probabilities), axis=0)

    def maximum_likelihood(self) -> Floats:
        """What the Bayes rule would believe if the classes were equally frequent."""
        return _normalised(self.probabilities / np.maximum(self.priors, np.finfo(float).tiny))

    def error(self, outputs: Floats, loss: Loss) -> float:
        if isinstance(loss, DistanceLoss):
            assert self.values is not None
            return _total(self.probabilities * loss.per_row(outputs[:, None], self.values))
        assert not isinstance(loss, LabelsLoss)
        return _total(self.probabilities * loss.by_class(outputs))

    def rule_errors(self, loss: Loss) -> dict[str, float]:
        errors = {"majority": self.error(self.majority(loss), loss)}
        if isinstance(loss, ProbabilityLoss):
            errors["maximum_likelihood"] = self.error(self.maximum_likelihood(), loss)
        elif isinstance(loss, CostLoss):
            # The rule knows nothing of costs, and tosses a coin between classes of equal likelihood.
            likelihood = self.maximum_likelihood()
            chosen = _normalised(1.0 * (likelihood >= likelihood.max(axis=1, keepdims=True) - SAME_LIKELIHOOD))
            errors["maximum_likelihood"] = _total(self.probabilities @ loss.costs * chosen)
        return errors | {"bayes": self.error(self.bayes(loss), loss)}

    def rule_scores(self, scorer: Scorer) -> dict[str, float]:
        """As errors. The Bayes rule is left out where the scorer cannot tell it."""
        descriptions, y = np.nonzero(self.probabilities)
        weights, posterior = self.probabilities[descriptions, y], _normalised(self.probabilities)[descriptions]
        classes = np.flatnonzero(self.priors)
        (majority,) = scorer.errors(np.tile(self.priors, (len(classes), 1, 1)), classes, self.priors[classes])
        bayes = scorer.least(posterior, y, weights)
        return {"majority": float(majority)} | ({} if bayes is None else {"bayes": bayes})

    def _best(self, weights: Floats, loss: Loss) -> Floats:
        shares = _normalised(weights)
        if self.values is None or not isinstance(loss, DistanceLoss):
            return shares
        if loss.quantile is not None:
            quantiles: Floats = self.values[np.argmax(shares.cumsum(axis=1) >= loss.quantile, axis=1), None]
            return quantiles
        if loss.name == "squared_log":
            from_logs: Floats = np.expm1(shares @ np.log1p(self.values[:, None]))
            return from_logs
        return shares @ self.values[:, None]


def _total(terms: Floats) -> float:
    """Without the dust of summation, so that 0.35 is stored as 0.35."""
    return float(f"{terms.sum():.12g}")


def _normalised(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares
