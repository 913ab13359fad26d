"""The loop that grows a tree, depth first and without recursion."""

import numpy as np

from learners.core.arrays import Ints
from learners.core.compiled import as_int, lean_kernel, step
from learners.tree.growing.branching import HEAVIEST, branch_binned, branch_sorted, write_routes
from learners.tree.growing.choose import GAIN, NO_SPLIT, choose_column
from learners.tree.growing.columns import Columns
from learners.tree.growing.one_target import gain_scale
from learners.tree.growing.partition import follow_seats, peel, reseat
from learners.tree.growing.state import Histograms, Node, NodeFacts, Rows, Rules, Scratch
from learners.tree.structure import LEAF, Branches

OUT_OF_ROOM = -1
TIED_GAINS = 1e-10  # as a share of the node's impurity


@lean_kernel
def grow_nodes(
    columns: Columns,
    rows: Rows,
    histograms: Histograms,
    scratch: Scratch,
    rules: Rules,
    tree: Branches,
    facts: NodeFacts,
) -> tuple[int, int]:
    """Fill `tree` and `facts`. Returns the numbers of nodes and of routes; the first may be OUT_OF_ROOM."""
    root = as_int(0)
    _take_sampled_rows(columns, rows, scratch.spare)
    _add_leaf(rows, scratch, rules, tree, facts, root, root, root, len(rows.members))
    n_bins = len(columns.bin_value)
    for entry in range(n_bins):
        histograms.bins[entry] = entry
        histograms.statistics[entry, 0] = 0.0
    present = scratch.present[: _list_present(rows, scratch, facts, root)]
    _, top = peel(rows.members[:], present, columns, rows, histograms, root, n_bins, n_bins)
    n_waiting = _push(scratch, root, root, n_bins, top) if _may_split(rules, facts, root) else 0
    n_nodes, n_routes = as_int(1), as_int(0)

    while n_waiting:
        n_waiting -= 1
        index = scratch.waiting[n_waiting, 0]
        n_present, weight = _list_present(rows, scratch, facts, index), facts.totals[index, 0]
        mean = facts.totals[index, scratch.present[0]] / weight
        node = Node(
            as_int(facts.start[index]),
            as_int(facts.end[index]),
            scratch.waiting[n_waiting, 1],
            scratch.waiting[n_waiting, 2],
            facts.totals[index],
            n_present,
            weight,
            mean,
            gain_scale(weight, mean, n_present, rules.entropy),
            facts.impurity[index],
            TIED_GAINS * facts.impurity[index],
        )
        column = choose_column(columns, rows, histograms, scratch, node, rules)
        if column == NO_SPLIT:
            continue
        per_level = rules.branch_per_level and columns.is_nominal[column]
        if columns.is_sorted[column]:
            branch_sorted(columns, rows, scratch, node, column, tree, index)
        else:
            branch_binned(columns, rows, histograms, scratch, node, column, per_level, tree, index)
        tree.column[index], tree.first_child[index] = column, n_nodes
        facts.gain[index] = max(0.0, scratch.found[column, GAIN])
        n_nodes += tree.n_children[index]
        goes_on = _add_children(rows, scratch, rules, tree, facts, node, index)

        if columns.is_nominal[column]:
            if n_routes + node.list_end - node.list_start > len(tree.route_level):
                return OUT_OF_ROOM, 0
            tree.route_start[index] = n_routes
            tree.route_end[index] = n_routes = write_routes(
                columns, histograms, scratch, per_level, tree, index, n_routes
            )
        if goes_on:
            n_waiting = _queue_children(columns, rows, histograms, scratch, rules, tree, facts, node, index, n_waiting)
            if n_waiting == OUT_OF_ROOM:
                return OUT_OF_ROOM, 0
    return n_nodes, n_routes


@step
def _take_sampled_rows(columns: Columns, rows: Rows, seat_of_row: Ints) -> None:
    n_members = len(rows.members)
    for row in range(len(seat_of_row)):
        seat_of_row[row] = n_members
    for seat in range(n_members):
        seat_of_row[rows.members[seat]] = seat
    for place in range(len(rows.orders)):
        order, n_taken = rows.orders[place], 0
        for row in columns.orders[place]:
            order[np.uintp(n_taken)] = seat = seat_of_row[row]
            n_taken += seat < n_members


@step
def _add_leaf(
    rows: Rows,
    scratch: Scratch,
    rules: Rules,
    tree: Branches,
    facts: NodeFacts,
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
    members, totals = rows.members[start:end], facts.totals[index]
    weight, impurity = 0, 0.0
    if len(rows.values):
        # Measured from one of its own values, a constant target has exactly no spread.
        origin, offset = rows.values[members[0]], 0.0
        for row in members:
            weight += rows.weights[row]
            offset += rows.weights[row] * (rows.values[row] - origin)
        mean = origin + offset / weight
        for row in members:
            impurity += rows.weights[row] * (rows.values[row] - mean) * (rows.values[row] - mean)
        totals[1] = mean * weight
    else:
        counts = scratch.left_counts
        for label in range(len(counts)):
            counts[label] = 0
        for row in members:
            weight += rows.weights[row]
            counts[np.uint32(rows.classes[row])] += rows.weights[row]
        impurity = scratch.n_log_n[weight] if rules.entropy else 0.0
        for label in range(len(counts)):
            count = totals[label + 1] = counts[label]
            impurity += -scratch.n_log_n[count] if rules.entropy else count * (weight - count) / weight
    totals[0], facts.impurity[index] = weight, impurity


@step
def _add_children(
    rows: Rows, scratch: Scratch, rules: Rules, tree: Branches, facts: NodeFacts, node: Node, index: int
) -> bool:
    """Returns whether any child may be split in its turn."""
    first, n_children, bounds = as_int(tree.first_child[index]), as_int(tree.n_children[index]), scratch.child_bounds
    reseat(rows, scratch, node, n_children)
    heaviest, goes_on = 0, False
    for child in range(n_children):
        _add_leaf(rows, scratch, rules, tree, facts, first + child, index, bounds[child], bounds[child + 1])
        goes_on |= _may_split(rules, facts, first + child)
        if facts.totals[first + child, 0] > facts.totals[first + heaviest, 0]:
            heaviest = child
    if tree.fallback[index] == HEAVIEST:
        tree.fallback[index] = heaviest
    return goes_on


@step
def _queue_children(
    columns: Columns,
    rows: Rows,
    histograms: Histograms,
    scratch: Scratch,
    rules: Rules,
    tree: Branches,
    facts: NodeFacts,
    node: Node,
    index: int,
    n_waiting: int,
) -> int:
    """The largest child waits longest, which keeps the stack of histograms short however deep the tree."""
    first, n_children = as_int(tree.first_child[index]), as_int(tree.n_children[index])
    for place in range(len(rows.orders)):
        follow_seats(rows.orders[place, node.start : node.end], scratch, n_children)
    largest = first
    for child in range(first, first + n_children):
        if facts.end[child] - facts.start[child] > facts.end[largest] - facts.start[largest]:
            largest = child
    place_of_largest, largest_goes_on = n_waiting, _may_split(rules, facts, largest)
    n_waiting += largest_goes_on
    list_end = top = node.list_end
    present = scratch.present[: node.n_present]
    for child in range(first, first + n_children):
        if child == largest:
            continue
        if top + list_end - node.list_start >= len(histograms.bins):
            return OUT_OF_ROOM
        members = rows.members[facts.start[child] : facts.end[child]]
        list_end, child_end = peel(members, present, columns, rows, histograms, node.list_start, list_end, top)
        if _may_split(rules, facts, child):
            n_waiting, top = _push(scratch, n_waiting, child, top, child_end), child_end
    if largest_goes_on:
        _push(scratch, place_of_largest, largest, node.list_start, list_end)
    return n_waiting


@step
def _may_split(rules: Rules, facts: NodeFacts, index: int) -> bool:
    return bool(
        facts.impurity[index] > 0
        and facts.totals[index, 0] >= 2 * rules.min_leaf
        and facts.depth[index] < rules.max_depth
    )


@step
def _list_present(rows: Rows, scratch: Scratch, facts: NodeFacts, index: int) -> int:
    present: Ints = scratch.present
    n_present = 0
    for slot in range(1, facts.totals.shape[1]):
        present[n_present] = slot
        n_present += len(rows.values) > 0 or facts.totals[index, slot] > 0
    return n_present


@step
def _push(scratch: Scratch, place: int, index: int, list_start: int, list_end: int) -> int:
    scratch.waiting[place, 0], scratch.waiting[place, 1], scratch.waiting[place, 2] = index, list_start, list_end
    return place + 1
