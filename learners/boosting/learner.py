"""Gradient boosting: one fit, read after each number of rounds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Gt, Le, Lt

from learners.boosting.library import grow
from learners.boosting.model import Boosted, Rounds
from learners.boosting.problem import Problem
from learners.core.arrays import Floats
from learners.core.contract import End, Grid, Learner, Measure, ModelPath, SeparateModels
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.fitting.ranges import extended, whole_numbers
from learners.majority import Constant

MOST_ROUNDS = 100_000
WIDENS_BY = 3
WIDEST = 2000
# A round grows a tree for each class. Past this many classes the default range shrinks, to keep the model small.
FULL_RANGE_CLASSES = 50
# `rounds=auto` watches this share of the rows, up to a number that is enough to tell. It visits at most so many cells.
WATCHED_SHARE, MOST_WATCHED, MOST_CELL_VISITS = 0.2, 2000, 2e10
FEWEST_AUTOMATIC_ROUNDS = 100
# A fit that lacks no more than this share of the rows is not worth repeating, unless they are the latest.
SPARE_SHARE = 0.1
ROWS_PER_BIN, FEWEST_BINS, MOST_BINS = 8, 31, 255


@dataclass(frozen=True, kw_only=True)
class GradientBoosting(Learner):
    is_quick: ClassVar[bool] = False
    fits_quantiles: ClassVar[bool] = True

    rounds: Annotated[int, Ge(1), Le(MOST_ROUNDS)] | Literal["auto"] = 200
    learning_rate: Annotated[float, Gt(0), Le(1)] = 0.1
    leaves: Annotated[int, Ge(2), Le(100_000)] = 12
    min_leaf: Annotated[int, Ge(1)] = 20
    column_share: Annotated[float, Gt(0), Le(1)] = 1.0
    random_thresholds: bool = False
    penalty: Annotated[float, Ge(0), Lt(math.inf)] = 1.0

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"rounds": Measure("rounds", most=MOST_ROUNDS)}

    @property
    def is_random(self) -> bool:
        return self.rounds == "auto" or self.column_share < 1 or self.random_thresholds

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        seed = int(rng.integers(2**31)) if self.is_random else 0
        if grid is None and self.rounds == "auto" and not self.family.values and sample.n_units > 1:
            rest, watched = sample.holdout(min(WATCHED_SHARE, MOST_WATCHED / sample.n_units), rng)
            trial = self._path(rest, loss, None, seed, watched)
            if watched.size <= SPARE_SHARE * sample.size and sample.table.time is None:
                return trial
            grid = trial.grid
        return self._path(sample, loss, grid, seed)

    def seconds(self, sample: Sample) -> float:
        schema, rounds = sample.table.schema, max(self.family.values or [self._most_rounds(sample)])
        if self.rounds == "auto" and not self.family.values:  # the fewer the rows, the sooner it stops
            rounds = min(rounds, 3 * math.sqrt(sample.size), 300)
        n_columns = min(len(schema.columns), max(300, sample.size))
        return (
            rounds * _trees_in_round(sample) * (1e-4 + 3e-8 * sample.size + n_columns * (1e-5 + 1.5e-9 * sample.size))
        )

    def wider(self, grid: Grid, end: End, sample: Sample) -> Grid | None:
        rounds = whole_numbers(min(WIDENS_BY * int(grid.k[-1]), _affordable(WIDEST, sample)))
        return extended(self, grid, rounds) if end == "most_complex" else None

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        """The leaves of all rounds, each counted for as much as the learning rate lets it move."""
        return 1 + path.grid.k * self.learning_rate * self.leaves

    def _path(
        self, sample: Sample, loss: Loss, grid: Grid | None, seed: int, watched: Sample | None = None
    ) -> ModelPath:
        unwatched_rounds = FEWEST_AUTOMATIC_ROUNDS if self.rounds == "auto" else self.rounds
        grid = grid or self.grid_of(whole_numbers(_affordable(unwatched_rounds, sample)))
        if (problem := Problem.of(sample, loss)) is None:
            constant = Constant.of(sample, loss)
            return SeparateModels(grid, [constant] * len(grid), len(constant.outputs))
        if watched and problem.link.seen is not None:
            watched = watched.where(np.isin(watched.table.y, problem.link.seen))
        watched_rows = problem.rows_of(watched) if watched and watched.size else None
        settings = self._settings(sample, seed) | problem.objective
        rounds = self._most_rounds(sample) if watched_rows else int(grid.k[-1])
        trees = grow(settings, problem.rows_of(sample), problem.nominal, rounds, watched_rows)
        grown = self.grid_of(whole_numbers(len(trees.roots) // problem.link.n_scores)) if watched_rows else grid
        return Rounds(grown, Boosted(problem.encoding, trees, problem.link))

    def _most_rounds(self, sample: Sample) -> int:
        if self.rounds != "auto":
            return _affordable(self.rounds, sample)
        n_trees = min(MOST_CELL_VISITS / (sample.size * (len(sample.table.schema.columns) + 10)), WIDEST)
        return _affordable(max(int(n_trees / _trees_in_round(sample)), FEWEST_AUTOMATIC_ROUNDS), sample)

    def _settings(self, sample: Sample, seed: int) -> dict[str, Any]:
        min_leaf = max(1, min(self.min_leaf, sample.size // 20))  # else a small table could not be split at all
        return {
            "learning_rate": self.learning_rate,
            "num_leaves": self.leaves,
            "min_data_in_leaf": min_leaf,
            "min_data_per_group": min_leaf,
            "lambda_l2": self.penalty,
            "feature_fraction": self.column_share,
            "extra_trees": self.random_thresholds,
            "max_bin": int(np.clip(sample.size // ROWS_PER_BIN, FEWEST_BINS, MOST_BINS)),
            "feature_pre_filter": False,
            "seed": seed,
        }


def _trees_in_round(sample: Sample) -> int:
    return sample.table.schema.n_outputs if sample.table.schema.n_outputs > 2 else 1


def _affordable(rounds: int, sample: Sample) -> int:
    return min(rounds, math.ceil(rounds * FULL_RANGE_CLASSES / sample.table.schema.n_outputs))
