"""Fits AdaBoost."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from learners.core.contract import Grid, ModelPath, SeparateModels
from learners.core.loss import CostLoss, Loss
from learners.core.sample import Sample
from learners.ensembles.model import FirstMembers, TreeSum
from learners.fitting.targets import class_counts, floor_of
from learners.tree.growing.grow import grow
from learners.tree.growing.state import Rules
from learners.tree.leaves import node_outputs
from learners.tree.model import TreeModel
from learners.tree.structure import leaves_of

if TYPE_CHECKING:
    from learners.ensembles.learner import AdaBoost

# The kernel takes whole-number weights, which keep its sums exact; these add up to about this much.
TOTAL_WEIGHT = 2**30
LEAST_ERROR = 1e-10


def fit_boosting(boosting: "AdaBoost", sample: Sample, loss: Loss, grid: Grid) -> ModelPath:
    schema = sample.table.schema
    if boosting.family_name == "members":
        return FirstMembers(grid, _boost(sample, loss, int(grid.k[-1]), boosting.depth_for(schema)))
    # The depth of one member changes the weights of the next, so each depth is boosted on its own.
    models = [_boost(sample, loss, boosting.members, int(depth)) for depth in grid.k]
    return SeparateModels(grid, models, schema.n_outputs)


def _boost(sample: Sample, loss: Loss, n_members: int, depth: int) -> TreeSum:
    """Each member adds its vote to one class. The softmax of the votes estimates the classes' probabilities."""
    table, rows = sample.table, sample.rows
    n_classes, truth, counts = table.schema.n_outputs, table.y[rows], sample.counts[rows]
    zero_one, one_hot, rules = CostLoss.zero_one(n_classes), np.eye(n_classes), Rules(max_depth=depth)
    weight_of_copy = np.full(len(rows), TOTAL_WEIGHT / sample.size)
    weights = np.zeros(table.n_rows, np.int32)
    members: list[TreeModel] = []
    while len(members) < n_members:
        weights[rows] = row_weights = counts * np.maximum(np.rint(weight_of_copy), 1)
        grown = grow(table, weights, rules)
        shares = node_outputs(grown, zero_one)
        decisions = zero_one.decide(shares)
        wrong = decisions[leaves_of(grown.branches, table.x, rows)] != truth
        error = row_weights.sum(where=wrong) / row_weights.sum()
        odds = (1 - error) / max(error, LEAST_ERROR) * (n_classes - 1)
        vote = math.log(max(odds, 1))
        member = TreeModel.of(grown, vote * one_hot[decisions])
        members.append(replace(member, rows=member.rows * sample.size / member.rows[0], gain=member.gain * vote))
        if error == 0 or odds <= 1:
            break
        weight_of_copy *= np.where(wrong, odds, 1) / (1 - error + error * odds)
    return TreeSum(tuple(members), "softmax", floor_of(class_counts(sample), loss))
