"""C4.5's pruning: by an upper confidence bound on each leaf's training errors, with subtree raising (Quinlan, 1993)."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import kernel, step
from learners.core.loss import CostLoss, Loss
from learners.tree.growing.grow import GrownTree
from learners.tree.leaves import class_shares
from learners.tree.model import TreeModel
from learners.tree.structure import LEAF, Branches, next_node
from learners.tree.weakest_link import collapse_alphas

# C4.5 takes the simpler tree unless it is worse by more than this many errors.
SLACK = 0.1


class Bound(NamedTuple):
    costs: Floats  # scaled so that an error costs 1 on average
    confidence: float
    deviations: float


def prune_pessimistically(grown: GrownTree, loss: Loss, confidence: float) -> TreeModel:
    """The bound is on a count of errors, so log loss prunes as zero-one does."""
    n_classes = grown.table.schema.n_outputs
    costs = loss.weighted_costs if isinstance(loss, CostLoss) else 1 - np.eye(n_classes)
    costs = costs / (np.abs(costs).sum() / (n_classes * (n_classes - 1)) or 1)
    risk = (grown.facts.totals[:, 1:] @ costs).min(axis=1)
    is_split = collapse_alphas(grown.branches, grown.facts.parent, risk) > 0
    tree = Branches._make(array.copy() for array in grown.branches)
    totals, parent, gain = grown.facts.totals.copy(), grown.facts.parent.copy(), grown.facts.gain.copy()
    bound = Bound(costs, confidence, NormalDist().inv_cdf(1 - confidence))
    table = grown.table
    _prune(tree, is_split, totals, parent, gain, table.x, table.y, grown.weights, grown.members.copy(), bound)
    return TreeModel(*tree, class_shares(totals, parent, loss), totals[:, 0], gain).pruned_to(is_split)


@kernel
def _prune(
    tree: Branches,
    is_split: Flags,
    totals: Floats,
    parent: Ints,
    gain: Floats,
    x: Floats,
    y: Ints,
    weights: Ints,
    members: Ints,
    bound: Bound,
) -> None:
    """Children first. A node stays, becomes a leaf, or gives way to its largest branch and is then pruned again."""
    n_nodes = len(parent)
    start, end = np.zeros(n_nodes, np.intp), np.zeros(n_nodes, np.intp)
    estimate, tally = np.zeros(n_nodes), np.zeros(totals.shape)
    reached, spare = np.zeros(len(members), np.intp), members.copy()
    children_done = np.zeros(n_nodes, np.bool_)
    end[0] = len(members)
    pending = [0]
    while pending:
        node = pending[-1]
        rows = members[start[node] : end[node]]
        first, last = tree.first_child[node], tree.first_child[node] + tree.n_children[node]
        if is_split[node] and not children_done[node]:
            _hand_down(tree, node, x, rows, start, end, reached, spare)
            children_done[node] = True
            for child in range(first, last):
                parent[child], children_done[child] = node, False
                pending.append(child)
            continue
        for slot in range(totals.shape[1]):
            totals[node, slot] = 0.0
        for row in rows:
            totals[node, 0] += weights[row]
            totals[node, y[row] + 1] += weights[row]
        estimate[node] = as_leaf = _pessimistic_risk(totals[node], bound)
        if is_split[node]:
            as_tree, largest = 0.0, first
            for child in range(first, last):
                as_tree += estimate[child]
                largest = child if totals[child, 0] > totals[largest, 0] else largest
            as_branch = _risk_through(tree, is_split, largest, x, y, weights, rows, tally, reached, bound)
            if as_leaf <= min(as_tree, as_branch) + SLACK:
                is_split[node] = False
            elif as_branch <= as_tree + SLACK:
                _raise(tree, largest, node)
                gain[node], children_done[node] = gain[largest], False
                is_split[node], is_split[largest] = is_split[largest], False
                continue
            else:
                estimate[node] = as_tree
        pending.pop()
    _drop_unreachable(tree, is_split, children_done)


@step
def _hand_down(
    tree: Branches, node: int, x: Floats, rows: Ints, start: Ints, end: Ints, reached: Ints, spare: Ints
) -> None:
    children = range(tree.first_child[node], tree.first_child[node] + tree.n_children[node])
    for child in children:
        end[child] = 0
    for index in range(len(rows)):
        reached[index], spare[index] = next_node(tree, np.uintp(node), x, np.uintp(rows[index])), rows[index]
        end[reached[index]] += 1
    position = start[node]
    for child in children:
        size = end[child]
        start[child] = end[child] = position
        position += size
    for index in range(len(rows)):
        rows[end[reached[index]] - start[node]] = spare[index]
        end[reached[index]] += 1


@step
def _risk_through(
    tree: Branches,
    is_split: Flags,
    branch: int,
    x: Floats,
    y: Ints,
    weights: Ints,
    rows: Ints,
    tally: Floats,
    reached: Ints,
    bound: Bound,
) -> float:
    """The estimate for a branch, were it given all of `rows`."""
    n_reached = 0
    for row in rows:
        node = np.uintp(branch)
        while is_split[node]:
            node = next_node(tree, node, x, np.uintp(row))
        if tally[node, 0] == 0:
            reached[n_reached] = node
            n_reached += 1
        tally[node, 0] += weights[row]
        tally[node, y[row] + 1] += weights[row]
    risk = 0.0
    for leaf in reached[:n_reached]:
        risk += _pessimistic_risk(tally[leaf], bound)
        for slot in range(tally.shape[1]):
            tally[leaf, slot] = 0.0
    return risk


@step
def _pessimistic_risk(totals: Floats, bound: Bound) -> float:
    """The leaf's cost on its rows, plus the errors that the bound adds, each at the mean cost of its kind."""
    n_classes = len(totals) - 1
    risk, predicted, cost_of_error = np.inf, 0, 0.0
    for candidate in range(n_classes):
        cost = cost_sum = 0.0
        for label in range(n_classes):
            cost += totals[label + 1] * bound.costs[label, candidate]
            cost_sum += bound.costs[label, candidate] - bound.costs[label, label]
        if cost < risk:
            risk, predicted, cost_of_error = cost, candidate, cost_sum / (n_classes - 1)
    return risk + cost_of_error * _added_errors(totals[0], totals[0] - totals[predicted + 1], bound)


@step
def _added_errors(rows: float, errors: float, bound: Bound) -> float:
    """The binomial upper limit, exact for no errors and else by the normal approximation, less the errors seen."""
    if errors == 0:
        return float(rows * (1 - bound.confidence ** (1 / rows)))
    if errors + 0.5 >= rows:
        return rows - errors
    rate, z = (errors + 0.5) / rows, bound.deviations
    upper = rate + z * z / (2 * rows) + z * np.sqrt(rate * (1 - rate) / rows + z * z / (4 * rows * rows))
    return float(rows * upper / (1 + z * z / rows) - errors)


@step
def _raise(tree: Branches, branch: int, node: int) -> None:
    tree.column[node], tree.threshold[node] = tree.column[branch], tree.threshold[branch]
    tree.first_child[node], tree.n_children[node] = tree.first_child[branch], tree.n_children[branch]
    tree.route_start[node], tree.route_end[node] = tree.route_start[branch], tree.route_end[branch]
    tree.fallback[node], tree.column[branch] = tree.fallback[branch], LEAF


@step
def _drop_unreachable(tree: Branches, is_split: Flags, reachable: Flags) -> None:
    for node in range(len(reachable)):
        reachable[node] = node == 0
    for node in range(len(reachable)):
        is_split[node] &= reachable[node]
        if is_split[node]:
            for child in range(tree.first_child[node], tree.first_child[node] + tree.n_children[node]):
                reachable[child] = True
