"""What the kernel reads and writes. It allocates nothing itself.

Statistics of a set of rows are a vector of slots. Slot 0 is their weight. Slot 1 + c is the weight of class c; in
regression, slot 1 is the weighted sum of the target.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints

# How the columns' best splits compete.
BY_GAIN, BY_GAIN_RATIO, BY_C45_RULE = range(3)


class Rules(NamedTuple):
    entropy: bool = False  # otherwise Gini, or squared error
    choice: int = BY_GAIN
    branch_per_level: bool = False
    min_leaf: int = 1
    max_depth: int = 2**31
    columns_tried: int = 0  # drawn at random at each node; 0 tries all, in order


class Rows(NamedTuple):
    """Each node owns one stretch of `members`, and the same stretch of each of `orders`.

    A row's seat is its index in `members`. `orders` lists seats rather than rows, so that what a node looks up lies
    close together and stays in the processor's cache.
    """

    x: Floats
    weights: Ints  # whole numbers, so that class sums and differences are exact
    classes: Ints  # empty in regression
    values: Floats  # the target less its mean; empty in classification
    members: Ints
    orders: Ints


class Histograms(NamedTuple):
    """A stack of lists, one for each node that waits: its bins that hold rows, and their statistics."""

    bins: Ints
    statistics: Floats  # (entries, slots)
    tally: Floats  # (all bins, slots): all zero between uses
    column_start: Ints  # where each binned column starts in the current node's list


class Scratch(NamedTuple):
    present: Ints  # the slots in use at the current node
    left: Floats  # (slots,)
    left_counts: Ints
    node_counts: Ints
    # For each seat its weight, and its weight x (target - the node's mean) or, among three classes or more, its class.
    # Complex pairs are the fastest to fetch.
    seated: NDArray[np.complex128]
    arranged: Ints  # the current node's entries, each column's in the order in which it is best cut
    keys: Floats
    n_log_n: Floats
    column_order: Ints
    found: Floats  # (columns, 4): each column's best gain, split information, cut, and whether missing cells go left
    random_state: Ints
    child_of_seat: Ints
    next_seat: Ints
    child_of_level: Ints
    child_bounds: Ints
    child_cursors: Ints
    spare: Ints
    waiting: Ints  # (nodes, 3): node, and the start and end of its list


class Node(NamedTuple):
    """The node being split."""

    start: int
    end: int
    list_start: int
    list_end: int
    totals: Floats
    n_present: int
    weight: float
    mean: float  # of the target, or the share of the first class present
    scale: float  # see `one_target`
    impurity: float  # times the weight, as all gains are
    tolerance: float  # gains closer than this are tied


class NodeFacts(NamedTuple):
    """An entry for each node. A parent comes before its children."""

    parent: Ints
    depth: Ints
    start: Ints
    end: Ints
    totals: Floats  # (nodes, slots)
    impurity: Floats
    gain: Floats
