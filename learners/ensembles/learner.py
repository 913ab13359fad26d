"""The settings of bagging, random forests, extremely randomised trees and AdaBoost."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Le

from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.target import Amount, Classes, Target, Task
from learners.tree.growing.state import Rules
from learners.tree.learner import tree_seconds

MOST_MEMBERS = 100_000
MEMBER_COUNTS = tuple(round(step * 10**power) for power in range(5) for step in (1, 1.5, 2, 3, 5, 7))
BOOSTED_DEPTHS = (1, 2, 3, 4, 6, 8)
BOOSTING_WIDENS_BY = 5


@dataclass(frozen=True, kw_only=True)
class TreeEnsemble(Learner):
    is_quick: ClassVar[bool] = False

    members: Annotated[int, Ge(1), Le(MOST_MEMBERS)] = 200
    max_depth: Annotated[int, Ge(1), Le(10_000)] | None = None

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"members": Measure("members", most=MOST_MEMBERS), "member_size": Measure("member depth", most=10_000)}

    def counts_up_to(self, most: int) -> Grid:
        return self.grid_of([*(count for count in MEMBER_COUNTS if count < most), most])

    @property
    def most_members(self) -> int:
        return int(max(self.family.values)) if self.family_name == "members" and self.family.values else self.members


@dataclass(frozen=True, kw_only=True)
class Bagging(TreeEnsemble):
    """Each member is grown on a bootstrap sample, and their outputs are averaged."""

    random_cuts: ClassVar[bool] = False

    criterion: Literal["gini", "entropy"] = "gini"
    min_leaf: Annotated[int, Ge(1), Le(2**30)] = 1

    @property
    def is_random(self) -> bool:
        return True

    def n_columns_tried(self, n_columns: int, target: Target) -> int:
        return n_columns

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        # Importing Numba takes a third of a second, which checking a config should not pay.
        from learners.ensembles.bagging import BaggedTrees
        from learners.tree.training import Training

        training, target = Training.of(sample), sample.table.schema.target
        rules = Rules(
            entropy=self.criterion == "entropy" and isinstance(target, Classes),
            min_leaf=self.min_leaf,
            max_depth=self.max_depth or Rules().max_depth,
            columns_tried=self.n_columns_tried(len(training.columns.searched), target),
            random_cuts=self.random_cuts,
        )
        # A resample is given its grid, and its importances are never read. Random cuts miss no rows to be credited by.
        trees = BaggedTrees(training, rules, loss, rng, is_credited=grid is None and not self.random_cuts)
        if self.family_name == "members":
            return training.for_new_rows(trees.by_number(grid or self.counts_up_to(self.members)))
        return training.for_new_rows(trees.by_depth(self.members, grid, self.grid_of))

    def seconds(self, sample: Sample) -> float:
        return 0.6 * self.most_members * tree_seconds(sample, self.max_depth)


@dataclass(frozen=True, kw_only=True)
class Forest(Bagging):
    """Bagging in which each node tries only some columns, drawn at random."""

    columns_tried: Annotated[int, Ge(1)] | None = None

    def n_columns_tried(self, n_columns: int, target: Target) -> int:
        usual = n_columns // 3 if isinstance(target, Amount) else math.isqrt(n_columns)
        return min(n_columns, self.columns_tried or max(1, usual))


@dataclass(frozen=True, kw_only=True)
class ExtraTrees(Forest):
    """Each member is grown on all rows, and each column tried offers one cut, drawn at random (Geurts et al., 2006)."""

    random_cuts: ClassVar[bool] = True

    def n_columns_tried(self, n_columns: int, target: Target) -> int:
        if isinstance(target, Amount) and self.columns_tried is None:
            return n_columns
        return super().n_columns_tried(n_columns, target)


@dataclass(frozen=True, kw_only=True)
class AdaBoost(TreeEnsemble):
    """SAMME (Zhu et al., 2009), which is AdaBoost.M1 when there are two classes."""

    tasks: ClassVar[tuple[Task, ...]] = ("classification",)

    def depth_for(self, schema: Schema) -> int:
        """By default, room for two leaves a class: stumps cannot tell many classes apart."""
        return self.max_depth or math.ceil(math.log2(2 * schema.n_outputs))

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        from learners.ensembles.boosting import by_depth, by_number
        from learners.tree.training import Training

        training = Training.of(sample)
        if self.family_name == "members":
            path = by_number(
                training, loss, grid or self.counts_up_to(self.members), self.depth_for(sample.table.schema)
            )
        else:
            path = by_depth(training, loss, grid or self.grid_of(BOOSTED_DEPTHS), self.members)
        return training.for_new_rows(path)

    def seconds(self, sample: Sample) -> float:
        by_members = self.family_name == "members"
        depths = [self.depth_for(sample.table.schema)] if by_members else self.family.values or BOOSTED_DEPTHS
        return self.most_members * sum(tree_seconds(sample, min(depth, 30)) for depth in depths)

    def wider(self, grid: Grid, end: Literal["simplest", "most_complex"], sample: Sample) -> Grid | None:
        if end == "simplest":
            return None
        if self.family_name == "members":
            most = min(BOOSTING_WIDENS_BY * self.members, MOST_MEMBERS)
            return self.counts_up_to(most) if grid.k[-1] < most else None
        return self.grid_of([*BOOSTED_DEPTHS, 12, 16]) if len(grid) == len(BOOSTED_DEPTHS) else None
