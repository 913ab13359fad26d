"""The loop that grows a tree, depth first and without recursion."""

import numpy as np

from learners.core.arrays import Ints
from learners.core.compiled import as_int, lean_kernel, step
from learners.tree.class_counts import ClassCounts, append_counts
from learners.tree.growing.branching import HEAVIEST, branch_binned, branch_sorted, write_routes
from learners.tree.growing.choose import GAIN, NO_SPLIT, choose_column
from learners.tree.growing.columns import Columns
from learners.tree.growing.n_log_n import n_log_n
from learners.tree.growing.one_target import gain_bound
from learners.tree.growing.partition import group_order_by_child, group_rows_by_child, take_from_histogram
from learners.tree.growing.sorted_search import shares_targets
from learners.tree.growing.state import Choice, Histograms, Node, NodeFacts, Partition, Rows, Rules, SplitSearch
from learners.tree.structure import LEAF, Branches

OUT_OF_ROOM = -1
TIED_GAINS = 1e-10  # as a share of the node's impurity


@lean_kernel
def grow_nodes(
    columns: Columns,
    rows: Rows,
    histograms: Histograms,
    search: SplitSearch,
    choice: Choice,
    partition: Partition,
    waiting: Ints,
    rules: Rules,
    tree: Branches,
    facts: NodeFacts,
    counts: ClassCounts,
) -> tuple[int, int]:
    """Fill `tree`, `facts` and `counts`. Returns the numbers of nodes and of routes; the first may be OUT_OF_ROOM.

    `waiting` (members + 1, 3) is the stack of nodes still to split, each with the start and end of its histogram.
    """
    root = as_int(0)
    _take_sampled_rows(columns, rows, partition.spare)
    _add_leaf(rows, search, rules, tree, facts, counts, root, root, root, len(rows.members))
    n_bins = len(columns.bin_value)
    for entry in range(n_bins):
        histograms.bins[entry] = entry
        histograms.statistics[entry, 0] = 0.0
    present = search.present[: _load_totals(rows, search, facts, counts, root)]
    _, top = take_from_histogram(rows.members[:], present, columns, rows, histograms, root, n_bins, n_bins)
    n_waiting = _push(waiting, root, root, n_bins, top) if _may_split(rules, facts, root) else 0
    n_nodes, n_routes = as_int(1), as_int(0)

    while n_waiting:
        n_waiting -= 1
        index = waiting[n_waiting, 0]
        n_present, weight = _load_totals(rows, search, facts, counts, index), facts.weight[index]
        mean = search.totals[search.present[0]] / weight
        node = Node(
            as_int(facts.start[index]),
            as_int(facts.end[index]),
            waiting[n_waiting, 1],
            waiting[n_waiting, 2],
            n_present,
            weight,
            mean,
            gain_bound(weight, mean, n_present, rules.entropy),
            facts.impurity[index],
            shares_targets(rows, facts.start[index], facts.end[index], n_present),
            _least_weight(rules),
            TIED_GAINS * facts.impurity[index],
        )
        column = choose_column(columns, rows, histograms, search, choice, node, rules)
        if column == NO_SPLIT:
            continue
        per_level, found = rules.branch_per_level and columns.is_nominal[column], choice.found[column]
        if columns.is_sorted[column]:
            branch_sorted(columns, rows, found, partition, node, column, tree, index)
        else:
            branch_binned(
                columns, rows, histograms, found, search.arranged, partition, node, column, per_level, tree, index
            )
        tree.column[index], tree.first_child[index] = column, n_nodes
        facts.gain[index] = max(0.0, found[GAIN])
        most_counts = min(node.end - node.start, tree.n_children[index] * n_present)
        if counts.first[n_nodes] + most_counts >= len(counts.label):
            return OUT_OF_ROOM, 0
        n_nodes += tree.n_children[index]
        group_rows_by_child(rows, partition, node, as_int(tree.n_children[index]))
        goes_on = _add_children(rows, search, partition.child_bounds, rules, tree, facts, counts, index)

        if columns.is_nominal[column]:
            if n_routes + node.list_end - node.list_start > len(tree.route_level):
                return OUT_OF_ROOM, 0
            tree.route_start[index] = n_routes
            tree.route_end[index] = n_routes = write_routes(
                columns, histograms, partition, per_level, tree, index, n_routes
            )
        if goes_on:
            first, n_children = as_int(tree.first_child[index]), as_int(tree.n_children[index])
            for place in range(len(rows.orders)):
                group_order_by_child(rows.orders[place, node.start : node.end], partition, n_children)
            present = search.present[:n_present]
            n_waiting = _queue_children(
                columns, rows, histograms, present, rules, facts, node, first, n_children, waiting, n_waiting
            )
            if n_waiting == OUT_OF_ROOM:
                return OUT_OF_ROOM, 0
    return n_nodes, n_routes


@step
def _take_sampled_rows(columns: Columns, rows: Rows, position_of_row: Ints) -> None:
    """Fills `rows.orders`. `position_of_row` (rows + 1,) is only room to work in."""
    n_members = len(rows.members)
    for row in range(len(position_of_row)):
        position_of_row[row] = n_members
    for position in range(n_members):
        position_of_row[rows.members[position]] = position
    for place in range(len(rows.orders)):
        order, n_taken = rows.orders[place], 0
        for row in columns.orders[place]:
            order[np.uintp(n_taken)] = position = position_of_row[row]
            n_taken += position < n_members


@step
def _add_leaf(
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
def _add_children(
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
        _add_leaf(rows, search, rules, tree, facts, counts, first + child, index, bounds[child], bounds[child + 1])
        goes_on |= _may_split(rules, facts, first + child)
        if facts.weight[first + child] > facts.weight[first + heaviest]:
            heaviest = child
    if tree.fallback[index] == HEAVIEST:
        tree.fallback[index] = heaviest
    return goes_on


@step
def _queue_children(
    columns: Columns,
    rows: Rows,
    histograms: Histograms,
    present: Ints,
    rules: Rules,
    facts: NodeFacts,
    node: Node,
    first: int,
    n_children: int,
    waiting: Ints,
    n_waiting: int,
) -> int:
    """The largest child waits longest, which keeps the stack of histograms short however deep the tree."""
    largest = first
    for child in range(first, first + n_children):
        if facts.end[child] - facts.start[child] > facts.end[largest] - facts.start[largest]:
            largest = child
    place_of_largest, largest_goes_on = n_waiting, _may_split(rules, facts, largest)
    n_waiting += largest_goes_on
    list_end = top = node.list_end
    for child in range(first, first + n_children):
        if child == largest:
            continue
        if top + list_end - node.list_start >= len(histograms.bins):
            return OUT_OF_ROOM
        members = rows.members[facts.start[child] : facts.end[child]]
        list_end, child_end = take_from_histogram(
            members, present, columns, rows, histograms, node.list_start, list_end, top
        )
        if _may_split(rules, facts, child):
            n_waiting, top = _push(waiting, n_waiting, child, top, child_end), child_end
    if largest_goes_on:
        _push(waiting, place_of_largest, largest, node.list_start, list_end)
    return n_waiting


@step
def _least_weight(rules: Rules) -> float:
    return float(rules.min_leaf if rules.min_leaf > 1 else 0)


@step
def _may_split(rules: Rules, facts: NodeFacts, index: int) -> bool:
    has_room = facts.weight[index] >= 2 * _least_weight(rules) and facts.depth[index] < rules.max_depth
    return bool(facts.impurity[index] > 0 and has_room)


@step
def _load_totals(rows: Rows, search: SplitSearch, facts: NodeFacts, counts: ClassCounts, index: int) -> int:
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
def _push(waiting: Ints, place: int, index: int, list_start: int, list_end: int) -> int:
    waiting[place, 0], waiting[place, 1], waiting[place, 2] = index, list_start, list_end
    return place + 1
