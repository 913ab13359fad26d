"""How each family of trees is fitted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import Family, Grid, ModelPath, SeparateModels
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.tree import nesting
from learners.tree.growing.grow import GrownTree
from learners.tree.growing.state import Rules
from learners.tree.growing.weights import weights_of
from learners.tree.leaves import node_outputs, risk_on, training_risk
from learners.tree.levels.model import RankedPath
from learners.tree.model import TreeModel
from learners.tree.outputs import NodeOutputs
from learners.tree.path import NestedTrees
from learners.tree.pessimistic import prune_pessimistically
from learners.tree.searched.family import searched_path
from learners.tree.searched.search import Search
from learners.tree.training import Training

CONFIDENCES = (1e-9, 1e-6, 1e-4, 0.001, 0.01, 0.05, 0.1, 0.25, 0.5)
LEAF_SIZES_TRIED = 14


class TreeSettings(Protocol):
    """What the families ask of their learner."""

    @property
    def family(self) -> Family: ...
    @property
    def family_name(self) -> str: ...
    @property
    def pruning_fraction(self) -> float: ...
    @property
    def search_leaves(self) -> int: ...
    @property
    def search_width(self) -> int | Literal["all"]: ...

    def grid_of(self, default: Sequence[float] | Floats | Ints) -> Grid: ...


@dataclass(frozen=True, eq=False)
class TreeFit:
    """What one fit is given."""

    learner: TreeSettings
    rules: Rules
    training: Training
    loss: Loss
    grid: Grid | None
    rng: np.random.Generator

    @property
    def sample(self) -> Sample:
        return self.training.sample

    def grow(self, rules: Rules | None = None) -> GrownTree:
        return self.training.grow(weights_of(self.sample), rules or self.rules)

    def path(self) -> ModelPath:
        return self.training.for_new_rows(FITTERS[self.learner.family_name](self))


def _pruned(fit: TreeFit) -> ModelPath:
    grown = fit.grow()
    outputs = node_outputs(grown, fit.loss)
    nested = nesting.by_alpha(grown, training_risk(grown, outputs, fit.loss), grown.facts.weight[0])
    return _weakest_links(fit, nested, outputs)


def _reduced_error(fit: TreeFit) -> ModelPath:
    """Weakest links by the loss on held-out rows. The largest member is the classic reduced-error tree."""
    sample = fit.sample
    growing, pruning = sample.holdout(fit.learner.pruning_fraction, fit.rng) if sample.n_units > 1 else (sample, sample)
    grown = fit.training.grow(weights_of(growing), fit.rules)
    outputs = node_outputs(grown, fit.loss)
    nested = nesting.by_alpha(grown, risk_on(pruning, grown, outputs, fit.loss), pruning.weights.sum())
    return _weakest_links(fit, nested, outputs)


def _weakest_links(fit: TreeFit, nested: nesting.Nesting, outputs: NodeOutputs) -> ModelPath:
    grid = fit.grid or nesting.nearest_sizes(nesting.alpha_grid(nested), fit.learner.family.values)
    return NestedTrees.cut(nested, outputs, grid)


def _leaves(fit: TreeFit) -> ModelPath:
    grown = fit.grow()
    nested = nesting.best_first(grown)
    grid = fit.grid or nesting.nearest_sizes(nesting.leaves_grid(nested), fit.learner.family.values)
    return NestedTrees.cut(nested, node_outputs(grown, fit.loss), grid)


def _searched(fit: TreeFit) -> ModelPath:
    search = Search(fit.training, fit.rules, fit.loss, fit.learner.search_leaves)
    search.run(fit.learner.search_width)
    return searched_path(search, fit.grid, fit.learner.family.values)


def _depth(fit: TreeFit) -> ModelPath:
    deepest = fit.grid.k[-1] if fit.grid else max(fit.learner.family.values or [fit.rules.max_depth])
    grown = fit.grow(fit.rules._replace(max_depth=int(min(deepest, fit.rules.max_depth))))
    grid = fit.grid or fit.learner.grid_of(np.arange(grown.facts.depth.max() + 1))
    return NestedTrees.cut(nesting.by_depth(grown), node_outputs(grown, fit.loss), grid)


def _min_leaf(fit: TreeFit) -> ModelPath:
    """A larger minimum changes which split is best, so each value grows its own tree."""
    n_rows = fit.training.n_rows
    grid = fit.grid or fit.learner.grid_of(np.geomspace(1, n_rows // 2 + 1, LEAF_SIZES_TRIED).round())
    grown = (fit.grow(fit.rules._replace(min_leaf=int(min(size, n_rows)))) for size in grid.k)
    models = [TreeModel.of(tree, node_outputs(tree, fit.loss)) for tree in grown]
    return SeparateModels(grid, models, fit.sample.table.schema.n_outputs)


def _confidence(fit: TreeFit) -> ModelPath:
    grid = fit.grid or fit.learner.grid_of(CONFIDENCES)
    models = prune_pessimistically(fit.grow(), fit.loss, grid.k.tolist())
    return SeparateModels(grid, models, fit.sample.table.schema.n_outputs)


FITTERS: dict[str, Callable[[TreeFit], ModelPath]] = {
    "pruned": _pruned,
    "reduced_error": _reduced_error,
    "leaves": _leaves,
    "searched": _searched,
    "depth": _depth,
    "min_leaf": _min_leaf,
    "confidence": _confidence,
}


def count_leaves(path: ModelPath) -> Floats:
    if isinstance(path, RankedPath):
        return count_leaves(path.inner)
    if isinstance(path, NestedTrees):
        return path.n_leaves
    models = (path.at(position) for position in range(len(path.grid)))
    return np.array([model.n_leaves for model in models if isinstance(model, TreeModel)], np.float64)
