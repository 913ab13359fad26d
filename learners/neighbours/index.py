"""A k-d tree over the points, with leaves laid out for vector instructions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel, step

Singles = NDArray[np.float32]

LEAF_SIZE = 64
COLUMNS_AT_ONCE = 4
SPREAD_PAIRS = 32


class Index(NamedTuple):
    """Node i has the children 2i + 1 and 2i + 2. A node of up to LEAF_SIZE points is a leaf."""

    coordinates: Floats  # (points, columns)
    caps: Floats  # (columns,): the most that each can add to a squared distance
    order: Ints  # (points,), leaf after leaf
    start: Ints  # (nodes,): where a node's points start in `order`
    end: Ints  # (nodes,)
    column: Ints  # (nodes,): the column on which a node's parent was split
    extent: Floats  # (nodes, 4): in that column, the node's lowest and highest value, then those known before
    leaves: Singles  # (leaves, columns, LEAF_SIZE), padded with zeros to a multiple of COLUMNS_AT_ONCE columns
    leaf_caps: Singles  # (padded columns,)


def build_index(coordinates: Floats, caps: Floats) -> Index:
    n_points, n_columns = coordinates.shape
    n_leaves = -(-n_points // LEAF_SIZE)
    start, end, column = np.zeros((3, 4 * n_leaves), np.intp)
    end[0], extent = n_points, np.zeros((len(start), 4))
    leaf_caps = np.append(caps, np.zeros(-n_columns % COLUMNS_AT_ONCE)).astype(np.float32)
    leaves = np.zeros((n_leaves, len(leaf_caps), LEAF_SIZE), np.float32)
    index = Index(coordinates, caps, np.arange(n_points), start, end, column, extent, leaves, leaf_caps)
    _fill(index, np.empty(n_points), np.empty(n_columns))
    return index


@lean_kernel
def _fill(index: Index, values: Floats, spreads: Floats) -> None:
    """Split each node at its middle leaf. `values` (points,) and `spreads` (columns,) are working memory."""
    for node in range(len(index.start)):
        start, end = index.start[node], index.end[node]
        if end - start <= LEAF_SIZE:
            for position in range(start, end):
                point, leaf = index.coordinates[index.order[position]], index.leaves[start // LEAF_SIZE]
                for column in range(len(point)):
                    leaf[column, np.uintp(position - start)] = point[column]
            continue
        column = _widest_column(index, start, end, spreads)
        for position in range(start, end):
            values[position] = index.coordinates[index.order[position], column]
        middle = start + (end - start + 2 * LEAF_SIZE - 1) // (2 * LEAF_SIZE) * LEAF_SIZE
        _partition(values, index.order, start, end - 1, middle)
        known = node
        while known and index.column[known] != column:
            known = (known - 1) // 2
        for side in range(2):
            child, low, high = 2 * node + 1 + side, np.inf, -np.inf
            index.start[child], index.end[child] = (middle, end) if side else (start, middle)
            for position in range(index.start[child], index.end[child]):
                low, high = min(low, values[position]), max(high, values[position])
            index.column[child], index.extent[child, 0], index.extent[child, 1] = column, low, high
            index.extent[child, 2] = index.extent[known, 0] if known else -np.inf
            index.extent[child, 3] = index.extent[known, 1] if known else np.inf


@step
def _widest_column(index: Index, start: int, end: int, spreads: Floats) -> int:
    """Judged on a few pairs of points. Absolute differences, so that one outlier does not choose the column."""
    for column in range(len(spreads)):
        spreads[column] = 0
    stride = (end - start) // (2 * SPREAD_PAIRS)
    for pair in range(SPREAD_PAIRS):
        one = index.coordinates[index.order[start + pair * stride]]
        other = index.coordinates[index.order[end - 1 - pair * stride]]
        for column in range(len(spreads)):
            spreads[column] += min(abs(one[column] - other[column]), index.caps[column])
    widest = 0
    for column in range(len(spreads)):
        widest = column if spreads[column] > spreads[widest] else widest
    return widest


@step
def _partition(values: Floats, order: Ints, low: int, high: int, middle: int) -> None:
    """Hoare's selection: afterwards no value before `middle` is greater than one after it."""
    while low < high:
        pivot, left, right = values[middle], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                order[left], order[right] = order[right], order[left]
                left, right = left + 1, right - 1
        low, high = left if right < middle else low, right if middle < left else high
