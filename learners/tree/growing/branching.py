"""From a node's chosen split to its entry in the tree, and the child of each of its rows."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import step
from learners.tree.growing.choose import CUT, MISSING_LEFT
from learners.tree.growing.columns import Columns
from learners.tree.growing.nodes import HEAVIEST
from learners.tree.growing.sorted_search import known_end
from learners.tree.growing.state import Histograms, Node, Partition, Rows
from learners.tree.structure import Branches


@step
def branch_sorted(
    columns: Columns,
    rows: Rows,
    found: Floats,
    partition: Partition,
    node: Node,
    column: int,
    tree: Branches,
    index: int,
) -> None:
    """`found` (4,) is the column's row of `Choice.found`."""
    place = columns.place[column]
    order = rows.orders[place, node.start : node.end]
    cut, known = np.intp(found[CUT]), known_end(order, columns.ranks[place], rows)
    missing_child = 1 - np.intp(found[MISSING_LEFT])
    for offset in range(len(order)):
        partition.child_of_position[order[offset]] = missing_child if offset >= known else np.intp(offset >= cut)
    below, above = rows.members[order[cut - 1]], rows.members[order[cut]]
    tree.threshold[index] = _threshold_between(rows.x[below, column], rows.x[above, column])
    tree.fallback[index] = missing_child if known < len(order) else HEAVIEST
    tree.n_children[index] = 2


@step
def branch_binned(
    columns: Columns,
    rows: Rows,
    histograms: Histograms,
    found: Floats,
    all_arranged: Ints,
    partition: Partition,
    node: Node,
    column: int,
    per_level: bool,
    tree: Branches,
    index: int,
) -> None:
    """`all_arranged` (bins,) is `SplitSearch.arranged`, as the search left it."""
    place, bins = columns.place[column], histograms.bins
    start, end, first_bin = histograms.column_start[place], histograms.column_start[place + 1], columns.first_bin[place]
    arranged = all_arranged[start - node.list_start : end - node.list_start]
    cut = np.intp(found[CUT])
    for offset in range(end - start):
        entry = start + offset if per_level else np.intp(arranged[offset])
        partition.child_of_level[bins[entry] - first_bin] = offset if per_level else np.intp(offset >= cut)
    members, children = rows.members[node.start : node.end], partition.child_of_position[node.start : node.end]
    for offset in range(len(members)):
        children[offset] = partition.child_of_level[columns.codes[members[offset], np.uintp(place)]]
    tree.threshold[index] = np.nan
    if not columns.is_nominal[column]:
        below, above = columns.bin_value[bins[arranged[cut - 1]]], columns.bin_value[bins[arranged[cut]]]
        tree.threshold[index] = _threshold_between(below, above)
    has_missing = bins[end - 1] + 1 == columns.first_bin[place + 1]
    tree.fallback[index] = np.intp(partition.child_of_level[bins[end - 1] - first_bin]) if has_missing else HEAVIEST
    tree.n_children[index] = end - start if per_level else 2


@step
def write_routes(
    columns: Columns,
    histograms: Histograms,
    partition: Partition,
    per_level: bool,
    tree: Branches,
    index: int,
    route: int,
) -> int:
    """List a nominal node's levels from `route` on, and return where they end. A subset's fallback side needs none."""
    place = columns.place[tree.column[index]]
    for entry in range(histograms.column_start[place], histograms.column_start[place + 1]):
        level = histograms.bins[entry] - columns.first_bin[place]
        child = partition.child_of_level[level]
        if (per_level or child != tree.fallback[index]) and not np.isnan(columns.bin_value[histograms.bins[entry]]):
            tree.route_level[route], tree.route_child[route] = level, child
            route += 1
    return route


@step
def _threshold_between(below: float, above: float) -> float:
    """The midpoint, to 12 digits where that still parts the two, so that a rule prints exactly what it tests."""
    if np.isnan(above):
        return np.inf
    middle = below / 2 + above / 2
    if 1e-10 < abs(middle) < 1e12:
        scale = 10.0 ** np.intp(11 - np.floor(np.log10(abs(middle))))
        rounded: float = np.floor(middle * scale + 0.5) / scale
        if below < rounded < above:
            return rounded
    return middle if below <= middle < above else below
