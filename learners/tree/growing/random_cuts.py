"""The loop that grows an extremely randomised tree (Geurts et al., 2006): one cut is drawn for each column tried.

It reads the cells as they are. Keeping every column sorted would cost more than so few cuts do.
"""

from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import as_int, lean_kernel, step
from learners.tree.class_counts import ClassCounts
from learners.tree.growing.binned_search import clear_left, gain_of_left
from learners.tree.growing.drawing import draw_bits, draw_column
from learners.tree.growing.nodes import HEAVIEST, OUT_OF_ROOM, add_children, add_leaf, load_node, may_split
from learners.tree.growing.one_target import gain_of
from learners.tree.growing.partition import group_rows_by_child
from learners.tree.growing.sorted_search import prepare_scans
from learners.tree.growing.state import Choice, Node, NodeFacts, Partition, Rows, Rules, SplitSearch
from learners.tree.structure import LEAF, Branches


class Cells(NamedTuple):
    by_column: Floats  # (columns, rows)
    is_nominal: Flags  # (columns,)
    of_node: Floats  # (rows,): room for the current node's cells of one column
    is_met: Flags  # (levels,): all false between uses


class Cut(NamedTuple):
    low: float  # the lowest and highest of the node's known cells
    high: float
    has_missing: bool
    threshold: float  # NaN for a nominal column
    sides: int  # random bits, one of which is each level's child. The lowest is that of missing cells


@lean_kernel
def grow_random_nodes(
    cells: Cells,
    rows: Rows,
    search: SplitSearch,
    choice: Choice,
    partition: Partition,
    waiting: Ints,
    rules: Rules,
    tree: Branches,
    facts: NodeFacts,
    counts: ClassCounts,
) -> tuple[int, int]:
    """As `grow_nodes`. Only the first column of `waiting` is used."""
    root = as_int(0)
    add_leaf(rows, search, rules, tree, facts, counts, root, root, root, len(rows.members))
    waiting[0, 0], n_waiting, n_nodes, n_routes = root, 1, as_int(1), as_int(0)
    while n_waiting:
        n_waiting -= 1
        index = waiting[n_waiting, 0]
        if not may_split(rules, facts, index):
            continue
        node = load_node(rows, search, rules, facts, counts, index, root, root)
        column, cut, facts.gain[index] = _best_of_drawn(cells, rows, search, choice, node, rules)
        if column == LEAF:
            continue
        tree.column[index], tree.threshold[index] = column, cut.threshold
        tree.first_child[index], tree.n_children[index] = n_nodes, 2
        tree.fallback[index] = _child_of(np.nan, cut) if cut.has_missing else HEAVIEST
        if counts.first[n_nodes] + 2 * node.n_present >= len(counts.label):
            return OUT_OF_ROOM, 0
        values = cells.of_node[: node.end - node.start]
        for offset in range(len(values)):
            values[offset] = cells.by_column[np.uintp(column), rows.members[np.uintp(node.start + offset)]]
            partition.child_of_position[np.uintp(node.start + offset)] = _child_of(values[offset], cut)
        group_rows_by_child(rows, partition, node, as_int(2))
        add_children(rows, search, partition.child_bounds, rules, tree, facts, counts, index)
        if cells.is_nominal[column]:
            if n_routes + min(len(values), cut.high - cut.low + 1) > len(tree.route_level):
                return OUT_OF_ROOM, 0
            tree.route_start[index] = n_routes
            tree.route_end[index] = n_routes = _write_routes(values, cells.is_met, cut, tree, index, n_routes)
        waiting[n_waiting, 0], waiting[n_waiting + 1, 0] = n_nodes + 1, n_nodes
        n_waiting, n_nodes = n_waiting + 2, n_nodes + 2
    return n_nodes, n_routes


@step
def _best_of_drawn(
    cells: Cells, rows: Rows, search: SplitSearch, choice: Choice, node: Node, rules: Rules
) -> tuple[int, Cut, float]:
    """(column, cut, gain); the column is LEAF if no cut would do. A column that is constant here is no try."""
    prepare_scans(rows, search, node)
    members, values = rows.members[node.start : node.end], cells.of_node[: node.end - node.start]
    best, best_cut, best_gain, n_tried = as_int(LEAF), Cut(0.0, 0.0, False, 0.0, as_int(0)), -np.inf, 0
    for turn in range(len(choice.column_order)):
        column = draw_column(choice, turn)
        low, high, has_missing = _gather(cells.by_column[column], members, values)
        if not (low < high or (low == high and has_missing)):
            continue
        cut = _draw_cut(low, high, has_missing, cells.is_nominal[column], choice.random_state)
        gain, weight = _gain_of_cut(values, cut, search, node, rules.entropy)
        if gain > best_gain and node.least <= weight <= node.weight - node.least:
            best, best_cut, best_gain = column, cut, gain
        n_tried += 1
        if best != LEAF and (n_tried >= rules.columns_tried or best_gain >= node.impurity - node.tolerance):
            break
    return best, best_cut, max(best_gain, 0.0)


@step
def _gather(column: Floats, members: Ints, values: Floats) -> tuple[float, float, bool]:
    """Fills `values`. Returns the first three fields of `Cut`."""
    low, high, n_missing = np.inf, -np.inf, 0
    for offset in range(len(members)):
        values[offset] = value = column[members[offset]]
        low, high = value if value < low else low, value if value > high else high
        n_missing += value != value
    return low, high, n_missing > 0


@step
def _draw_cut(low: float, high: float, has_missing: bool, is_nominal: bool, random_state: Ints) -> Cut:
    share, sides = draw_bits(random_state) / 2**31, draw_bits(random_state)
    if low == high:  # only the missing cells can be set apart
        return Cut(low, high, has_missing, np.nan if is_nominal else np.inf, sides | 1)
    threshold = low * (1 - share) + high * share
    return Cut(low, high, has_missing, np.nan if is_nominal else threshold if low < threshold < high else low, sides)


@step
def _child_of(value: float, cut: Cut) -> int:
    if np.isnan(value):
        return cut.sides & 1
    if not np.isnan(cut.threshold):
        return as_int(value > cut.threshold)
    if value == cut.low or value == cut.high:  # so that neither child is empty
        return as_int(value > cut.low)
    return cut.sides >> (1 + as_int(value) % 30) & 1


@step
def _gain_of_cut(values: Floats, cut: Cut, search: SplitSearch, node: Node, entropy: bool) -> tuple[float, float]:
    """(gain, the weight of the second child). A gain is the same from either side."""
    targets, weight, target_sum = search.targets[node.start : node.end], 0.0, 0.0
    if node.n_present > 2:
        clear_left(search, node)
        for offset in range(len(values)):
            moved = targets[offset].real * _child_of(values[offset], cut)
            search.left[np.uintp(as_int(targets[offset].imag) + 1)] += moved
            weight += moved
        return gain_of_left(weight, search, node, entropy), weight
    for offset in range(len(values)):
        child = _child_of(values[offset], cut)
        weight, target_sum = weight + child * targets[offset].real, target_sum + child * targets[offset].imag
    return gain_of(target_sum, weight, node, search.n_log_n, entropy), weight


@step
def _write_routes(levels: Floats, is_met: Flags, cut: Cut, tree: Branches, index: int, route: int) -> int:
    """List those of the node's `levels` that do not take the fallback, from `route` on. Returns where they end."""
    for level in levels:
        if not np.isnan(level):
            is_met[as_int(level)] = True
    for code in range(as_int(cut.low), as_int(cut.high) + 1):
        child = _child_of(float(code), cut)
        if is_met[code] and child != tree.fallback[index]:
            tree.route_level[route], tree.route_child[route] = code, child
            route += 1
        is_met[code] = False
    return route
