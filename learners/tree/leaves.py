"""What each node would predict as a leaf, and what that would cost."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import kernel, lean_kernel
from learners.core.loss import CostLoss, DistanceLoss, LogLoss, Loss
from learners.core.sample import Sample
from learners.fitting.targets import NUDGE, imaginary_row
from learners.tree.growing.grow import GrownTree
from learners.tree.structure import leaves_of


def node_outputs(grown: GrownTree, loss: Loss) -> Floats:
    """(nodes, n_outputs)"""
    facts = grown.facts
    if not isinstance(loss, DistanceLoss):
        return class_shares(facts.totals, facts.parent, loss)
    if loss.name == "absolute":
        return _medians(grown.table.y[grown.members], grown.weights[grown.members], facts.start, facts.end)[:, None]
    return facts.totals[:, 1:] / facts.totals[:, :1] + grown.origin


def class_shares(totals: Floats, parent: Ints, loss: Loss) -> Floats:
    """Classes that tie in a node are told apart by its parent, which has seen more rows."""
    counts, weight = totals[:, 1:], totals[:, :1]
    if isinstance(loss, LogLoss):
        smoothed: Floats = (counts + imaginary_row(counts[0], loss)) / (weight + 1)
        return smoothed
    shares = np.empty(counts.shape)
    _fill_nudged_shares(totals, parent, shares)
    return shares


def training_risk(grown: GrownTree, outputs: Floats, loss: Loss) -> Floats:
    """The summed loss of each node's own rows."""
    if not isinstance(loss, DistanceLoss):
        weights = grown.facts.totals[:, 1:]
        if isinstance(loss, CostLoss) and loss.class_weights is not None:
            weights = weights * loss.class_weights
        risk: Floats = np.einsum("nc,nc->n", weights, loss.by_class(outputs))
        return risk
    if loss.name == "squared":
        return grown.facts.impurity
    return risk_on(Sample(grown.table, grown.weights), grown, outputs, loss)


def risk_on(sample: Sample, grown: GrownTree, outputs: Floats, loss: Loss) -> Floats:
    """The summed loss of the rows of `sample` that pass through each node."""
    risk = np.zeros(len(outputs))
    rows, nodes = sample.rows, leaves_of(grown.branches, sample.table.x, sample.rows)
    while len(rows):
        np.add.at(risk, nodes, loss.per_row(outputs[nodes], sample.table.y[rows]) * sample.weights[rows])
        rows, nodes = rows[nodes > 0], grown.facts.parent[nodes[nodes > 0]]
    return risk


@lean_kernel
def _fill_nudged_shares(totals: Floats, parent: Ints, shares: Floats) -> None:
    for node in range(len(totals)):
        top, n_top = 0.0, 0
        for label in range(shares.shape[1]):
            count = totals[node, label + 1]
            n_top = 1 if count > top else n_top + (count == top)
            top = max(top, count)
            shares[node, label] = count / totals[node, 0]
        if n_top > 1:
            for label in range(shares.shape[1]):
                shares[node, label] += NUDGE * (shares[parent[node], label] - shares[node, label])


@kernel
def _medians(values: Floats, weights: Ints, start: Ints, end: Ints) -> Floats:
    medians = np.empty(len(start))
    for node in range(len(start)):
        medians[node] = np.median(np.repeat(values[start[node] : end[node]], weights[start[node] : end[node]]))
    return medians
