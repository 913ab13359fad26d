"""Fits AdaBoost."""

import math

import numpy as np

from learners.core.contract import Grid, ModelPath, SeparateModels
from learners.core.loss import CostLoss, Loss
from learners.ensembles.model import FirstMembers, TreeSum
from learners.fitting.targets import class_counts, floor_of
from learners.tree.growing.state import Rules
from learners.tree.leaves import class_shares
from learners.tree.model import TreeModel
from learners.tree.outputs import SparseOutputs, decisions_of
from learners.tree.training import Training

LEAST_ERROR = 1e-10


def by_number(training: Training, loss: Loss, grid: Grid, depth: int) -> ModelPath:
    return FirstMembers(grid, _boost(training, loss, int(grid.k[-1]), depth))


def by_depth(training: Training, loss: Loss, grid: Grid, n_members: int) -> ModelPath:
    """The depth of one member changes the weights of the next, so each depth is boosted on its own."""
    models = [_boost(training, loss, n_members, int(depth)) for depth in grid.k]
    return SeparateModels(grid, models, training.sample.table.schema.n_outputs)


def _boost(training: Training, loss: Loss, n_members: int, depth: int) -> TreeSum:
    """Each member adds its vote to one class. The softmax of the votes estimates the classes' probabilities."""
    sample = training.sample
    table, n_classes = sample.table, sample.table.schema.n_outputs
    zero_one, rules = CostLoss.zero_one(n_classes), Rules(max_depth=depth)
    weights = sample.weights.copy()
    members: list[TreeModel] = []
    while len(members) < n_members:
        grown = training.grow(weights, rules)
        decisions = decisions_of(class_shares(grown.counts, grown.facts.parent, n_classes, zero_one), zero_one)
        wrong = decisions[grown.leaf_of_row()] != table.y
        error = float((weights * wrong).sum()) / grown.facts.weight[0]
        odds = (1 - error) / max(error, LEAST_ERROR) * (n_classes - 1)
        vote = math.log(max(odds, 1))
        one_entry_each = np.arange(len(decisions) + 1, dtype=np.int32)
        votes = SparseOutputs(one_entry_each, decisions, np.full(len(decisions), vote), n_classes)
        grown.facts.gain[:] *= vote
        members.append(TreeModel.of(grown, votes))
        if error == 0 or odds <= 1 + LEAST_ERROR:
            break
        if_right = 1 / (1 - error + error * odds)
        weights *= np.where(wrong, odds * if_right, if_right)
    return TreeSum(tuple(members), "softmax", floor_of(class_counts(sample), loss))
