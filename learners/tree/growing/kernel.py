"""The loop that grows a tree, depth first and without recursion."""

import numpy as np

from learners.core.arrays import Ints
from learners.core.compiled import as_int, lean_kernel, step
from learners.tree.class_counts import ClassCounts
from learners.tree.growing.branching import branch_binned, branch_sorted, write_routes
from learners.tree.growing.choose import GAIN, NO_SPLIT, choose_column
from learners.tree.growing.columns import Columns
from learners.tree.growing.histograms import take_from_histogram
from learners.tree.growing.nodes import OUT_OF_ROOM, add_children, add_leaf, load_node, load_totals, may_split
from learners.tree.growing.partition import group_order_by_child, group_rows_by_child
from learners.tree.growing.state import Choice, Histograms, Node, NodeFacts, Partition, Rows, Rules, SplitSearch
from learners.tree.structure import Branches


@lean_kernel
def grow_nodes(
    columns: Columns,
    rows: Rows,
    histograms: Histograms,
    c45: Rules | None,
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
    `c45` is `rules` again if they ask for a gain ratio or a branch for each level. With None, those are not compiled.
    """
    root = as_int(0)
    _take_sampled_rows(columns, rows, partition.spare)
    add_leaf(rows, search, rules, tree, facts, counts, root, root, root, len(rows.members))
    n_bins = len(columns.bin_value)
    for entry in range(n_bins):
        histograms.bins[entry] = entry
        histograms.statistics[entry, 0] = 0.0
    present = search.present[: load_totals(rows, search, facts, counts, root)]
    _, top = take_from_histogram(rows.members[:], present, columns, rows, histograms, root, n_bins, n_bins)
    n_waiting = _push(waiting, root, root, n_bins, top) if may_split(rules, facts, root) else 0
    n_nodes, n_routes = as_int(1), as_int(0)

    while n_waiting:
        n_waiting -= 1
        index = waiting[n_waiting, 0]
        node = load_node(rows, search, rules, facts, counts, index, waiting[n_waiting, 1], waiting[n_waiting, 2])
        column = choose_column(columns, rows, histograms, search, choice, node, rules, c45)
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
        most_counts = min(node.end - node.start, tree.n_children[index] * node.n_present)
        if counts.first[n_nodes] + most_counts >= len(counts.label):
            return OUT_OF_ROOM, 0
        n_nodes += tree.n_children[index]
        group_rows_by_child(rows, partition, node, as_int(tree.n_children[index]))
        goes_on = add_children(rows, search, partition.child_bounds, rules, tree, facts, counts, index)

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
            present = search.present[: node.n_present]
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
    place_of_largest, largest_goes_on = n_waiting, may_split(rules, facts, largest)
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
        if may_split(rules, facts, child):
            n_waiting, top = _push(waiting, n_waiting, child, top, child_end), child_end
    if largest_goes_on:
        _push(waiting, place_of_largest, largest, node.list_start, list_end)
    return n_waiting


@step
def _push(waiting: Ints, place: int, index: int, list_start: int, list_end: int) -> int:
    waiting[place, 0], waiting[place, 1], waiting[place, 2] = index, list_start, list_end
    return place + 1
