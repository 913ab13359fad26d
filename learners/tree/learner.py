"""The tree learners: CART, ID3 and C4.5 are three settings of one kernel."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Gt, Le, Lt

from learners.core.arrays import Floats
from learners.core.contract import End, Grid, Learner, Measure, ModelPath
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.target import Amount, Task
from learners.tree.growing.state import BY_C45_RULE, BY_GAIN, BY_GAIN_RATIO, Rules

Criterion = Literal["gini", "entropy", "gain_ratio", "c45"]
LeafSize = Annotated[int, Ge(1)] | Literal["auto"]

# The rank of a level is itself an estimate, and a training row's differs from the one that it gets later. Smaller
# leaves are cut out by that noise, and under squared error one of them can outweigh all the rest of the tree.
LEAF_SIZE_BESIDE_RANKS = 5

FAMILIES = {
    "pruned": Measure("leaves"),
    "leaves": Measure("leaves"),
    "searched": Measure("leaves"),
    "depth": Measure("depth", least=0),
    "reduced_error": Measure("leaves"),
    "min_leaf": Measure("rows per leaf", simpler="higher"),
    "confidence": Measure("confidence", whole=False, least=1e-12, most=0.5),
}


@dataclass(frozen=True, kw_only=True)
class Tree(Learner):
    """Regression always splits by squared error, whatever the criterion."""

    fits_quantiles: ClassVar[bool] = True

    criterion: Criterion = "entropy"
    nominal_splits: Literal["subsets", "levels"] = "subsets"
    min_leaf: LeafSize = "auto"
    pruning_fraction: Annotated[float, Gt(0), Lt(1)] = 0.333
    # Each searched size is a tree of its own, so the nodes of all of them grow as the square of this.
    search_leaves: Annotated[int, Ge(2), Le(256)] = 32
    search_width: Annotated[int, Ge(1)] | Literal["all"] = 8

    def __post_init__(self) -> None:
        if self.family_name == "confidence":  # it bounds a count of errors
            object.__setattr__(self, "tasks", ("classification",))

    @property
    def families(self) -> Mapping[str, Measure]:
        return FAMILIES

    @property
    def is_random(self) -> bool:
        return self.family_name == "reduced_error"

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        # Importing Numba takes a third of a second, which checking a config should not pay.
        from learners.tree.families import TreeFit
        from learners.tree.training import Training

        training = Training.of(sample)
        rules = self._rules(sample, training.n_rows, has_ranks=bool(training.orders))
        return TreeFit(self, rules, training, loss, grid, rng).path()

    def _rules(self, sample: Sample, n_rows: int, has_ranks: bool) -> Rules:
        is_regression = isinstance(sample.table.schema.target, Amount)
        criterion = "gini" if is_regression else self.criterion
        usual_leaf = LEAF_SIZE_BESIDE_RANKS if is_regression and has_ranks else 1
        return Rules(
            entropy=criterion != "gini",
            choice={"gain_ratio": BY_GAIN_RATIO, "c45": BY_C45_RULE}.get(criterion, BY_GAIN),
            branch_per_level=self.nominal_splits == "levels",
            min_leaf=min(usual_leaf if self.min_leaf == "auto" else self.min_leaf, n_rows),
        )

    def goes_beyond(self, k: float, end: End, sample: Sample, loss: Loss) -> bool:
        if end == "simplest":
            return super().goes_beyond(k, end, sample, loss)
        # The rows limit a tree, and its default range runs to that limit.
        unbounded = replace(self, family=replace(self.family, values=None))
        grid = unbounded.fit(sample, loss, None, np.random.default_rng(0)).grid
        is_short = k < grid.k[-1] if self.measure.simpler == "lower" else grid.k[-1] < k
        return is_short or unbounded.wider(grid, end, sample) is not None

    def seconds(self, sample: Sample) -> float:
        return tree_seconds(sample) * {"searched": 8, "min_leaf": 8, "confidence": 6}.get(self.family_name, 1)

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        """The free parameters: each split adds a column, a threshold and a leaf's value."""
        from learners.tree.families import count_leaves

        return 3 * count_leaves(path) - 2


@dataclass(frozen=True, kw_only=True)
class ID3(Tree):
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)

    criterion: Criterion = "entropy"
    nominal_splits: Literal["subsets", "levels"] = "levels"


@dataclass(frozen=True, kw_only=True)
class C45(ID3):
    criterion: Criterion = "c45"
    min_leaf: LeafSize = 2

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"confidence": FAMILIES["confidence"], **FAMILIES}


def tree_seconds(sample: Sample, depth: float | None = None) -> float:
    """Each level of a tree visits each cell about once."""
    n_rows = len(sample.rows)
    return 3e-4 + 4e-9 * n_rows * len(sample.table.schema.columns) * (depth or math.log2(n_rows + 1))
