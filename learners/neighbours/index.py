"""An exact search for the nearest points: a k-d tree whose leaves are scanned with vector instructions.

With few columns the tree skips most leaves; with many it comes down to a quick scan of all of them. The scan is in
single precision and only makes a shortlist, with a margin for its rounding. The shortlist is measured in full.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel, step

Singles = NDArray[np.float32]

LEAF_SIZE = 64
COLUMNS_AT_ONCE = 4
SPREAD_SAMPLES = 64
SINGLE_ROUNDING = 2.0**-23
SHELL_GAPS = (40423, 8929, 1750, 301, 57, 13, 4, 1)


class Index(NamedTuple):
    """Node i has the children 2i + 1 and 2i + 2. A node of up to LEAF_SIZE points is a leaf."""

    coordinates: Floats
    caps: Floats
    order: Ints  # the points, leaf after leaf
    start: Ints
    end: Ints
    column: Ints  # the column on which a node's parent was split
    extent: Floats  # (nodes, 4): in that column, the node's lowest and highest value, then those known before
    leaves: Singles  # (leaves, columns, LEAF_SIZE), padded
    leaf_caps: Singles


class Scratch(NamedTuple):
    """One thread's working memory. After `find_nearest`, `found` and `distances` begin with its answer."""

    found: Ints
    distances: Floats
    nearest: Singles  # a heap of the least distances so far, the greatest on top
    query: Singles
    scanned: Singles
    pending: Ints
    pending_bounds: Floats


def build_index(coordinates: Floats, caps: Floats) -> Index:
    n_points, n_columns = coordinates.shape
    n_leaves, padded = -(-n_points // LEAF_SIZE), -(-max(n_columns, 1) // COLUMNS_AT_ONCE) * COLUMNS_AT_ONCE
    start, end, column = np.zeros((3, 4 * n_leaves), np.intp)
    leaves, leaf_caps = np.zeros((n_leaves, padded, LEAF_SIZE), np.float32), np.zeros(padded, np.float32)
    end[0], leaf_caps[:n_columns] = n_points, caps
    if not n_columns:
        coordinates, caps = np.zeros((n_points, 1)), np.zeros(1)
    extent = np.zeros((len(start), 4))
    index = Index(coordinates, caps, np.arange(n_points), start, end, column, extent, leaves, leaf_caps)
    _fill(index, np.empty(n_points))
    return index


def scratch_for(index: Index, n_wanted: int) -> Scratch:
    n_points = len(index.order)
    singles = (np.zeros(size, np.float32) for size in (min(n_wanted, n_points), len(index.leaf_caps), LEAF_SIZE))
    return Scratch(np.empty(n_points, np.intp), np.empty(n_points), *singles, np.empty(64, np.intp), np.empty(64))  # type: ignore[arg-type]


@step
def find_nearest(index: Index, query: Floats, scratch: Scratch) -> int:
    """Find at least `len(scratch.nearest)` points and all that tie with the last, nearest first; return how many."""
    found, distances = scratch.found, scratch.distances
    n_listed, limit = _shortlist(index, query, scratch)
    n_found = 0
    for listed in range(n_listed):
        found[n_found] = found[listed]
        n_found += distances[listed] <= limit
    for position in range(n_found):
        found[position] = point = index.order[found[position]]
        distance = 0.0
        for column in range(len(query)):
            distance += min((query[column] - index.coordinates[np.uintp(point), column]) ** 2, index.caps[column])
        distances[position] = distance
    _sort(distances, found, n_found)
    return n_found


@step
def _shortlist(index: Index, query: Floats, scratch: Scratch) -> tuple[int, float]:
    length = 0.0
    for column in range(len(query)):
        scratch.query[column] = query[column]
        length += query[column] ** 2 * np.isinf(index.caps[column])
    margin, stretch = 4 * SINGLE_ROUNDING * np.sqrt(length) + 1e-18, 1 + (len(query) + 8) * SINGLE_ROUNDING
    for position in range(len(scratch.nearest)):
        scratch.nearest[position] = np.inf
    limit, n_listed, n_pending = np.inf, 0, 1
    scratch.pending[0], scratch.pending_bounds[0] = 0, 0.0
    while n_pending:
        n_pending -= 1
        node, bound = scratch.pending[n_pending], scratch.pending_bounds[n_pending]
        if bound > limit:
            continue
        start, size = index.start[node], index.end[node] - index.start[node]
        if size > LEAF_SIZE:
            left = 2 * node + 1
            to_left, to_right = _farther_by(index, left, query), _farther_by(index, left + 1, query)
            scratch.pending[n_pending], scratch.pending[n_pending + 1] = (
                left + (to_left <= to_right),
                left + (to_left > to_right),
            )
            scratch.pending_bounds[n_pending] = bound + max(to_left, to_right)
            scratch.pending_bounds[n_pending + 1] = bound + min(to_left, to_right)
            n_pending += 2
        elif _scan(index, start // LEAF_SIZE, scratch, np.float32(limit)):
            first = n_listed
            for offset in range(size):
                scratch.found[np.uintp(n_listed)] = start + offset
                scratch.distances[np.uintp(n_listed)] = scratch.scanned[offset]
                n_listed += scratch.scanned[offset] <= limit
            for listed in range(first, n_listed):
                if scratch.distances[listed] < scratch.nearest[0]:
                    _replace_top(scratch.nearest, np.float32(scratch.distances[listed]))
            limit = ((np.sqrt(np.float64(scratch.nearest[0])) + margin) * stretch) ** 2
    return n_listed, limit


@step
def _farther_by(index: Index, node: int, query: Floats) -> float:
    """How much the least possible squared distance grows from the parent to this node."""
    column, extent = index.column[node], index.extent
    value, cap = query[column], index.caps[column]
    now = max(extent[node, 0] - value, value - extent[node, 1], 0.0)
    before = max(extent[node, 2] - value, value - extent[node, 3], 0.0)
    return min(now * now, cap) - min(before * before, cap)  # type: ignore[no-any-return]


@step
def _scan(index: Index, leaf: int, scratch: Scratch, limit: np.float32) -> bool:
    """Fill `scratch.scanned` with the leaf's squared distances, and say whether any is within the limit."""
    cells, caps, query, scanned = index.leaves[leaf], index.leaf_caps, scratch.query, scratch.scanned
    for offset in range(LEAF_SIZE):
        scanned[offset] = 0
    for group in range(len(query) // COLUMNS_AT_ONCE):
        a, b, c, d = 4 * group, 4 * group + 1, 4 * group + 2, 4 * group + 3
        at_a, at_b, at_c, at_d = query[a], query[b], query[c], query[d]
        cap_a, cap_b, cap_c, cap_d = caps[a], caps[b], caps[c], caps[d]
        for offset in range(cells.shape[1]):
            first = _term(cells[a, offset], at_a, cap_a) + _term(cells[b, offset], at_b, cap_b)
            scanned[offset] += first + (_term(cells[c, offset], at_c, cap_c) + _term(cells[d, offset], at_d, cap_d))
    is_near = False
    for offset in range(cells.shape[1]):
        is_near |= scanned[offset] <= limit
    return is_near


@step
def _term(cell: np.float32, value: np.float32, cap: np.float32) -> np.float32:
    square = (cell - value) * (cell - value)
    return square if square < cap else cap


@step
def _replace_top(heap: Singles, value: np.float32) -> None:
    place, child = 0, 1
    while child < len(heap):
        child += heap[np.uintp(min(child + 1, len(heap) - 1))] > heap[np.uintp(child)]
        if heap[np.uintp(child)] <= value:
            break
        heap[np.uintp(place)] = heap[np.uintp(child)]
        place, child = child, 2 * child + 1
    heap[np.uintp(place)] = value


@step
def _sort(keys: Floats, items: Ints, length: int) -> None:
    """Shell sort, which allocates nothing and is quick on short lists."""
    for gap in SHELL_GAPS:
        for position in range(gap, length):
            key, item, place = keys[position], items[position], position
            while place >= gap and keys[np.uintp(place - gap)] > key:
                keys[np.uintp(place)], items[np.uintp(place)] = (
                    keys[np.uintp(place - gap)],
                    items[np.uintp(place - gap)],
                )
                place -= gap
            keys[np.uintp(place)], items[np.uintp(place)] = key, item


@lean_kernel
def _fill(index: Index, values: Floats) -> None:
    for node in range(len(index.start)):
        start, end = index.start[node], index.end[node]
        if end - start <= LEAF_SIZE:
            for position in range(start, end):
                for column in range(len(index.caps)):
                    cell = index.coordinates[index.order[position], column]
                    index.leaves[start // LEAF_SIZE, column, position - start] = cell
            continue
        column = _widest_column(index, start, end)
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
def _widest_column(index: Index, start: int, end: int) -> int:
    """Judged on a few pairs of points. Absolute differences, so that one outlier does not choose the column."""
    widest, greatest, stride = 0, -1.0, (end - start) // SPREAD_SAMPLES
    for column in range(len(index.caps)):
        spread, cap = 0.0, np.sqrt(index.caps[column])
        for pair in range(SPREAD_SAMPLES // 2):
            one, other = index.order[start + pair * stride], index.order[end - 1 - pair * stride]
            spread += min(abs(index.coordinates[one, column] - index.coordinates[other, column]), cap)
        if spread > greatest:
            widest, greatest = column, spread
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
