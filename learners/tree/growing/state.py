"""What the kernel reads and writes. It allocates nothing itself.

Statistics of a set of rows are a vector of slots. Slot 0 is their weight. Slot 1 + c is the weight of class c; in
regression, slot 1 is the weighted sum of the target.

In shapes, `rows` are those of the table, and `members` are the rows with a positive weight.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints

# How the columns' best splits compete.
BY_GAIN, BY_GAIN_RATIO, BY_C45_RULE = range(3)


class Rules(NamedTuple):
    entropy: bool = False  # otherwise Gini, or squared error
    choice: int = BY_GAIN
    branch_per_level: bool = False
    min_leaf: int = 1  # by weight, but 1 allows any row, however light
    max_depth: int = 2**31
    columns_tried: int = 0  # drawn at random at each node; 0 tries all, in order
    random_cuts: bool = False  # each column tried offers one cut, drawn at random, rather than its best


class Rows(NamedTuple):
    """Each node owns one stretch of `members`, and the same stretch of each of `orders`.

    A row's position is its index in `members`. `orders` lists positions rather than rows, so that what a node looks up
    lies close together and stays in the processor's cache.
    """

    x: Floats  # (rows, columns)
    weights: Ints | Floats  # (rows,): see `weights`
    classes: Ints  # (rows,), or empty in regression
    values: Floats  # (rows,): the target less its median; empty in classification
    members: Ints  # (members,)
    orders: Ints  # (sorted columns, rows + 1)


class Histograms(NamedTuple):
    """A stack of lists, one for each node that waits: its bins that hold rows, and their statistics."""

    bins: Ints  # (entries,)
    statistics: Floats  # (entries, slots)
    tally: Floats  # (bins, slots): all zero between uses
    ones: Floats  # (slots, flags + 1): the weight with each flag's second value, then the whole; zero between uses
    column_start: Ints  # (binned columns + 1,): where each starts in the current node's list


class SplitSearch(NamedTuple):
    """Room to find the best cut of one column."""

    present: Ints  # (slots,): first come the slots in use at the current node
    totals: Floats  # (slots,): the current node's statistics, in slot 0 and the slots in use
    left: Floats  # (slots,): the same for the left side of a binned column's cut
    left_counts: NDArray[Any]  # (classes,): the same for a sorted column, in whole numbers if the weights are
    node_counts: NDArray[Any]  # (classes,)
    class_terms: Floats  # (classes,): n log n of a class's weight, summed over both sides of a sorted column's cut
    # (members,): by position, the weight, and weight x (target - the node's mean) or, among three classes or more, the
    # class. Complex pairs are the fastest to fetch.
    targets: NDArray[np.complex128]
    kinds: Ints  # (members,): by position, the row's entry in `targets`, where rows share entries
    arranged: Ints  # (bins,): the current node's entries, each column's in the order in which it is best cut
    keys: Floats  # (bins,): what levels are being sorted by
    n_log_n: Floats  # the table of `n_log_n`


class Choice(NamedTuple):
    """Room to choose among the columns."""

    column_order: Ints  # (searched columns,)
    found: Floats  # (columns, 4): each column's best gain, split information, cut, and whether missing cells go left
    random_state: Ints  # (1,)


class Partition(NamedTuple):
    """Room to divide a node's rows among its children."""

    child_of_position: Ints  # (members,)
    new_position: Ints  # (members,): by a row's position before the split, its position after
    child_of_level: Ints  # (bins,)
    child_bounds: Ints  # (bins + 4,): child c has the positions from entry c to entry c + 1
    child_cursors: Ints  # (bins,)
    spare: Ints  # (rows + 1,)


class Node(NamedTuple):
    """The node being split."""

    start: int
    end: int
    list_start: int
    list_end: int
    n_present: int
    weight: float
    mean: float  # of the target, or the share of the first class present
    bound: float  # see `one_target`
    impurity: float  # times the weight, as all gains are
    shares_targets: bool  # see `sorted_search`
    least: float  # the weight that a child needs
    tolerance: float  # gains closer than this are tied


class NodeFacts(NamedTuple):
    """All are (nodes,). A parent comes before its children."""

    parent: Ints
    depth: Ints
    start: Ints
    end: Ints
    weight: Floats
    target_sum: Floats  # of `Rows.values`, weighted; 0 in classification
    impurity: Floats
    gain: Floats
