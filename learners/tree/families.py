"""How each family of trees is fitted."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from learners.core.arrays import Floats
from learners.core.contract import Grid, ModelPath, SeparateModels
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.target import Amount
from learners.tree import nesting
from learners.tree.growing.grow import grow
from learners.tree.growing.state import BY_C45_RULE, BY_GAIN, BY_GAIN_RATIO, Rules
from learners.tree.leaves import node_outputs, risk_on, training_risk
from learners.tree.model import TreeModel
from learners.tree.path import NestedTrees
from learners.tree.pessimistic import prune_pessimistically

if TYPE_CHECKING:
    from learners.tree.learner import Tree

CONFIDENCES = (1e-9, 1e-6, 1e-4, 0.001, 0.01, 0.05, 0.1, 0.25, 0.5)
LEAF_SIZES_TRIED = 14


def _pruned(tree: "Tree", sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
    grown = grow(sample.table, sample.counts, _rules(tree, sample))
    outputs = node_outputs(grown, loss)
    nested = nesting.by_alpha(grown, training_risk(grown, outputs, loss), sample.size)
    return _weakest_links(tree, nested, outputs, grid)


def _reduced_error(tree: "Tree", sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
    """Weakest links by the loss on held-out rows. The largest member is the classic reduced-error tree."""
    growing, pruning = sample.holdout(tree.pruning_fraction, rng) if sample.n_units > 1 else (sample, sample)
    grown = grow(sample.table, growing.counts, _rules(tree, sample))
    outputs = node_outputs(grown, loss)
    nested = nesting.by_alpha(grown, risk_on(pruning, grown, outputs, loss), pruning.size)
    return _weakest_links(tree, nested, outputs, grid)


def _weakest_links(tree: "Tree", nested: nesting.Nesting, outputs: Floats, grid: Grid | None) -> ModelPath:
    grid = grid or nesting.nearest_sizes(nesting.alpha_grid(nested), tree.family.values)
    return NestedTrees.cut(nested, outputs, grid)


def _leaves(tree: "Tree", sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
    grown = grow(sample.table, sample.counts, _rules(tree, sample))
    nested = nesting.best_first(grown)
    grid = grid or nesting.nearest_sizes(nesting.leaves_grid(nested), tree.family.values)
    return NestedTrees.cut(nested, node_outputs(grown, loss), grid)


def _depth(tree: "Tree", sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
    rules = _rules(tree, sample)
    deepest = grid.k[-1] if grid else max(tree.family.values or [rules.max_depth])
    grown = grow(sample.table, sample.counts, rules._replace(max_depth=int(min(deepest, rules.max_depth))))
    grid = grid or tree.grid_of(np.arange(grown.facts.depth.max() + 1))
    return NestedTrees.cut(nesting.by_depth(grown), node_outputs(grown, loss), grid)


def _min_leaf(tree: "Tree", sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
    """A larger minimum changes which split is best, so each value grows its own tree."""
    grid = grid or tree.grid_of(np.geomspace(1, sample.size // 2 + 1, LEAF_SIZES_TRIED).round())
    models = []
    for size in grid.k:
        grown = grow(sample.table, sample.counts, _rules(tree, sample)._replace(min_leaf=int(min(size, sample.size))))
        models.append(TreeModel.of(grown, node_outputs(grown, loss)))
    return SeparateModels(grid, models, sample.table.schema.n_outputs)


def _confidence(tree: "Tree", sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
    grid = grid or tree.grid_of(CONFIDENCES)
    grown = grow(sample.table, sample.counts, _rules(tree, sample))
    models = [prune_pessimistically(grown, loss, float(confidence)) for confidence in grid.k]
    return SeparateModels(grid, models, sample.table.schema.n_outputs)


FITTERS: dict[str, Callable[["Tree", Sample, Loss, Grid | None, np.random.Generator], ModelPath]] = {
    "pruned": _pruned,
    "reduced_error": _reduced_error,
    "leaves": _leaves,
    "depth": _depth,
    "min_leaf": _min_leaf,
    "confidence": _confidence,
}


def count_leaves(path: ModelPath) -> Floats:
    if isinstance(path, NestedTrees):
        return path.n_leaves
    models = (path.at(position) for position in range(len(path.grid)))
    return np.array([model.n_leaves for model in models if isinstance(model, TreeModel)], np.float64)


def _rules(tree: "Tree", sample: Sample) -> Rules:
    criterion = "gini" if isinstance(sample.table.schema.target, Amount) else tree.criterion
    return Rules(
        entropy=criterion != "gini",
        choice={"gain_ratio": BY_GAIN_RATIO, "c45": BY_C45_RULE}.get(criterion, BY_GAIN),
        branch_per_level=tree.nominal_splits == "levels",
        min_leaf=min(tree.min_leaf, sample.size),
    )
