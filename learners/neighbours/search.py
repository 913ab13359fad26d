"""An exact search for the nearest points.

With few columns the tree skips most leaves; with many it comes down to a quick scan of all of them. The scan is in
single precision and only makes a shortlist, with a margin for its rounding. The shortlist is measured in full.
A few queries that lie close together walk the tree as one batch, so that each leaf is fetched from memory once.
"""

from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel, step
from learners.neighbours.index import COLUMNS_AT_ONCE, LEAF_SIZE, Index, Singles

SINGLE_ROUNDING = 2.0**-23
LEAST_MARGIN = 1e-18  # its square is the least that single precision holds
BATCH = 8
HALVINGS = 10
DEEPEST = 64
SHELL_GAPS = (40423, 8929, 1750, 301, 57, 13, 4, 1)


class Shortlists(NamedTuple):
    """One thread's working memory."""

    queries: Singles  # (BATCH, padded columns)
    margin: Floats  # (BATCH,): what rounding to single precision can have moved a query and a point near it
    limit: Floats  # (BATCH,): no point farther than this can be among the nearest
    listed: Ints  # (BATCH, points): places in the index's order
    rough: Singles  # (BATCH, points): the squared distances of those listed
    n_listed: Ints  # (BATCH,)
    trim_at: Ints  # (BATCH,)
    bounds: Floats  # (BATCH, DEEPEST): for each pending node, the least distance that a point in it can have
    pending: Ints  # (DEEPEST,)
    scanned: Singles  # (LEAF_SIZE,)
    found: Ints  # (points,)
    distances: Floats  # (points,)


def shortlists_for(index: Index) -> Shortlists:
    n_points = len(index.order)
    return Shortlists(
        queries=np.zeros((BATCH, len(index.leaf_caps)), np.float32),
        margin=np.empty(BATCH),
        limit=np.empty(BATCH),
        listed=np.empty((BATCH, n_points), np.int32),
        rough=np.empty((BATCH, n_points), np.float32),
        n_listed=np.empty(BATCH, np.intp),
        trim_at=np.empty(BATCH, np.intp),
        bounds=np.empty((BATCH, DEEPEST)),
        pending=np.empty(DEEPEST, np.intp),
        scanned=np.empty(LEAF_SIZE, np.float32),
        found=np.empty(n_points, np.intp),
        distances=np.empty(n_points),
    )


def in_tree_order(index: Index, queries: Floats) -> Ints:
    """An order of the queries in which those of a batch lie close together."""
    starts = np.empty(len(queries), np.intp)
    _find_leaves(index, queries, starts)
    return np.argsort(starts)


@lean_kernel
def _find_leaves(index: Index, queries: Floats, starts: Ints) -> None:
    """For `queries` (rows, columns), fill `starts` (rows,) with the start of the leaf that each falls in."""
    for row in range(len(queries)):
        node = 0
        while index.end[node] - index.start[node] > LEAF_SIZE:
            left = 2 * node + 1
            node = left + (queries[row, index.column[left]] > index.extent[left, 1])
        starts[row] = index.start[node]


@step
def shortlist(index: Index, queries: Floats, n_wanted: int, lists: Shortlists) -> None:
    """For `queries` (up to BATCH, columns), list at least the `n_wanted` nearest points and all tied with the last."""
    for member in range(len(queries)):
        length = 0.0
        for column in range(queries.shape[1]):
            lists.queries[member, column] = queries[member, column]
            length += queries[member, column] ** 2 * np.isinf(index.caps[column])
        lists.margin[member] = 4 * SINGLE_ROUNDING * np.sqrt(length) + LEAST_MARGIN
        lists.limit[member], lists.bounds[member, 0] = np.inf, 0.0
        lists.n_listed[member], lists.trim_at[member] = 0, n_wanted
    lists.pending[0], top = 0, 0
    while top >= 0:
        node = np.uintp(lists.pending[top])
        if index.end[node] - index.start[node] > LEAF_SIZE:
            top += 1 if _open(index, queries, top, lists) else -1
            continue
        for member in range(len(queries)):
            if lists.bounds[member, np.uintp(top)] <= lists.limit[member]:
                _list_leaf(index, node, member, lists)
                if lists.n_listed[member] >= lists.trim_at[member]:
                    _trim(lists, member, n_wanted)
        top -= 1


@step
def measure(index: Index, query: Floats, member: int, n_wanted: int, lists: Shortlists) -> int:
    """Put a member's shortlist in `lists.found` and `lists.distances`, nearest first, and return its length."""
    _trim(lists, member, n_wanted)
    n_found: int = lists.n_listed[member]
    for position in range(n_found):
        lists.found[position] = point = index.order[np.uintp(lists.listed[member, position])]
        lists.distances[position] = _squared_distance(query, index.coordinates[np.uintp(point)], index.caps)
    _sort(lists.distances, lists.found, n_found)
    return n_found


@step
def _squared_distance(one: Floats, other: Floats, caps: Floats) -> float:
    """Two sums, so that each addition need not wait for the last."""
    this, that = 0.0, 0.0
    for column in range(len(caps)):
        square = (one[column] - other[column]) ** 2
        this, that = that, this + (square if square < caps[column] else caps[column])
    return this + that


@step
def _open(index: Index, queries: Floats, top: int, lists: Shortlists) -> bool:
    """Replace the top pending node with its children, the nearer on top, if any query needs it."""
    here, above, bounds = np.uintp(top), np.uintp(top + 1), lists.bounds
    left, is_needed, lean = 2 * lists.pending[here] + 1, False, 0.0
    for member in range(len(queries)):
        bound = bounds[member, here]
        bounds[member, above] = bound
        if bound <= lists.limit[member]:
            to_left, to_right = _farther_by(index, left, queries[member]), _farther_by(index, left + 1, queries[member])
            bounds[member, here], bounds[member, above] = bound + to_left, bound + to_right
            is_needed, lean = True, lean + to_left - to_right
    lists.pending[here], lists.pending[above] = left + (lean < 0), left + (lean >= 0)
    for member in range(len(queries) if lean < 0 else 0):
        bounds[member, here], bounds[member, above] = bounds[member, above], bounds[member, here]
    return is_needed


@step
def _farther_by(index: Index, node: int, query: Floats) -> float:
    """How much the least possible squared distance grows from the parent to this node."""
    column, extent = np.uintp(index.column[np.uintp(node)]), index.extent[np.uintp(node)]
    value, cap = query[column], index.caps[column]
    now = max(extent[0] - value, value - extent[1], 0.0)
    before = max(extent[2] - value, value - extent[3], 0.0)
    growth: float = min(now * now, cap) - min(before * before, cap)
    return growth


@step
def _list_leaf(index: Index, node: np.uintp, member: int, lists: Shortlists) -> None:
    start, size, n_listed = index.start[node], index.end[node] - index.start[node], lists.n_listed[member]
    scanned, limit, is_near = lists.scanned, np.float32(lists.limit[member]), False
    _scan(index.leaves[np.uintp(start // LEAF_SIZE)], index.leaf_caps, lists.queries[member], scanned)
    for offset in range(size):
        is_near |= scanned[offset] <= limit
    for offset in range(size if is_near else 0):
        lists.listed[member, np.uintp(n_listed)] = start + offset
        lists.rough[member, np.uintp(n_listed)] = distance = scanned[offset]
        n_listed += distance <= limit
    lists.n_listed[member] = n_listed


@step
def _scan(cells: Singles, caps: Singles, query: Singles, distances: Singles) -> None:
    """From a leaf's `cells` (padded columns, LEAF_SIZE) to its squared `distances` (LEAF_SIZE,).

    Four columns to a pass, so that the sums are stored less often.
    """
    for offset in range(LEAF_SIZE):
        distances[offset] = 0
    for group in range(len(query) // COLUMNS_AT_ONCE):
        a = group * COLUMNS_AT_ONCE
        b, c, d = a + 1, a + 2, a + 3
        at_a, at_b, at_c, at_d = query[a], query[b], query[c], query[d]
        cap_a, cap_b, cap_c, cap_d = caps[a], caps[b], caps[c], caps[d]
        for offset in range(len(distances)):
            first = _term(at_a - cells[a, offset], cap_a) + _term(at_b - cells[b, offset], cap_b)
            second = _term(at_c - cells[c, offset], cap_c) + _term(at_d - cells[d, offset], cap_d)
            distances[offset] += first + second


@step
def _term(difference: np.float32, cap: np.float32) -> np.float32:
    square = difference * difference
    return square if square < cap else cap


@step
def _trim(lists: Shortlists, member: int, n_wanted: int) -> None:
    """Tighten a member's limit, and drop from its list what lies beyond."""
    listed, rough = lists.listed[member], lists.rough[member, : lists.n_listed[member]]
    stretch = 1 + (lists.queries.shape[1] + 8) * SINGLE_ROUNDING
    limit = min(lists.limit[member], ((np.sqrt(_enough(rough, n_wanted)) + lists.margin[member]) * stretch) ** 2)
    n_kept = 0
    for position in range(len(rough)):
        distance = rough[position]
        listed[np.uintp(n_kept)], rough[np.uintp(n_kept)] = listed[position], distance
        n_kept += distance <= limit
    lists.limit[member], lists.n_listed[member], lists.trim_at[member] = limit, n_kept, n_kept * 3 // 2 + 1


@step
def _enough(distances: Singles, n_wanted: int) -> float:
    """A distance within which lie `n_wanted` of these and not many more. Counting is quicker than sorting."""
    low, high = np.float32(0), np.float32(0)
    for position in range(len(distances)):
        high = distances[position] if distances[position] > high else high
    for _ in range(HALVINGS):
        middle, n_within = (low + high) * np.float32(0.5), 0
        for position in range(len(distances)):
            n_within += distances[position] <= middle
        low, high = (low, middle) if n_within >= n_wanted else (middle, high)
        if n_wanted <= n_within <= n_wanted + 3:
            break
    return np.float64(high)


@step
def _sort(keys: Floats, items: Ints, length: int) -> None:
    """Shell sort, which allocates nothing. Wide gaps do not pay on a short list."""
    for gap in SHELL_GAPS:
        for position in range(gap, length if gap == 1 or length > 100 else 0):
            key, item, place = keys[position], items[position], position
            while place >= gap and keys[np.uintp(place - gap)] > key:
                earlier = np.uintp(place - gap)
                keys[np.uintp(place)], items[np.uintp(place)] = keys[earlier], items[earlier]
                place -= gap
            keys[np.uintp(place)], items[np.uintp(place)] = key, item
