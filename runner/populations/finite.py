"""Populations with finitely many possible rows, whose true errors can be computed."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.contract import ModelPath
from learners.core.loss import Loss
from learners.core.schema import Schema
from learners.core.target import Amount
from runner.data.dataset import Scorer, Truth
from runner.data.fields import PopulationSummary
from runner.populations.mixture import Mixture
from runner.populations.population import Population
from runner.populations.rules import Joint
from runner.populations.truth import FRESH_ROWS, SampledTruth

MOST_DESCRIPTIONS_SHOWN = 8


@dataclass(frozen=True, kw_only=True)
class FinitePopulation(Population):
    @property
    @abstractmethod
    def mixture(self) -> Mixture:
        """The distribution. The target's values stand for `classes`, in order."""

    def draw(self, n_rows: int, rng: np.random.Generator) -> tuple[Floats, NDArray[Any]]:
        return self._rows_of(rng.choice(len(self.mixture.shares), n_rows, p=self.mixture.shares), rng)

    def draw_fresh(self, n_rows: int, rng: np.random.Generator) -> tuple[Floats, NDArray[Any]]:
        """Each case gets exactly its share of the rows."""
        return self._rows_of(np.searchsorted(self.mixture.shares.cumsum(), (np.arange(n_rows) + 0.5) / n_rows), rng)

    def truth(self, schema: Schema) -> Truth:
        return _FiniteTruth(self, schema)

    def joint(self) -> Joint:
        return self._joint

    def targets(self, outcomes: Ints) -> NDArray[Any]:
        return self.mixture.target.values[outcomes] if self.classes is None else outcomes

    def _rows_of(self, cases: Ints, rng: np.random.Generator) -> tuple[Floats, NDArray[Any]]:
        x, outcomes = self.mixture.draw(cases, rng)
        return x, self.targets(outcomes)

    @cached_property
    def _joint(self) -> Joint:
        """Exact if the descriptions can be listed once the noise columns are left out, else over fresh rows."""
        mixture = self.mixture
        values = mixture.target.values if self.classes is None else None
        informative = [index for index, column in enumerate(mixture.columns) if column.informs]
        cells = mixture.keeping(informative).cells
        if cells is None:
            return Joint(mixture.posterior(self.fresh(FRESH_ROWS)[0]) / FRESH_ROWS, values)
        descriptions, description = np.unique(cells.x, axis=0, return_inverse=True)
        probabilities = np.zeros((len(descriptions), len(mixture.target.values)))
        probabilities[description, cells.outcomes] = cells.probabilities
        if len(descriptions) > MOST_DESCRIPTIONS_SHOWN or not informative:
            return Joint(probabilities, values)
        return Joint(probabilities, values, tuple(self._in_words(row, informative) for row in descriptions))

    def _in_words(self, cells: Floats, indices: list[int]) -> str:
        columns = self.columns(len(self.mixture.columns))
        return ", ".join(
            f"{column.name} = {column.levels[int(cell)] if column.levels else format(cell, 'g')}"
            for cell, column in zip(cells, (columns[index] for index in indices), strict=True)
        )


@dataclass(frozen=True, eq=False)
class _FiniteTruth(SampledTruth):
    """Sums over every possible row if they are few, over the leaves of a tree if not, and samples as a last resort."""

    population: FinitePopulation

    def errors(self, path: ModelPath, loss: Loss, scorer: Scorer | None = None) -> Floats:
        mixture = self.population.mixture
        if (cells := mixture.cells) is not None:
            y = self.population.targets(cells.outcomes)
            return self._on_rows(path, loss, scorer, cells.x, y, cells.probabilities)
        if not self._is_exact(path, scorer):
            return super().errors(path, loss, scorer)
        from runner.populations.tree_errors import tree_errors  # imports Numba

        outcomes = (
            np.arange(len(mixture.target.values)) if isinstance(self.schema.target, Amount) else self._class_order
        )
        return tree_errors(path, mixture, outcomes, self._charged(loss))

    def summary(self, loss: Loss, path: ModelPath, scorer: Scorer | None = None) -> PopulationSummary:
        assert self._joint is not None
        exact, own = self._is_exact(path, scorer), self._own(loss)
        return PopulationSummary(
            bayes_error=self.bayes_error(loss, scorer),
            exact=exact,
            fresh_rows=None if exact else self._fresh_rows(path, scorer),
            rules=self._rule_scores(scorer) if scorer else self._joint.rule_errors(own),
            decisions=None if scorer else self._decisions(self._joint, own),
        )

    @cached_property
    def _priors(self) -> Floats:
        mixture = self.population.mixture
        priors: Floats = mixture.shares @ mixture.target.chances[:, self._class_order]
        return priors

    def _is_exact(self, path: ModelPath, scorer: Scorer | None) -> bool:
        if self.population.mixture.cells is not None:
            return True
        from runner.populations.tree_errors import holds_trees

        return holds_trees(path) and not scorer

    def _decisions(self, joint: Joint, loss: Loss) -> dict[str, dict[str, str]] | None:
        if joint.descriptions is None or isinstance(self.schema.target, Amount):
            return None
        codes = {
            "majority": loss.decide(joint.majority(loss)),
            "maximum_likelihood": joint.maximum_likelihood().argmax(axis=1),
            "bayes": loss.decide(joint.bayes(loss)),
        }
        labels = [str(label) for label in self.schema.target.labels]
        return {
            rule: {words: labels[code] for words, code in zip(joint.descriptions, decided, strict=True)}
            for rule, decided in codes.items()
        }
