"""What each node would predict as a leaf, and what that would cost."""

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import kernel, lean_kernel
from learners.core.loss import CostLoss, DistanceLoss, Loss, ProbabilityLoss, is_balanced
from learners.core.sample import Sample
from learners.fitting.targets import NUDGE, SAME_LEVEL, imaginary_row
from learners.tree.class_counts import ClassCounts
from learners.tree.growing.grow import GrownTree
from learners.tree.growing.weights import Weights
from learners.tree.outputs import NodeOutputs, SparseOutputs, decisions_of, in_chunks
from learners.tree.structure import leaves_of

# Sums of fractional weights that are this close differ only by rounding.
SAME_WEIGHT = 1e-10


def node_outputs(
    grown: GrownTree, loss: Loss, wanted: Flags | None = None, whole: GrownTree | None = None
) -> NodeOutputs:
    """(nodes, n_outputs). Nodes that are not `wanted` may be left at 0, to save room.

    Where the tree is to be a branch of a larger one, `whole` holds all the rows, towards which its nodes are smoothed.
    """
    facts, whole = grown.facts, whole or grown
    if not isinstance(loss, DistanceLoss):
        return class_shares(grown.counts, facts.parent, grown.table.schema.n_outputs, loss, wanted, whole.counts)
    if loss.quantile is not None:
        values, weights = grown.table.y[grown.members], grown.weights[grown.members].astype(np.float64)
        return _quantiles(values, weights, facts.start, facts.end, loss.quantile)[:, None]
    if loss.name == "poisson":  # with one imaginary row of the mean, since a rate of 0 would make any count impossible
        mean = whole.facts.target_sum[0] / whole.facts.weight[0] + (whole.origin - grown.origin)
        rates = (facts.target_sum + mean) / (facts.weight + 1) + grown.origin
        return loss.decide(rates[:, None])[:, None]
    return (facts.target_sum / facts.weight + grown.origin)[:, None]


def class_shares(
    counts: ClassCounts,
    parent: Ints,
    n_classes: int,
    loss: Loss,
    wanted: Flags | None = None,
    whole: ClassCounts | None = None,
) -> SparseOutputs:
    """Classes that tie in a node are told apart by its parent, which has seen more rows."""
    wanted = np.ones(len(parent), np.bool_) if wanted is None else wanted
    most_entries = (counts.first[1:] - counts.first[:-1]).take(parent).sum()
    first, label, value = np.empty(len(parent) + 1, np.int32), np.empty(most_entries, np.int32), np.empty(most_entries)
    is_smoothed = isinstance(loss, ProbabilityLoss)
    _fill_shares(counts, parent, wanted, is_smoothed, first, label, value)
    label, value = label[: first[-1]].copy(), value[: first[-1]].copy()
    if not is_smoothed:
        return SparseOutputs(first, label, value, n_classes)
    whole = whole or counts
    at_root = np.bincount(whole.label[: whole.first[1]], whole.weight[: whole.first[1]], n_classes).astype(np.float64)
    return SparseOutputs(first, label, value, n_classes, imaginary_row(at_root, loss))


def counts_by_class(grown: GrownTree) -> SparseOutputs:
    first, label, count = grown.counts
    return SparseOutputs(first.astype(np.int32), label, count[: first[-1]], grown.table.schema.n_outputs)


def training_risk(grown: GrownTree, outputs: NodeOutputs, loss: Loss) -> Floats:
    """(nodes,): the summed loss of each node's own rows."""
    if isinstance(outputs, SparseOutputs):
        first, label, weight = grown.counts
        label, weight = label[: first[-1]], weight[: first[-1]]
        risk: Floats = np.add.reduceat(weight * _loss_of_entries(np.diff(first), label, outputs, loss), first[:-1])
        return risk
    if loss.name == "squared":
        return grown.facts.impurity
    return _risk_of_rows(np.sort(grown.members).astype(np.intp), grown.weights, grown, outputs, loss)


def training_errors(grown: GrownTree) -> Floats:
    """(nodes,): `training_risk` under zero-one loss, which needs no outputs."""
    first, _, weight = grown.counts
    errors: Floats = grown.facts.weight - np.maximum.reduceat(weight[: first[-1]], first[:-1])
    return errors


def _loss_of_entries(sizes: Ints, label: Ints, outputs: SparseOutputs, loss: Loss) -> Floats:
    """(entries,): the loss of a row of each class that a node holds. `sizes` (nodes,) counts those classes."""
    if isinstance(loss, CostLoss):
        losses: Floats = loss.weighted_costs[label, np.repeat(decisions_of(outputs, loss), sizes)]
        return losses
    assert isinstance(loss, ProbabilityLoss)
    return loss.of_truth(outputs.of_entries(), np.repeat(outputs.sums_of_squares(), sizes))


def risk_on(sample: Sample, grown: GrownTree, outputs: NodeOutputs, loss: Loss) -> Floats:
    """(nodes,): the summed loss of the rows of `sample` that pass through each node."""
    return _risk_of_rows(sample.rows, weighted_for(loss, sample).weights, grown, outputs, loss)


def weighted_for(loss: Loss, sample: Sample) -> Sample:
    """With the weights that the loss gives to the classes, which a row's own loss leaves out."""
    if not is_balanced(loss):
        return sample
    assert loss.class_weights is not None
    return sample.weighted_by_class(loss.class_weights)


def _risk_of_rows(all_rows: Ints, weights: Weights, grown: GrownTree, outputs: NodeOutputs, loss: Loss) -> Floats:
    risk, table = np.zeros(outputs.shape[0]), grown.table
    for chunk in in_chunks(len(all_rows), outputs.shape[1]):
        rows = all_rows[chunk.start : chunk.stop]
        nodes = leaves_of(grown.branches, table.x, rows)
        while len(rows):
            np.add.at(risk, nodes, loss.per_row(outputs[nodes], table.y[rows]) * weights[rows])
            rows, nodes = rows[nodes > 0], grown.facts.parent[nodes[nodes > 0]]
    return risk


@lean_kernel
def _fill_shares(
    counts: ClassCounts, parent: Ints, wanted: Flags, as_counts: bool, first: Ints, label: Ints, value: Floats
) -> None:
    """`parent` and `wanted` are (nodes,). The last three arrays are the fields of `SparseOutputs`, to be filled."""
    filled = first[0] = 0
    for node in range(len(parent)):
        if wanted[node]:
            own, own_end = counts.first[node], counts.first[node + 1]
            weight, top, n_top = 0.0, 0.0, 0
            for entry in range(own, own_end):
                weight += counts.weight[entry]
                top = max(top, counts.weight[entry])
            for entry in range(own, own_end):
                n_top += counts.weight[entry] >= top * (1 - SAME_WEIGHT)
            # A parent has every class that its child has. A node without a tie is nudged towards itself.
            guide = parent[node] if n_top > 1 and not as_counts else node
            guide_weight = 0.0
            for entry in range(counts.first[guide], counts.first[guide + 1]):
                guide_weight += counts.weight[entry]
            for entry in range(counts.first[guide], counts.first[guide + 1]):
                is_own = own < own_end and counts.label[own] == counts.label[entry]
                count = counts.weight[own] if is_own else 0.0
                own += is_own
                share = count / weight
                label[filled] = counts.label[entry]
                value[filled] = count if as_counts else share + NUDGE * (counts.weight[entry] / guide_weight - share)
                filled += 1
        first[node + 1] = filled


@kernel
def _quantiles(values: Floats, weights: Floats, start: Ints, end: Ints, level: float) -> Floats:
    """(nodes,): `targets.quantile` of each node's stretch of `values` and `weights`, which are (members,)."""
    quantiles = np.empty(len(start))
    for node in range(len(start)):
        order = start[node] + np.argsort(values[start[node] : end[node]])
        reached = np.cumsum(weights[order])
        below = np.searchsorted(reached, (level - SAME_LEVEL) * reached[-1])
        above = min(np.searchsorted(reached, (level + SAME_LEVEL) * reached[-1]), len(order) - 1)
        quantiles[node] = (values[order[below]] + values[order[above]]) / 2
    return quantiles
