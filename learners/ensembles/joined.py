"""Predicts with many small trees in one step, since each call of a kernel costs more than a small tree's walk."""

from collections.abc import Iterator, Sequence

import numpy as np

from learners.core import contract
from learners.core.arrays import Floats, Ints
from learners.tree.model import TreeModel
from learners.tree.outputs import NodeOutputs, SparseOutputs
from learners.tree.structure import LEAF, Branches, descend

# Joining trees copies them, which pays only while they are small.
MOST_NODES_JOINED = 2**14


def outputs_of_members(members: Sequence[TreeModel], x: Floats) -> Iterator[Floats]:
    """(some members, rows, n_outputs), for one run of members after another."""
    most_members = contract.CHUNK_CELLS // max(1, len(x) * members[0].outputs.shape[1])
    n_joined = min(most_members, MOST_NODES_JOINED // max(len(member.column) for member in members))
    if n_joined < 2 or not _can_join(members[0].outputs):
        yield from (member.predict(x)[None] for member in members)
        return
    for start in range(0, len(members), n_joined):
        some = members[start : start + n_joined]
        tree, roots = _joined_branches([member.branches for member in some])
        nodes = np.repeat(roots, len(x))
        descend(tree, tree.column != LEAF, x, np.tile(np.arange(len(x)), len(some)), nodes)
        outputs = _joined_outputs([member.outputs for member in some])
        yield outputs[nodes].reshape(len(some), len(x), outputs.shape[1])


def _can_join(outputs: NodeOutputs) -> bool:
    """Each smoothed tree has an imaginary row of its own."""
    return not isinstance(outputs, SparseOutputs) or outputs.imaginary_row is None


def _joined_branches(trees: list[Branches]) -> tuple[Branches, Ints]:
    """One array for each field, and the roots' places in them."""
    joined = Branches._make(map(np.concatenate, zip(*trees, strict=True)))
    n_nodes = np.array([len(tree.column) for tree in trees])
    n_routes = np.array([len(tree.route_level) for tree in trees])
    roots, first_routes = np.cumsum(n_nodes) - n_nodes, np.repeat(np.cumsum(n_routes) - n_routes, n_nodes)
    joined.first_child[:] += np.repeat(roots, n_nodes)
    joined.route_start[:] += first_routes
    joined.route_end[:] += first_routes
    return joined, roots


def _joined_outputs(outputs: list[NodeOutputs]) -> NodeOutputs:
    sparse = [each for each in outputs if isinstance(each, SparseOutputs)]
    if len(sparse) < len(outputs):
        return np.concatenate([each[np.arange(each.shape[0])] for each in outputs])
    sizes = np.concatenate([each.first[1:] - each.first[:-1] for each in sparse])
    label, value = np.concatenate([each.label for each in sparse]), np.concatenate([each.value for each in sparse])
    return SparseOutputs(np.append(0, np.cumsum(sizes)).astype(np.int32), label, value, sparse[0].n_classes)
