"""Grows trees: sets memory aside for the kernel, and trims what it fills."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.table import Table
from learners.core.target import Amount
from learners.tree.class_counts import ClassCounts, empty_counts
from learners.tree.growing.columns import Columns, prepare_columns
from learners.tree.growing.kernel import grow_nodes
from learners.tree.growing.n_log_n import table_for
from learners.tree.growing.nodes import OUT_OF_ROOM
from learners.tree.growing.random_cuts import Cells, grow_random_nodes
from learners.tree.growing.state import BY_GAIN, Choice, Histograms, NodeFacts, Partition, Rows, Rules, SplitSearch
from learners.tree.growing.weights import Weights, exactly_summable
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

    def leaf_of_row(self) -> Ints:
        """(rows,): the root for a row that it did not grow on."""
        leaves, leaf_of_row = (self.branches.n_children == 0).nonzero()[0], np.zeros(len(self.weights), np.intp)
        leaves = leaves[self.facts.start[leaves].argsort()]
        leaf_of_row[self.members] = leaves.repeat(self.facts.end[leaves] - self.facts.start[leaves])
        return leaf_of_row


def grow(table: Table, weights: Weights, rules: Rules, seed: int = 0, columns: Columns | None = None) -> GrownTree:
    return Grower(table, columns or table.shared(prepare_columns)).grow(weights, rules, seed)


class Grower:
    """Grows one tree after another in the same working memory, on one thread."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self._table, self._columns = table, columns
        n_rows, n_slots = table.n_rows, table.schema.n_outputs + 1
        # The spare last entry takes the writes of a loop that advances only on sampled rows.
        self._orders = np.empty((len(columns.orders), n_rows + 1), np.uint32)
        self._search = _search(columns, n_slots, table_for(np.empty(0, np.int32), False))
        self._choice = Choice(columns.searched.copy(), np.zeros((len(columns.place), 4)), np.empty(1, np.uint64))
        self._partition, self._waiting = _partition(columns), np.empty((n_rows + 1, 3), np.intp)
        self._make_room(1)

    def grow(self, weights: Weights, rules: Rules, seed: int = 0) -> GrownTree:
        """The full tree of the rows with a positive weight (float64, or int32 that sum to less than 2**31)."""
        table, weights = self._table, exactly_summable(weights)
        members = (weights > 0).nonzero()[0].astype(np.uint32)
        classes, values, origin = table.y, np.empty(0), 0.0
        if isinstance(table.schema.target, Amount):
            # A median, unlike a mean, leaves the ordinary values their precision when one is enormous.
            origin = float(np.partition(table.y[members], len(members) // 2)[len(members) // 2])
            classes, values = np.empty(0, np.int32), table.y - origin
        rows = Rows(table.x, weights, classes, values, members, self._orders[:0] if rules.random_cuts else self._orders)
        self._choice.column_order[:], self._choice.random_state[0] = self._columns.searched, seed
        if (n_log_n := table_for(weights, rules.entropy)) is not self._search.n_log_n:
            self._search = _search(self._columns, table.schema.n_outputs + 1, n_log_n)
        most_nodes = 2 * len(members)
        if not rules.branch_per_level:
            most_nodes = min(most_nodes, 2 ** (min(rules.max_depth, 32) + 1))
        whole, real = np.empty((10, most_nodes), np.int32), np.empty((5, most_nodes))
        routes = np.empty((2, self._room * (4 * len(members) + len(self._columns.bin_value))), np.int32)
        most_counts = min(most_nodes * (table.schema.n_outputs + 1), self._room * COUNTS_PER_ROW * len(members))
        counts = empty_counts(most_nodes, most_counts)

        common = self._search, self._choice, self._partition, self._waiting, rules, *_named(whole, real, routes), counts
        if rules.random_cuts:
            n_nodes, n_routes = grow_random_nodes(self._cells, rows, *common)
        else:
            c45 = rules if rules.branch_per_level or rules.choice != BY_GAIN else None
            n_nodes, n_routes = grow_nodes(self._columns, rows, self._histograms, c45, *common)
        if n_nodes == OUT_OF_ROOM:
            self._make_room(4 * self._room)
            return self.grow(weights, rules, seed)
        tree, facts = _named(whole[:, :n_nodes], real[:, :n_nodes], routes[:, :n_routes])
        counts = ClassCounts(counts.first[: n_nodes + 1], counts.label, counts.weight)
        return GrownTree(table, weights, tree, facts, counts, members, origin)

    @cached_property
    def _cells(self) -> Cells:
        is_met = np.zeros(len(self._columns.bin_value), np.bool_)
        return Cells(self._table.shared(_by_column), self._columns.is_nominal, np.empty(self._table.n_rows), is_met)

    def _make_room(self, room: int) -> None:
        """What has no useful bound gets `room` times what nearly every tree needs."""
        self._room, self._histograms = room, _histograms(self._columns, self._table.schema.n_outputs + 1, room)


def _by_column(table: Table) -> Floats:
    return table.x.T.copy()


def _named(whole: Ints, real: Floats, routes: Ints) -> tuple[Branches, NodeFacts]:
    """The fields are the lines of three arrays. Indexing those is twice as quick as unpacking them."""
    tree = Branches(whole[0], real[0], whole[1], whole[2], whole[3], whole[4], whole[5], routes[0], routes[1])
    return tree, NodeFacts(whole[6], whole[7], whole[8], whole[9], real[1], real[2], real[3], real[4])


def _histograms(columns: Columns, n_slots: int, room: int) -> Histograms:
    n_bins = len(columns.bin_value)
    # Each list that waits is at most half the rows of the one below it, unless nodes have many children.
    n_entries = room * (n_bins + 1) * (len(columns.codes).bit_length() + 3)
    return Histograms(
        bins=np.empty(n_entries, np.uint32),
        statistics=np.empty((n_entries, n_slots)),
        tally=np.zeros((n_bins, n_slots)),
        ones=np.zeros((n_slots, columns.n_flags + 1)),
        column_start=np.empty(len(columns.first_bin), np.intp),
    )


def _search(columns: Columns, n_slots: int, n_log_n: Floats) -> SplitSearch:
    left_counts, node_counts = np.empty((2, n_slots - 1), np.intp if n_log_n.ndim == 1 else np.float64)
    return SplitSearch(
        present=np.empty(n_slots, np.uint32),
        totals=np.empty(n_slots),
        left=np.empty(n_slots),
        left_counts=left_counts,
        node_counts=node_counts,
        class_terms=np.empty(n_slots - 1),
        targets=np.empty(len(columns.codes), np.complex128),
        kinds=np.empty(len(columns.codes), np.uint8),
        arranged=np.empty(len(columns.bin_value), np.uint32),
        keys=np.empty(len(columns.bin_value)),
        n_log_n=n_log_n,
    )


def _partition(columns: Columns) -> Partition:
    n_rows, n_bins = len(columns.codes), len(columns.bin_value)
    return Partition(
        child_of_position=np.empty(n_rows, np.uint16),
        new_position=np.empty(n_rows, np.uint32),
        child_of_level=np.empty(n_bins, np.uint16),
        child_bounds=np.empty(n_bins + 4, np.intp),
        child_cursors=np.empty(n_bins, np.intp),
        spare=np.empty(n_rows + 1, np.uint32),
    )
