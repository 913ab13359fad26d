"""True errors, measured on fresh rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.contract import ModelPath
from learners.core.loss import CostLoss, DistanceLoss, Loss
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.table import Table
from learners.core.target import Amount, Label
from learners.core.words import Inputs
from runner.data.dataset import Scorer
from runner.data.fields import PopulationSummary
from runner.populations.rules import Joint

# Standard errors of at most 0.16 and 0.36 points. A tree scores a row in one walk; other models cost far more a row.
FRESH_ROWS = 100_000
FRESH_ROWS_IF_SLOW = 20_000
# The Bayes rule may know that a count is always 0, and a rate of exactly 0 has no logarithm.
LEAST_RATE = 1e-100


class KnownRows(Protocol):
    """What the truth needs of a population."""

    @property
    def classes(self) -> tuple[Label, ...] | None: ...

    def fresh(self, n_rows: int) -> tuple[Floats, NDArray[Any]]: ...

    def joint(self) -> Joint | None: ...


@dataclass(frozen=True, eq=False)
class SampledTruth:
    """The truth about models of one table, whose `schema` has the population's classes in an order of its own."""

    population: KnownRows
    schema: Schema
    _bayes_errors: dict[Loss, float] = field(default_factory=dict, init=False, repr=False)
    _scored_rules: dict[Scorer, dict[str, float]] = field(default_factory=dict, init=False, repr=False)

    def errors(self, path: ModelPath, loss: Loss, scorer: Scorer | None = None) -> Floats:
        x, y = self.population.fresh(self._fresh_rows(path, scorer))
        measured = self._on_rows(path, loss, scorer, x, y, np.full(len(y), 1 / len(y)))
        # A measure below the Bayes error can only be the luck of the fresh rows.
        errors: Floats = np.maximum(measured, self.bayes_error(loss, scorer) or -np.inf)
        return errors

    def summary(self, loss: Loss, path: ModelPath, scorer: Scorer | None = None) -> PopulationSummary:
        return PopulationSummary(
            bayes_error=self.bayes_error(loss, scorer),
            exact=False,
            fresh_rows=self._fresh_rows(path, scorer),
            rules=None,
            decisions=None,
        )

    def bayes_error(self, loss: Loss, scorer: Scorer | None = None) -> float | None:
        if self._joint is None:
            return None
        if scorer:
            return self._rule_scores(scorer).get("bayes")
        if loss not in self._bayes_errors:
            own = self._own(loss)
            self._bayes_errors[loss] = self._joint.error(self._joint.bayes(own), own)
        return self._bayes_errors[loss]

    def _rule_scores(self, scorer: Scorer) -> dict[str, float]:
        assert self._joint is not None
        if scorer not in self._scored_rules:
            self._scored_rules[scorer] = self._joint.rule_scores(scorer)
        return self._scored_rules[scorer]

    @cached_property
    def _joint(self) -> Joint | None:
        joint = self.population.joint()
        return joint if joint is None or isinstance(self.schema.target, Amount) else joint.in_order(self._class_order)

    @cached_property
    def _class_order(self) -> Ints:
        """For each of the table's codes, the index of that class in the population."""
        index_of = {label: index for index, label in enumerate(self.population.classes or ())}
        return np.array([index_of[label] for label in self.schema.target.labels])

    @cached_property
    def _priors(self) -> Floats:
        counts = np.bincount(self.population.fresh(FRESH_ROWS)[1], minlength=self.schema.n_outputs)
        return counts[self._class_order] / FRESH_ROWS

    def _own(self, loss: Loss) -> Loss:
        """The loss as the population defines it: balanced error weighs classes by their true frequencies."""
        if isinstance(loss, DistanceLoss) and loss.name == "poisson":
            return replace(loss, floor=LEAST_RATE)
        if loss.name != "balanced":
            return loss
        priors = self._priors
        weights = np.divide(1, priors * np.count_nonzero(priors), out=np.zeros(len(priors)), where=priors > 0)
        return CostLoss(loss.name, weights[:, None] * (1 - np.eye(len(priors))))

    def _charged(self, loss: Loss) -> Loss:
        """The model decides by the weights of its training rows, and pays by the population's."""
        own = self._own(loss)
        if not (isinstance(loss, CostLoss) and isinstance(own, CostLoss)):
            return loss
        if loss.class_weights is None:
            return own
        weights = own.costs.max(axis=1)
        return replace(own, class_weights=np.divide(loss.class_weights, weights, 0 * weights, where=weights > 0))

    def _on_rows(
        self, path: ModelPath, loss: Loss, scorer: Scorer | None, x: Floats, y: NDArray[Any], chances: Floats
    ) -> Floats:
        """(k,). `y` is as the population draws it."""
        is_amount = isinstance(self.schema.target, Amount)
        y = y.astype(np.float64) if is_amount else np.argsort(self._class_order).astype(np.int32)[y]
        if scorer:
            return scorer.errors(path.predict_inputs(Inputs(x)), y, chances)
        # Rows of equal chance form a block, and the blocks are weighed.
        distinct, blocks = np.unique(chances, return_inverse=True)
        rows = Sample.whole(Table(self.schema, x, y))
        return distinct @ path.sum_losses(rows, self._charged(loss), blocks, len(distinct))

    def _fresh_rows(self, path: ModelPath, scorer: Scorer | None) -> int:
        from runner.populations.tree_errors import is_one_tree  # imports Numba

        return FRESH_ROWS if is_one_tree(path) and not scorer else FRESH_ROWS_IF_SLOW
