"""From a finished search to the trees that reach its least losses."""

from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import kernel, step
from learners.core.loss import DistanceLoss
from learners.tree.class_counts import ClassCounts
from learners.tree.leaves import class_shares
from learners.tree.model import TreeModel
from learners.tree.outputs import NodeOutputs
from learners.tree.searched.recurrence import Least, add_child, is_better
from learners.tree.searched.search import Search
from learners.tree.structure import LEAF, Branches, joined_ranges

NONE = -1


class Splits(NamedTuple):
    """All that the search kept. Split i is the greedy one of node i, and the alternatives come after those."""

    rules: Branches  # here `first_child` is an index into `children`
    children: Ints  # numbers of nodes
    gain: Floats
    next_split: Ints  # another of the same node, or NONE


class Traced(NamedTuple):
    """(nodes of all the members,), one member after another."""

    node: Ints  # the searched node that has the same rows
    split: Ints  # or NONE
    first_child: Ints
    parent: Ints  # a root is its own


def members_of(search: Search, sizes: Ints) -> tuple[TreeModel, Ints]:
    """A tree of each size, all in the arrays of one model; and the root of each."""
    splits, trees = _splits(search), search.trees
    first = _joined_starts([tree.least.first for tree in trees])
    least = Least(first, np.concatenate([tree.least.losses for tree in trees]))
    traced = _trace(least, np.concatenate([tree.grown.facts.impurity for tree in trees]), splits, sizes)
    is_split, rules, split = traced.split != NONE, splits.rules, traced.split
    branches = Branches(
        column=np.where(is_split, rules.column[split], np.int32(LEAF)),
        threshold=np.where(is_split, rules.threshold[split], np.nan),
        first_child=traced.first_child,
        n_children=rules.n_children[split] * is_split,
        fallback=rules.fallback[split] * is_split,
        route_start=rules.route_start[split] * is_split,
        route_end=rules.route_end[split] * is_split,
        route_level=rules.route_level,
        route_child=rules.route_child,
    )
    weight = np.concatenate([tree.grown.facts.weight for tree in trees])[traced.node]
    model = TreeModel(*branches, _outputs(search, traced), weight, splits.gain[split] * is_split)
    return model, np.flatnonzero(traced.parent == np.arange(len(split)))


def _splits(search: Search) -> Splits:
    greedy, alternatives = [tree.grown for tree in search.trees], search.alternatives
    rules = _joined([*(grown.branches for grown in greedy), _alternative_rules(search)])
    n_nodes = len(rules.column) - len(alternatives)
    children = [child.number for each in alternatives for child in each.children]
    gains = [each.node.impurity - sum(child.impurity for child in each.children) for each in alternatives]
    next_split, last_split = np.full(len(rules.column), NONE), dict[int, int]()
    for split, each in enumerate(alternatives, n_nodes):
        next_split[last_split.get(each.node.number, each.node.number)] = split
        last_split[each.node.number] = split
    gain = np.concatenate([*(grown.facts.gain for grown in greedy), np.maximum(gains, 0)])
    return Splits(rules, np.append(np.arange(n_nodes), np.array(children, np.intp)), gain, next_split)


def _alternative_rules(search: Search) -> Branches:
    rules = [each.rule for each in search.alternatives]
    n_children = np.array([len(each.children) for each in search.alternatives], np.int32)
    n_routes = np.array([len(rule.routes) for rule in rules], np.int32)
    routes = np.array([route for rule in rules for route in rule.routes], np.int32).reshape(-1, 2)
    route_end = np.cumsum(n_routes, dtype=np.int32)
    return Branches(
        column=np.array([rule.column for rule in rules], np.int32),
        threshold=np.array([rule.threshold for rule in rules], np.float64),
        first_child=np.cumsum(n_children, dtype=np.int32) - n_children,
        n_children=n_children,
        fallback=np.array([rule.fallback for rule in rules], np.int32),
        route_start=route_end - n_routes,
        route_end=route_end,
        route_level=routes[:, 0],
        route_child=routes[:, 1],
    )


def _joined(trees: list[Branches]) -> Branches:
    """One after another, each still pointing at its own nodes and routes."""
    joined = Branches._make(map(np.concatenate, zip(*trees, strict=True)))
    sizes = np.array([(len(tree.column), len(tree.route_level)) for tree in trees], np.int32)
    nodes_before, routes_before = np.repeat(np.cumsum(sizes, axis=0, dtype=np.int32) - sizes, sizes[:, 0], axis=0).T
    return joined._replace(
        first_child=joined.first_child + nodes_before,
        route_start=joined.route_start + routes_before,
        route_end=joined.route_end + routes_before,
    )


def _joined_starts(starts: list[Ints]) -> Ints:
    """Each of `starts` (nodes + 1,) says where its nodes' entries start. The same, once all entries are joined."""
    sizes = np.concatenate([each[1:] for each in starts]) - np.concatenate([each[:-1] for each in starts])
    return np.append(0, np.cumsum(sizes))


def _outputs(search: Search, traced: Traced) -> NodeOutputs:
    if isinstance(search.loss, DistanceLoss):
        values: Floats = np.concatenate([np.asarray(tree.outputs) for tree in search.trees])[traced.node]
        return values
    # Shares are worked out anew, because a tie between classes is settled by the parent that a node has now.
    counts = [tree.grown.counts for tree in search.trees]
    first = _joined_starts([each.first for each in counts])
    sizes = np.diff(first)[traced.node]
    entries = joined_ranges(first[traced.node], sizes)
    label = np.concatenate([each.label[: each.first[-1]] for each in counts])[entries]
    weight = np.concatenate([each.weight[: each.first[-1]] for each in counts])[entries]
    n_classes = search.training.sample.table.schema.n_outputs
    return class_shares(
        ClassCounts(np.append(0, np.cumsum(sizes)), label, weight), traced.parent, n_classes, search.loss
    )


@kernel
def _trace(least: Least, impurity: Floats, splits: Splits, sizes: Ints) -> Traced:
    """From the root down, each node takes the split that is best for its number of leaves, and shares those out."""
    first_child, n_children, children = splits.rules.first_child, splits.rules.n_children, splits.children
    most_nodes, most_leaves = 2 * sizes.sum(), sizes.max()
    node, split = np.zeros(most_nodes, np.intp), np.full(most_nodes, NONE)
    first, parent, leaves = (
        np.zeros(most_nodes, np.int32),
        np.zeros(most_nodes, np.int32),
        np.zeros(most_nodes, np.intp),
    )
    together, room = np.empty((most_leaves, most_leaves)), np.empty(most_leaves)
    n_done = n_nodes = 0
    for size in sizes:
        parent[n_nodes], leaves[n_nodes] = n_nodes, size
        n_nodes += 1
        while n_done < n_nodes:
            tried, best_loss, wanted = node[n_done], np.inf, leaves[n_done]
            while tried != NONE and wanted > 1:
                below = children[first_child[tried] : first_child[tried] + n_children[tried]]
                if 2 <= len(below) <= wanted:
                    loss = _share_out(least, impurity, below, wanted, together, room, leaves[n_nodes:], best_loss)
                    if is_better(loss, best_loss):
                        split[n_done], best_loss = tried, loss
                tried = splits.next_split[tried]
            if split[n_done] != NONE:
                first[n_done] = n_nodes
                for child in range(n_children[split[n_done]]):
                    node[n_nodes], parent[n_nodes] = children[first_child[split[n_done]] + child], n_done
                    n_nodes += 1
            n_done += 1
    return Traced(node[:n_nodes], split[:n_nodes], first[:n_nodes], parent[:n_nodes])


@step
def _share_out(
    least: Least,
    impurity: Floats,
    children: Ints,
    wanted: int,
    together: Floats,
    room: Floats,
    shares: Ints,
    to_beat: float,
) -> float:
    """The least loss of `children` with `wanted` leaves in all. If it beats `to_beat`, `shares` gets each one's leaves.

    Line i of `together` (leaves, leaves) comes to hold the least losses of the children up to the i-th.
    In a tie the more mixed child takes more leaves, since which child comes first depends on the order of the file.
    """
    for place in range(len(children)):
        for index in range(wanted):
            together[place, index] = together[max(place - 1, 0), index]
        own = least.losses[least.first[children[place]] : least.first[children[place] + 1]]
        add_child(together[place, :wanted], own, place == 0, room)
    total: float = together[len(children) - 1, wanted - 1]
    if is_better(total, to_beat):
        for place in range(len(children) - 1, 0, -1):
            own, best = least.losses[least.first[children[place]] : least.first[children[place] + 1]], np.inf
            most, is_more_mixed = min(len(own), wanted - 1), impurity[children[place]] > impurity[children[place - 1]]
            for share in range(most, 0, -1) if is_more_mixed else range(1, most + 1):
                loss = own[share - 1] + together[place - 1, wanted - share - 1]
                if is_better(loss, best):
                    shares[place], best = share, loss
            wanted -= shares[place]
        shares[0] = wanted
    return total
