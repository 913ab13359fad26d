"""What each node of a tree predicts, in a form that grows with the rows rather than with nodes x classes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from learners.core import contract
from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel
from learners.core.loss import TIE, CostLoss
from learners.store.parts import Part, check_array, check_indices
from learners.tree.structure import joined_ranges


@dataclass(frozen=True, eq=False)
class SparseOutputs(Part):
    """A (nodes, classes) matrix without its zeros. Node i has the entries from `first[i]` to `first[i + 1]`."""

    kind: ClassVar[str] = "sparse_outputs"

    first: Ints  # (nodes + 1,)
    label: Ints  # (entries,): rising within a node
    value: Floats  # (entries,)
    n_classes: int
    # (classes,). If given, the values are counts: this is added to a node's, and the result scaled to sum to 1.
    imaginary_row: Floats | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.first) - 1, self.n_classes

    def __getitem__(self, nodes: Ints) -> Floats:
        """(nodes, classes)"""
        return self.of_classes(nodes, range(self.n_classes))

    def of_classes(self, nodes: Ints, classes: range) -> Floats:
        """(nodes, those classes)"""
        outputs, sums = np.zeros((len(nodes), len(classes))), np.empty(len(nodes))
        _fill(self.first, self.label, self.value, nodes.astype(np.intp, copy=False), classes.start, outputs, sums)
        if self.imaginary_row is not None:
            outputs += self.imaginary_row[classes.start : classes.stop]
            outputs /= sums[:, None] + 1
        return outputs

    @cached_property
    def most_probable(self) -> Ints:
        """(nodes,)"""
        decisions = np.zeros(self.shape[0], np.int32)
        _find_most_probable(self.first, self.label, self.value, decisions)
        return decisions

    def of_entries(self) -> Floats:
        """(entries,): the output for each node and class that is listed."""
        if self.imaginary_row is None:
            return self.value
        node = np.repeat(np.arange(self.shape[0]), np.diff(self.first))
        return (self.value + self.imaginary_row[self.label]) / (np.bincount(node, self.value)[node] + 1)

    def sums_of_squares(self) -> Floats:
        """(nodes,): over all the classes, listed or not."""
        node, n_nodes = np.repeat(np.arange(self.shape[0]), np.diff(self.first)), self.shape[0]
        if self.imaginary_row is None:
            return np.bincount(node, self.value**2, n_nodes).astype(np.float64)
        listed = np.bincount(node, self.value * (self.value + 2 * self.imaginary_row[self.label]), n_nodes)
        squares: Floats = (listed + (self.imaginary_row**2).sum()) / (np.bincount(node, self.value, n_nodes) + 1) ** 2
        return squares

    def of_nodes(self, nodes: Ints) -> Self:
        sizes = np.diff(self.first)[nodes]
        entries = joined_ranges(self.first[nodes], sizes)
        first = np.append(0, np.cumsum(sizes)).astype(np.int32)
        return replace(self, first=first, label=self.label[entries], value=self.value[entries])

    def check(self) -> None:
        check_array("first", self.first, (None,), np.int32)
        if not len(self.first) or self.first[0] != 0 or (self.first[1:] < self.first[:-1]).any():
            raise ValueError("the tree's outputs are out of order")
        check_indices("label", self.label, (int(self.first[-1]),), self.n_classes)
        check_array("value", self.value, self.label.shape)
        if self.imaginary_row is not None:
            check_array("imaginary_row", self.imaginary_row, (self.n_classes,))


# Either is indexed by an array of nodes. Amounts have a plain (nodes, 1) array, and so have format-1 trees of classes.
NodeOutputs = SparseOutputs | Floats


def in_chunks(n_items: int, cells_per_item: int) -> Iterator[range]:
    """Consecutive ranges that cover the items, each small enough to be held in full."""
    size = max(1, contract.CHUNK_CELLS // cells_per_item)
    return (range(start, min(start + size, n_items)) for start in range(0, n_items, size))


def node_chunks(outputs: NodeOutputs) -> Iterator[Ints]:
    return (np.arange(nodes.start, nodes.stop) for nodes in in_chunks(outputs.shape[0], outputs.shape[1]))


def decisions_of(outputs: SparseOutputs, loss: CostLoss) -> Ints:
    """(nodes,)"""
    if loss.name != "zero_one":
        return np.concatenate([loss.decide(outputs[nodes]) for nodes in node_chunks(outputs)])
    return outputs.most_probable


@lean_kernel
def _find_most_probable(first: Ints, label: Ints, value: Floats, decisions: Ints) -> None:
    """Fills `decisions` (nodes,) as zero-one loss would decide, without a look at the classes that are absent."""
    for node in range(len(decisions)):
        top = 0.0
        for entry in range(first[node], first[node + 1]):
            if value[np.uintp(entry)] > top + TIE:
                top, decisions[node] = value[np.uintp(entry)], label[np.uintp(entry)]


@lean_kernel
def _fill(first: Ints, label: Ints, value: Floats, nodes: Ints, lowest: int, outputs: Floats, sums: Floats) -> None:
    """`outputs` (nodes, classes from `lowest` on) gets the entries that fall in it, and `sums` (nodes,) all of them."""
    for index in range(len(nodes)):
        node, total = np.uintp(nodes[index]), 0.0
        for entry in range(first[node], first[node + np.uintp(1)]):
            column = label[np.uintp(entry)] - lowest
            total += value[np.uintp(entry)]
            if 0 <= column < outputs.shape[1]:
                outputs[index, np.uintp(column)] = value[np.uintp(entry)]
        sums[index] = total
