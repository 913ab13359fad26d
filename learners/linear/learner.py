"""Logistic, least-squares, Poisson and quantile regression. k is the penalty, beside the mean loss of a row."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from learners.core.arrays import Floats
from learners.core.contract import End, Grid, Learner, Measure, ModelPath
from learners.core.loss import DistanceLoss, Loss
from learners.core.quiet import quiet_libraries
from learners.core.sample import Sample
from learners.core.target import Classes
from learners.fitting.encoding import encoded_width
from learners.fitting.order_only import judges_order_only
from learners.fitting.ranges import extended
from learners.fitting.targets import class_counts, floor_of
from learners.linear.design import Design
from learners.linear.flat import not_flat
from learners.linear.model import LinearModel, Penalties
from learners.linear.objectives import Objective, objective_for
from learners.linear.ridge import effective_terms, ridge_path
from learners.linear.terms import TrainingTerms

# Terms and target are of about the size of 1, so one range suits any table. At its top the model is nearly constant.
DEFAULT_RANGE = {"ridge": (1e-6, 100), "lasso": (1e-4, 1)}
STEPS = {"ridge": (1, 3), "lasso": (1, 2, 5)}  # in each power of ten. A lasso's curve has the sharper bends
# A rare word is in a few rows however many there are, so with text the range ends at this penalty over the rows.
LEAST_FOR_WORDS = 0.03
WIDENING = 100
# Over the rows, too. Below it the classes are separable or the penalty is idle, and a lower one only sharpens odds.
LEAST_FOR_CLASSES = 3e-4
LEAST_PENALTY = 1e-10  # it also stands in for 0, at which dependent terms and separable classes have no one solution
MOST_PENALTY = {"ridge": 1e4, "lasso": 1}
STEEPEST_LOGISTIC_CURVATURE = 0.25


@dataclass(frozen=True, kw_only=True)
class Linear(Learner):
    is_quick: ClassVar[bool] = False
    reads_words: ClassVar[bool] = True
    fits_quantiles: ClassVar[bool] = True

    penalty: Literal["ridge", "lasso"] = "ridge"

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"penalty": Measure("penalty", simpler="higher", whole=False, least=0)}

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        skips_flat = grid is None and not self.range_key and judges_order_only(loss)
        grid, objective = grid or self.grid_of(self._default_penalties(sample)), objective_for(sample, loss)
        with quiet_libraries():
            training = TrainingTerms.of(sample)
            path = self._solve(training.design, objective, np.maximum(grid.k, LEAST_PENALTY))
            if skips_flat:
                kept = not_flat(path, training.design, objective)
                grid, path = grid.only(kept), path[kept]
            coefficients = np.stack([objective.in_target_units(member, training.design) for member in path], axis=1)
            training.restore(coefficients)
        counts = None if isinstance(loss, DistanceLoss) else class_counts(sample)
        floor = None if counts is None else floor_of(counts, loss)
        return Penalties(grid, LinearModel(training.terms, coefficients, objective.link, counts, floor))

    def _solve(self, design: Design, objective: Objective, penalties: Floats) -> Floats:
        if self.penalty == "ridge":
            return ridge_path(design, objective, penalties)
        # Importing Numba takes a third of a second, which only a lasso should pay.
        from learners.linear.lasso import lasso_path

        return lasso_path(design, objective, penalties)

    def wider(self, grid: Grid, end: End, sample: Sample) -> Grid | None:
        if end == "simplest":
            if grid.k[0] < DEFAULT_RANGE[self.penalty][1]:  # those above were flat
                return None
            return extended(self, grid, self._penalties(grid.k[0], MOST_PENALTY[self.penalty]))
        least = LEAST_FOR_CLASSES / sample.size if isinstance(sample.table.schema.target, Classes) else 0
        return extended(self, grid, self._penalties(max(grid.k[-1] / WIDENING, least, LEAST_PENALTY), grid.k[-1]))

    def _default_penalties(self, sample: Sample) -> list[float]:
        least, most = DEFAULT_RANGE[self.penalty]
        return self._penalties(LEAST_FOR_WORDS / sample.size if sample.table.schema.texts else least, most)

    def _penalties(self, least: float, most: float) -> list[float]:
        powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)) + 1)
        penalties = (float(f"{step}e{power}") for power in powers for step in STEPS[self.penalty])
        return [penalty for penalty in penalties if least * (1 - 1e-9) <= penalty <= most]

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        """The degrees of freedom: the coefficients that a lasso keeps, or their effective number under ridge."""
        assert isinstance(path, Penalties)
        coefficients = path.models.coefficients
        if self.penalty == "lasso":
            return np.asarray(len(coefficients) + np.count_nonzero(coefficients[..., 1:], axis=(0, 2)), np.float64)
        curvature = STEEPEST_LOGISTIC_CURVATURE if isinstance(sample.table.schema.target, Classes) else 1
        with quiet_libraries():
            terms = effective_terms(TrainingTerms.of(sample).design, path.grid.k / curvature)
        return max(sample.table.schema.n_outputs - 1, 1) * (1 + terms)

    def seconds(self, sample: Sample) -> float:
        table, n_rows = sample.table, len(sample.rows)
        width, n_words = encoded_width(table.schema), len(table.words.word) if table.words else 0
        passes = 20 * table.schema.n_outputs if isinstance(table.schema.target, Classes) else 1
        dense = n_rows * (1e-8 * width + 5e-11 * width * min(width, n_rows) + passes * (2e-8 + 1e-9 * width))
        return 1e-3 + 1e-4 * passes + dense + 4e-7 * n_words * table.schema.n_outputs
