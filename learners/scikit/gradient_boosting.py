"""Gradient boosting: one fit of scikit-learn's histogram booster, read after each number of rounds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Gt, Le

from learners.core.arrays import Floats
from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.loss import DistanceLoss, Loss
from learners.core.predictor import Predictor
from learners.core.quiet import quiet_libraries
from learners.core.sample import Sample
from learners.fitting.ranges import extended, whole_numbers
from learners.scikit.adapter import LibrarySample
from learners.scikit.internals import first_rounds
from learners.scikit.model import LibraryModel
from learners.store.parts import LibraryObject

MOST_ROUNDS = 100_000
WIDENS_BY = 3
WIDEST = 2000
# A round grows a tree for each class. Past this many classes the default range shrinks, to keep the model small.
FULL_RANGE_CLASSES = 50


@dataclass(frozen=True, eq=False)
class Rounds(ModelPath):
    grid: Grid
    longest: LibraryModel

    def predict(self, x: Floats) -> Floats:
        model, booster = self.longest, self.longest.fitted.estimator
        outputs = np.empty((len(x), len(self.grid), len(model.floor)))
        stages = booster.staged_predict if model.seen is None else booster.staged_predict_proba
        positions = {int(k): position for position, k in enumerate(self.grid.k)}
        with quiet_libraries():
            for rounds, answers in enumerate(stages(model.inputs.apply(x)), 1):
                if rounds in positions:
                    outputs[:, positions[rounds]] = model.outputs_from(answers.reshape(len(x), -1))
        return outputs

    def at(self, position: int) -> Predictor:
        booster = first_rounds(self.longest.fitted.estimator, int(self.grid.k[position]))
        return replace(self.longest, fitted=LibraryObject(booster))


@dataclass(frozen=True, kw_only=True)
class GradientBoosting(Learner):
    is_quick: ClassVar[bool] = False
    fits_quantiles: ClassVar[bool] = True

    rounds: Annotated[int, Ge(1), Le(MOST_ROUNDS)] = 200
    learning_rate: Annotated[float, Gt(0), Le(1)] = 0.1
    leaves: Annotated[int, Ge(2)] = 12
    min_leaf: Annotated[int, Ge(1)] = 20

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"rounds": Measure("rounds", most=MOST_ROUNDS)}

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        grid = grid or self.grid_of(whole_numbers(_affordable(self.rounds, sample)))
        training = LibrarySample(sample, loss, "codes")
        if training.is_trivial:
            return training.constant_path(grid)
        return Rounds(grid, training.fit(self._booster(training, int(grid.k[-1]))))

    def seconds(self, sample: Sample) -> float:
        schema, rounds = sample.table.schema, max(self.family.values or [_affordable(self.rounds, sample)])
        n_trees = rounds * (schema.n_outputs if schema.n_outputs > 2 else 1)
        return n_trees * (8e-4 + 4e-8 * sample.size + len(schema.columns) * (3e-5 + 1.5e-9 * sample.size))

    def wider(self, grid: Grid, end: Literal["simplest", "most_complex"], sample: Sample) -> Grid | None:
        rounds = whole_numbers(min(WIDENS_BY * int(grid.k[-1]), _affordable(WIDEST, sample)))
        return extended(self, grid, rounds) if end == "most_complex" else None

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        """The leaves of all rounds, each counted for as much as the learning rate lets it move."""
        return 1 + path.grid.k * self.learning_rate * self.leaves

    def _min_leaf(self, sample: Sample) -> int:
        """The library's fixed size would forbid every split of a small table."""
        return max(1, min(self.min_leaf, sample.size // 20))

    def _booster(self, training: LibrarySample, rounds: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        encoding = training.inputs.encoding
        settings = {
            "max_iter": rounds,
            "learning_rate": self.learning_rate,
            "max_leaf_nodes": self.leaves,
            "min_samples_leaf": self._min_leaf(training.sample),
            "l2_regularization": 1.0,
            "categorical_features": list(range(encoding.n_numbers, encoding.n_columns)) or None,
            "early_stopping": False,
            "random_state": 0,
        }
        if isinstance(loss := training.loss, DistanceLoss):
            name = loss.name if loss.name in ("quantile", "poisson") else f"{loss.name}_error"
            return HistGradientBoostingRegressor(loss=name, quantile=loss.quantile, **settings)
        return HistGradientBoostingClassifier(**settings)


def _affordable(rounds: int, sample: Sample) -> int:
    return min(rounds, math.ceil(rounds * FULL_RANGE_CLASSES / sample.table.schema.n_outputs))
