"""The exact error of trees on a mixture whose rows are too many to list.

A node is a box: some values of each column. Within a case the columns are independent, so its chance is a product.
"""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import ModelPath, SeparateModels
from learners.core.loss import DistanceLoss, LabelsLoss, Loss
from learners.core.predictor import Predictor
from learners.tree.model import TreeModel
from learners.tree.path import NestedTrees
from learners.tree.structure import LEAF, descend
from learners.uncertainty.calibration import Blend, Calibrated
from runner.populations.mixture import Mixture


def holds_trees(path: ModelPath) -> bool:
    if isinstance(path, SeparateModels):
        return all(_tree_and_blend(model) for model in path.models)
    return isinstance(path, NestedTrees)


def is_one_tree(path: ModelPath) -> bool:
    """With or without its prunings."""
    return isinstance(path, NestedTrees) or (len(path.grid) == 1 and holds_trees(path))


def tree_errors(path: ModelPath, mixture: Mixture, outcomes: Ints, loss: Loss) -> Floats:
    """`outcomes` lists the target's values in the order of the trees' class codes."""
    if isinstance(path, NestedTrees):
        tree = path.grown
        risk = _risk_as_leaves(tree, None, mixture, outcomes, loss)
        split = np.flatnonzero(tree.column != LEAF)
        below = np.append(0, risk.cumsum())
        change = below[(tree.first_child + tree.n_children)[split]] - below[tree.first_child[split]] - risk[split]
        errors: Floats = (
            risk[0] + np.bincount(path.split_from[split], change, len(path.grid))[: len(path.grid)].cumsum()
        )
        return errors
    trees = filter(None, (_tree_and_blend(path.at(position)) for position in range(len(path.grid))))
    return np.array(
        [_risk_as_leaves(tree, blend, mixture, outcomes, loss)[tree.column == LEAF].sum() for tree, blend in trees]
    )


def _tree_and_blend(model: Predictor | None) -> tuple[TreeModel, Blend | None] | None:
    inner, blend = (model.inner, model.blend) if isinstance(model, Calibrated) else (model, None)
    return (inner, blend) if isinstance(inner, TreeModel) else None


def _risk_as_leaves(tree: TreeModel, blend: Blend | None, mixture: Mixture, outcomes: Ints, loss: Loss) -> Floats:
    joint = _reach(tree, mixture) @ mixture.target.chances[:, outcomes]
    outputs = tree.outputs[np.arange(len(tree.column))]
    if blend:
        outputs = blend.apply(outputs)
    if isinstance(loss, DistanceLoss):
        losses = loss.per_row(outputs[:, None], mixture.target.values)
    else:
        assert not isinstance(loss, LabelsLoss)
        losses = loss.by_class(outputs)
    risk: Floats = (joint * losses).sum(axis=1)
    return risk


def _reach(tree: TreeModel, mixture: Mixture) -> Floats:
    """(nodes, cases): the probability that a row is of the case and passes through the node. A level at a time."""
    n_values = max(len(column.values) for column in mixture.columns)
    # Row v of the probes holds each column's value number v, so the tree's own walk tells where a value goes.
    probes = np.column_stack([np.resize(column.values, n_values) for column in mixture.columns])
    chances = np.zeros((len(mixture.columns), n_values, len(mixture.shares)))
    for index, column in enumerate(mixture.columns):
        chances[index, : len(column.values)] = column.chances.T
    reach = np.zeros((len(tree.column), len(mixture.shares)))
    reach[0] = mixture.shares
    nodes, boxes = np.zeros(1, np.intp), np.ones((1, len(mixture.columns), n_values), np.bool_)
    while (is_split := tree.column[nodes] != LEAF).any():
        nodes, boxes = nodes[is_split], boxes[is_split]
        on_this_level = np.zeros(len(tree.column), np.bool_)
        on_this_level[nodes] = True
        destinations = np.repeat(nodes, n_values)
        descend(tree.branches, on_this_level, probes, np.tile(np.arange(n_values), len(nodes)), destinations)
        children, first_probe = np.unique(destinations, return_index=True)
        parents = first_probe // n_values
        boxes, split_side = boxes[parents], (np.arange(len(children)), tree.column[nodes[parents]])
        before = np.einsum("nv,nvc->nc", boxes[split_side], chances[split_side[1]])
        boxes[split_side] &= destinations.reshape(-1, n_values)[parents] == children[:, None]
        after = np.einsum("nv,nvc->nc", boxes[split_side], chances[split_side[1]])
        reach[children] = reach[nodes[parents]] * np.divide(after, before, out=after, where=before > 0)
        nodes = children
    return reach
