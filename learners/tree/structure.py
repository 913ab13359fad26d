"""A tree as arrays, and how a row finds its way down."""

from typing import NamedTuple

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.compiled import lean_kernel, step
from learners.core.schema import Schema

LEAF = -1
# Each step of a row waits for memory. Where rows take their steps in turn, those waits overlap.
ROWS_ABREAST = 32


class Branches(NamedTuple):
    """(nodes,), but for the last two. The root is first. A node's children are consecutive, and come after it."""

    column: Ints  # LEAF at a leaf
    threshold: Floats  # values up to it take child 0 and larger ones child 1; NaN for a nominal column
    first_child: Ints
    n_children: Ints
    fallback: Ints  # the child for a missing cell, and for any level without a route
    route_start: Ints
    route_end: Ints
    route_level: Ints  # (routes,): within a node, by rising level
    route_child: Ints  # (routes,)


@step
def next_node(tree: Branches, node: np.uintp, x: Floats, row: np.uintp) -> np.uintp:
    value, threshold = x[row, np.uintp(tree.column[node])], tree.threshold[node]
    if np.isnan(value):
        child = tree.fallback[node]
    elif np.isnan(threshold):
        route, span = np.intp(tree.route_start[node]), tree.route_end[node] - tree.route_start[node]
        while span > 1:
            half = span >> 1
            route += half * (tree.route_level[np.uintp(route + half)] <= value)
            span -= half
        child = tree.route_child[route] if span == 1 and tree.route_level[route] == value else tree.fallback[node]
    else:
        child = np.int32(value > threshold)
    return np.uintp(tree.first_child[node] + child)


def descend(tree: Branches, is_split: Flags, x: Floats, rows: Ints, nodes: Ints) -> None:
    """Move each of `rows` from its entry in `nodes` down to the first node that is not split.

    `is_split` is (nodes,), `x` is (table rows, columns), and `rows` and `nodes` are of one length.
    """
    _descend(tree, is_split, x, rows, nodes, np.empty(ROWS_ABREAST, np.uintp))


@lean_kernel
def _descend(tree: Branches, is_split: Flags, x: Floats, rows: Ints, nodes: Ints, walking: Ints) -> None:
    for start in range(0, len(rows), len(walking)):
        n_walking = 0
        for index in range(start, min(start + len(walking), len(rows))):
            walking[np.uintp(n_walking)] = index
            n_walking += is_split[np.uintp(nodes[np.uintp(index)])]
        while n_walking:
            n_before, n_walking = n_walking, 0
            for place in range(n_before):
                walking[np.uintp(n_walking)] = own = walking[place]
                nodes[own] = node = next_node(tree, np.uintp(nodes[own]), x, np.uintp(rows[own]))
                n_walking += is_split[node]


def leaves_of(tree: Branches, x: Floats, rows: Ints | None = None, is_split: Flags | None = None) -> Ints:
    """Where each row ends, in the whole tree or in the part of it whose nodes are flagged."""
    rows = np.arange(len(x)) if rows is None else rows
    nodes = np.zeros(len(rows), np.intp)
    descend(
        tree, tree.column != LEAF if is_split is None else is_split, np.require(x, np.float64, ["C", "W"]), rows, nodes
    )
    return nodes


def children_reached(tree: Branches, node: int, x: Floats, rows: Ints) -> Ints:
    """The child (0, 1, ...) to which the split of `node` sends each of `rows`, whether or not they reach that node."""
    children = np.empty(len(rows), np.intp)
    _fill_children(tree, node, x, rows, children)
    return children


@lean_kernel
def _fill_children(tree: Branches, node: int, x: Floats, rows: Ints, children: Ints) -> None:
    for index in range(len(rows)):
        children[index] = np.intp(next_node(tree, np.uintp(node), x, np.uintp(rows[index]))) - tree.first_child[node]


def parents_of(tree: Branches) -> Ints:
    """(nodes,). The root is its own parent."""
    parent = np.zeros(len(tree.column), np.intp)
    parent[joined_ranges(tree.first_child, tree.n_children)] = np.repeat(np.arange(len(parent)), tree.n_children)
    return parent


def subtree(tree: Branches, is_split: Flags, root: int = 0) -> tuple[Branches, Ints]:
    """The root and the children of the nodes flagged, as a tree; and the numbers that those nodes had."""
    is_kept = np.zeros(len(is_split), np.bool_)
    is_kept[root] = is_kept[joined_ranges(tree.first_child[is_split], tree.n_children[is_split])] = True
    kept = np.flatnonzero(is_kept)
    split = is_split[kept]
    n_routes = (tree.route_end[kept] - tree.route_start[kept]) * split
    route_end = np.cumsum(n_routes, dtype=np.int32)
    routes = joined_ranges(tree.route_start[kept], n_routes)
    renumbered = np.cumsum(is_kept, dtype=np.int32) - 1
    branches = Branches(
        column=np.where(split, tree.column[kept], np.int32(LEAF)),
        threshold=np.where(split, tree.threshold[kept], np.nan),
        first_child=renumbered[tree.first_child[kept]] * split,
        n_children=tree.n_children[kept] * split,
        fallback=tree.fallback[kept] * split,
        route_start=route_end - n_routes,
        route_end=route_end,
        route_level=tree.route_level[routes],
        route_child=tree.route_child[routes],
    )
    return branches, kept


def check_branches(tree: Branches, schema: Schema) -> None:
    """Raise ValueError unless every walk stays inside the arrays and ends at a leaf."""
    n_nodes, n_routes = len(tree.column), len(tree.route_level)
    for name, array in zip(Branches._fields, tree, strict=True):
        length = n_routes if name in ("route_level", "route_child") else n_nodes
        if array.shape != (length,) or array.dtype != (np.float64 if name == "threshold" else np.int32):
            raise ValueError(f"the tree's array '{name}' has the wrong shape or type")
    nodes = np.flatnonzero(tree.column != LEAF)
    column, n_children, fallback = tree.column[nodes], tree.n_children[nodes], tree.fallback[nodes]
    first, start, end = tree.first_child[nodes].astype(np.intp), tree.route_start[nodes], tree.route_end[nodes]
    in_bounds = (column >= 0) & (column < len(schema.columns)) & (fallback >= 0) & (fallback < n_children)
    in_bounds &= (first > nodes) & (n_children >= 2) & (start >= 0) & (start <= end) & (end <= n_routes)
    if not in_bounds.all() or n_children.sum() != n_nodes - 1 or (end - start).sum() != n_routes:
        raise ValueError("the tree points outside its own arrays")
    if not np.array_equal(np.sort(joined_ranges(first, n_children)), np.arange(1, n_nodes)):
        raise ValueError("the tree's nodes do not each have one parent")
    n_levels = np.array([len(entry.levels or ()) for entry in schema.columns])[column]
    routes, owner = joined_ranges(start, end - start), np.repeat(np.arange(len(nodes)), end - start)
    level, child = tree.route_level[routes], tree.route_child[routes]
    routes_fit = (level >= 0) & (level < n_levels[owner]) & (child >= 0) & (child < n_children[owner])
    if not routes_fit.all() or (np.isnan(tree.threshold[nodes]) != (n_levels > 0)).any():
        raise ValueError("the tree's splits do not fit the columns")


def joined_ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges, one after another."""
    joined: Ints = (starts - (lengths.cumsum() - lengths)).repeat(lengths) + np.arange(lengths.sum())
    return joined
