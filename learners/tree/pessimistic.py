"""C4.5's pruning: by an upper confidence bound on each leaf's training errors, with subtree raising (Quinlan, 1993)."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import as_int, kernel, step
from learners.core.loss import CostLoss, Loss
from learners.tree.class_counts import count_classes
from learners.tree.growing.grow import GrownTree
from learners.tree.leaves import class_shares, counts_by_class
from learners.tree.model import TreeModel
from learners.tree.outputs import node_chunks
from learners.tree.structure import LEAF, Branches, next_node, parents_of, subtree
from learners.tree.weakest_link import ROUNDING, collapse_alphas

# C4.5 takes the simpler tree unless it is worse by more than this many errors.
SLACK = 0.1


class Bound(NamedTuple):
    costs: Floats  # (true classes, predicted classes), scaled so that an error costs 1 on average
    cost_of_error: Floats  # (classes,): the mean cost of predicting that class wrongly
    confidence: float
    deviations: float


class Leaves(NamedTuple):
    """Room to count the classes in one leaf after another."""

    classes: Ints  # (rows,)
    weights: Floats  # (rows,)
    tally: Floats  # (classes,): all zero between uses
    present: Ints  # (classes + 1,): the classes that `tally` holds, in the order met
    expected: Floats  # (classes,): the cost of predicting each


def prune_pessimistically(grown: GrownTree, loss: Loss, confidences: list[float]) -> list[TreeModel]:
    """A tree for each confidence. The bound is on a count of errors, so log loss prunes as zero-one does."""
    table, n_classes = grown.table, grown.table.schema.n_outputs
    costs = loss.weighted_costs if isinstance(loss, CostLoss) else 1 - np.eye(n_classes)
    costs = costs / (np.abs(costs).sum() / (n_classes * (n_classes - 1)) or 1)
    cost_of_error = (costs - np.diag(costs)[:, None]).sum(axis=0) / (n_classes - 1)
    counts = counts_by_class(grown)
    risk = np.concatenate([(counts[nodes] @ costs).min(axis=1) for nodes in node_chunks(counts)])
    pays = collapse_alphas(grown.branches, grown.facts.parent, risk) > 0
    tally, present = np.zeros(n_classes), np.zeros(n_classes + 1, np.intp)
    leaves = Leaves(table.y, grown.weights.astype(np.float64), tally, present, np.empty(n_classes))
    bounds = (Bound(costs, cost_of_error, each, NormalDist().inv_cdf(1 - each)) for each in confidences)
    return [_pruned(grown, pays.copy(), leaves, bound, loss) for bound in bounds]


def _pruned(grown: GrownTree, is_split: Flags, leaves: Leaves, bound: Bound, loss: Loss) -> TreeModel:
    tree = Branches._make(array.copy() for array in grown.branches)
    gain, members = grown.facts.gain.copy(), grown.members.copy()
    start, end = _prune(tree, is_split, gain, grown.table.x, members, leaves, bound)
    branches, kept = subtree(tree, is_split)
    n_classes = len(leaves.tally)
    counts, weight = count_classes(members, start[kept], end[kept], leaves.classes, leaves.weights, n_classes)
    outputs = class_shares(counts, parents_of(branches).astype(np.int32), n_classes, loss)
    return TreeModel(*branches, outputs, weight, gain[kept] * is_split[kept])


@kernel
def _prune(
    tree: Branches, is_split: Flags, gain: Floats, x: Floats, members: Ints, leaves: Leaves, bound: Bound
) -> tuple[Ints, Ints]:
    """Children first. A node stays, becomes a leaf, or gives way to its largest branch and is then pruned again.

    Changes `tree`, `is_split` and `gain` (nodes,), and the order of `members`. Returns each node's stretch of those.
    """
    n_nodes = len(gain)
    start, end, last_row = np.zeros(n_nodes, np.intp), np.zeros(n_nodes, np.intp), np.zeros(n_nodes, np.intp)
    estimate, weight = np.zeros(n_nodes), np.zeros(n_nodes)
    reached, earlier_row, spare = np.zeros(len(members), np.intp), np.zeros(len(members), np.intp), members.copy()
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
                children_done[child] = False
                pending.append(child)
            continue
        n_present = as_int(0)
        for row in rows:
            n_present = _count(row, leaves, n_present)
        as_leaf, weight[node] = _pessimistic_risk(leaves, n_present, bound)
        estimate[node] = as_leaf
        if is_split[node]:
            as_tree, largest = 0.0, first
            for child in range(first, last):
                as_tree += estimate[child]
                largest = child if weight[child] > weight[largest] else largest
            as_branch = _risk_through(tree, is_split, largest, x, rows, reached, last_row, earlier_row, leaves, bound)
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
    return start, end


@step
def _hand_down(
    tree: Branches, node: int, x: Floats, rows: Ints, start: Ints, end: Ints, reached: Ints, spare: Ints
) -> None:
    """Group `rows` by child, and set the children's `start` and `end`. The last two arrays are room to work in."""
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
    rows: Ints,
    reached: Ints,
    last_row: Ints,
    earlier_row: Ints,
    leaves: Leaves,
    bound: Bound,
) -> float:
    """The estimate for a branch, were it given all of `rows`.

    Each leaf's rows are linked from `last_row` (nodes,) through `earlier_row` (members,). A link is an index into
    `rows` plus 1, and 0 ends the list. `reached` (members,) lists the leaves.
    """
    n_reached = 0
    for index in range(len(rows)):
        node = np.uintp(branch)
        while is_split[node]:
            node = next_node(tree, node, x, np.uintp(rows[index]))
        if last_row[node] == 0:
            reached[n_reached] = node
            n_reached += 1
        earlier_row[index], last_row[node] = last_row[node], index + 1
    risk = 0.0
    for leaf in reached[:n_reached]:
        link, last_row[leaf], n_present = last_row[leaf], 0, as_int(0)
        while link:
            n_present, link = _count(rows[link - 1], leaves, n_present), earlier_row[link - 1]
        risk += _pessimistic_risk(leaves, n_present, bound)[0]
    return risk


@step
def _count(row: np.uint32, leaves: Leaves, n_present: int) -> int:
    """Add a row to the tally, and return the number of classes then present."""
    label = np.uintp(leaves.classes[row])
    leaves.present[np.uintp(n_present)] = label
    n_present += as_int(leaves.tally[label] == 0)
    leaves.tally[label] += leaves.weights[row]
    return n_present


@step
def _pessimistic_risk(leaves: Leaves, n_present: int, bound: Bound) -> tuple[float, float]:
    """(risk, weight) of the rows tallied, which it clears. The risk adds the bound's errors, each at its mean cost."""
    expected, weight, predicted = leaves.expected, 0.0, 0
    for candidate in range(len(expected)):
        expected[candidate] = 0.0
    for label in leaves.present[:n_present]:
        weight += leaves.tally[label]
        for candidate in range(len(expected)):
            expected[candidate] += leaves.tally[label] * bound.costs[label, candidate]
    for candidate in range(len(expected)):
        predicted = candidate if expected[candidate] < expected[predicted] - ROUNDING * weight else predicted
    added = _added_errors(weight, weight - leaves.tally[predicted], bound)
    for label in leaves.present[:n_present]:
        leaves.tally[label] = 0
    return expected[predicted] + bound.cost_of_error[predicted] * added, weight


@step
def _added_errors(rows: float, errors: float, bound: Bound) -> float:
    """The binomial upper limit, exact for no errors and else by the normal approximation, less the errors seen."""
    if errors >= 1:
        return _added_by_normal_limit(rows, errors, bound)
    # The approximation fails below one error, so fractions of one are interpolated.
    for_none = float(rows * (1 - bound.confidence ** (1 / rows)))
    return for_none + errors * (_added_by_normal_limit(rows, 1.0, bound) - for_none) if errors else for_none


@step
def _added_by_normal_limit(rows: float, errors: float, bound: Bound) -> float:
    if errors + 0.5 >= rows:
        return max(rows - errors, 0.0)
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
