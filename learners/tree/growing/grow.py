"""Grows one tree: sets memory aside for the kernel and trims what it fills."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.table import Table
from learners.core.target import Amount
from learners.tree.class_counts import ClassCounts, empty_counts
from learners.tree.growing.columns import Columns, prepare_columns
from learners.tree.growing.kernel import OUT_OF_ROOM, grow_nodes
from learners.tree.growing.state import Choice, Histograms, NodeFacts, Partition, Rows, Rules, SplitSearch
from learners.tree.growing.weights import Weights, exactly_summable, n_log_n_table
from learners.tree.structure import Branches

# A row is counted once in each node that it passes through, and few trees are deeper than this on average.
COUNTS_PER_ROW = 48


@dataclass(frozen=True, eq=False)
class GrownTree:
    table: Table
    weights: Weights  # (rows,)
    branches: Branches
    facts: NodeFacts
    counts: ClassCounts  # with no entries in regression
    members: Ints  # node i holds the rows `members[facts.start[i] : facts.end[i]]`
    origin: float  # subtracted from a regression target before it was summed


def grow(table: Table, weights: Weights, rules: Rules, seed: int = 0, columns: Columns | None = None) -> GrownTree:
    """The full tree of the rows with a positive weight (float64, or int32 that sum to less than 2**31)."""
    weights = exactly_summable(weights)
    if rules.min_leaf == 1:  # any row, however light
        rules = rules._replace(min_leaf=0)
    columns = columns or table.shared(prepare_columns)
    members = np.flatnonzero(weights).astype(np.uint32)
    classes, values, origin = table.y, np.empty(0), 0.0
    if isinstance(table.schema.target, Amount):
        # A median, unlike a mean, leaves the ordinary values their precision when one is enormous.
        origin = float(np.partition(table.y[members], len(members) // 2)[len(members) // 2])
        classes, values = np.empty(0, np.int32), table.y - origin
    n_slots = table.schema.n_outputs + 1
    # The spare last entry takes the writes of a loop that advances only on sampled rows.
    orders = np.empty((len(columns.orders), len(members) + 1), np.uint32)
    n_log_n = n_log_n_table(weights, rules.entropy)
    most_nodes = 2 * len(members)
    if not rules.branch_per_level:
        most_nodes = min(most_nodes, 2 ** (min(rules.max_depth, 32) + 1))

    room = 1
    while True:
        rows = Rows(table.x, weights, classes, values, members.copy(), orders)
        tree = _empty_branches(most_nodes, room * (4 * len(members) + len(columns.bin_value)))
        facts = _empty_facts(most_nodes)
        counts = empty_counts(most_nodes, min(most_nodes * n_slots, room * COUNTS_PER_ROW * len(members)))
        n_nodes, n_routes = grow_nodes(
            columns,
            rows,
            _histograms(columns, n_slots, room),
            _search(columns, len(members), n_slots, n_log_n),
            Choice(columns.searched.copy(), np.zeros((len(columns.place), 4)), np.array([seed], np.uint64)),
            _partition(columns, len(members)),
            np.empty((len(members) + 1, 3), np.intp),
            rules,
            tree,
            facts,
            counts,
        )
        if n_nodes != OUT_OF_ROOM:
            break
        room *= 4
    tree = Branches._make([array[:n_nodes] for array in tree[:-2]] + [array[:n_routes] for array in tree[-2:]])
    facts = NodeFacts._make(array[:n_nodes] for array in facts)
    return GrownTree(
        table, weights, tree, facts, counts._replace(first=counts.first[: n_nodes + 1]), rows.members, origin
    )


def _histograms(columns: Columns, n_slots: int, room: int) -> Histograms:
    n_bins = len(columns.bin_value)
    # Each list that waits is at most half the rows of the one below it, unless nodes have many children.
    n_entries = room * (n_bins + 1) * (len(columns.codes).bit_length() + 3)
    return Histograms(
        bins=np.empty(n_entries, np.uint32),
        statistics=np.empty((n_entries, n_slots)),
        tally=np.zeros((n_bins, n_slots)),
        column_start=np.empty(len(columns.first_bin), np.intp),
    )


def _search(columns: Columns, n_members: int, n_slots: int, n_log_n: Floats | None) -> SplitSearch:
    sum_type = np.float64 if n_log_n is None else np.intp
    return SplitSearch(
        present=np.empty(n_slots, np.uint32),
        totals=np.empty(n_slots),
        left=np.empty(n_slots),
        left_counts=np.empty(n_slots - 1, sum_type),
        node_counts=np.empty(n_slots - 1, sum_type),
        targets=np.empty(n_members, np.complex128),
        arranged=np.empty(len(columns.bin_value), np.uint32),
        keys=np.empty(len(columns.bin_value)),
        n_log_n=n_log_n,
    )


def _partition(columns: Columns, n_members: int) -> Partition:
    n_rows, n_bins = len(columns.codes), len(columns.bin_value)
    return Partition(
        child_of_position=np.empty(n_members, np.uint16),
        new_position=np.empty(n_members, np.uint32),
        child_of_level=np.empty(n_bins, np.uint16),
        child_bounds=np.empty(n_bins + 4, np.intp),
        child_cursors=np.empty(n_bins, np.intp),
        spare=np.empty(n_rows + 1, np.uint32),
    )


def _empty_branches(n_nodes: int, n_routes: int) -> Branches:
    column, *links = np.empty((6, n_nodes), np.int32)
    return Branches(column, np.empty(n_nodes), *links, *np.empty((2, n_routes), np.int32))


def _empty_facts(n_nodes: int) -> NodeFacts:
    parent, depth, start, end = np.empty((4, n_nodes), np.int32)
    return NodeFacts(parent, depth, start, end, *np.empty((4, n_nodes)))
