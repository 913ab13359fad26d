"""Adds nodes to a growing tree and reads them back, however their splits are found."""

import numpy as np

from learners.core.arrays import Ints
from learners.core.compiled import as_int, step
from learners.tree.class_counts import ClassCounts, append_counts
from learners.tree.growing.n_log_n import n_log_n
from learners.tree.growing.one_target import gain_bound
from learners.tree.growing.sorted_search import shares_targets
from learners.tree.growing.state import Node, NodeFacts, Rows, Rules, SplitSearch
from learners.tree.structure import LEAF, Branches

OUT_OF_ROOM = -1
HEAVIEST = -1  # as a fallback: no cell was missing here, so the child with the most weight will take them
TIED_GAINS = 1e-10  # as a share of the node's impurity


@step
def add_leaf(
    rows: Rows,
    search: SplitSearch,
    rules: Rules,
    tree: Branches,
    facts: NodeFacts,
    counts: ClassCounts,
    index: int,
    parent: int,
    start: int,
    end: int,
) -> None:
    tree.column[index], tree.threshold[index] = LEAF, np.nan
    tree.first_child[index] = tree.n_children[index] = tree.fallback[index] = 0
    tree.route_start[index] = tree.route_end[index] = 0
    facts.parent[index], facts.start[index], facts.end[index], facts.gain[index] = parent, start, end, 0.0
    facts.depth[index] = facts.depth[parent] + 1 if index else 0
    members = rows.members[start:end]
    weight = target_sum = impurity = 0.0
    if len(rows.values):
        # Measured from one of its own values, a constant target has exactly no spread.
        origin, offset = rows.values[members[0]], 0.0
        for row in members:
            weight += rows.weights[row]
            offset += rows.weights[row] * (rows.values[row] - origin)
        mean = origin + offset / weight
        for row in members:
            impurity += rows.weights[row] * (rows.values[row] - mean) * (rows.values[row] - mean)
        target_sum, counts.first[index + 1] = mean * weight, 0
    else:
        weight = append_counts(counts, index, members, rows.classes, rows.weights, search.left_counts)
        impurity = n_log_n(search.n_log_n, weight) if rules.entropy else 0.0
        for entry in range(counts.first[index], counts.first[index + 1]):
            count = counts.weight[np.uintp(entry)]
            impurity += -n_log_n(search.n_log_n, count) if rules.entropy else count * (weight - count) / weight
    facts.weight[index], facts.target_sum[index], facts.impurity[index] = weight, target_sum, impurity


@step
def add_children(
    rows: Rows,
    search: SplitSearch,
    bounds: Ints,
    rules: Rules,
    tree: Branches,
    facts: NodeFacts,
    counts: ClassCounts,
    index: int,
) -> bool:
    """Returns whether any child may be split in its turn. `bounds` is `Partition.child_bounds`."""
    first = as_int(tree.first_child[index])
    heaviest, goes_on = 0, False
    for child in range(as_int(tree.n_children[index])):
        add_leaf(rows, search, rules, tree, facts, counts, first + child, index, bounds[child], bounds[child + 1])
        goes_on |= may_split(rules, facts, first + child)
        if facts.weight[first + child] > facts.weight[first + heaviest]:
            heaviest = child
    if tree.fallback[index] == HEAVIEST:
        tree.fallback[index] = heaviest
    return goes_on


@step
def may_split(rules: Rules, facts: NodeFacts, index: int) -> bool:
    has_room = facts.weight[index] >= 2 * _least_weight(rules) and facts.depth[index] < rules.max_depth
    return bool(facts.impurity[index] > 0 and has_room)


@step
def load_node(
    rows: Rows,
    search: SplitSearch,
    rules: Rules,
    facts: NodeFacts,
    counts: ClassCounts,
    index: int,
    list_start: int,
    list_end: int,
) -> Node:
    start, end, weight = as_int(facts.start[index]), as_int(facts.end[index]), facts.weight[index]
    n_present = load_totals(rows, search, facts, counts, index)
    mean = search.totals[search.present[0]] / weight
    return Node(
        start,
        end,
        list_start,
        list_end,
        n_present,
        weight,
        mean,
        gain_bound(weight, mean, n_present, rules.entropy),
        facts.impurity[index],
        shares_targets(rows, start, end, n_present),
        _least_weight(rules),
        TIED_GAINS * facts.impurity[index],
    )


@step
def load_totals(rows: Rows, search: SplitSearch, facts: NodeFacts, counts: ClassCounts, index: int) -> int:
    """Fills `search.totals` and `search.present` for a node. Returns the number of slots in use."""
    search.totals[0] = facts.weight[index]
    if len(rows.values):
        search.present[0], search.totals[1] = 1, facts.target_sum[index]
        return 1
    first, n_present = counts.first[index], as_int(counts.first[index + 1] - counts.first[index])
    for offset in range(n_present):
        search.present[offset] = slot = counts.label[first + offset] + 1
        search.totals[slot] = counts.weight[first + offset]
    return n_present


@step
def _least_weight(rules: Rules) -> float:
    return float(rules.min_leaf if rules.min_leaf > 1 else 0)
