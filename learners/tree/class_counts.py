"""The classes of each node's rows. Only those present are listed, since most nodes hold few of many."""

from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import lean_kernel, step


class ClassCounts(NamedTuple):
    """Node i has the entries from `first[i]` to `first[i + 1]`, by rising label."""

    first: Ints  # (nodes + 1,)
    label: Ints  # (entries, or more,)
    weight: Floats  # (entries, or more,)


def empty_counts(n_nodes: int, n_entries: int) -> ClassCounts:
    """One entry is spare: it takes the writes of a loop that advances only on classes that are present."""
    first = np.empty(n_nodes + 1, np.intp)
    first[0] = 0
    return ClassCounts(first, np.empty(n_entries + 1, np.int32), np.empty(n_entries + 1))


def count_classes(
    members: Ints, start: Ints, end: Ints, classes: Ints, weights: Ints | Floats, n_classes: int
) -> tuple[ClassCounts, Floats]:
    """The counts and the weight of nodes that each hold a stretch of `members`."""
    counts, weight = empty_counts(len(start), np.minimum(end - start, n_classes).sum()), np.empty(len(start))
    _count_stretches(members, start, end, classes, weights, np.empty(n_classes), counts, weight)
    return counts, weight


@lean_kernel
def _count_stretches(
    members: Ints,
    start: Ints,
    end: Ints,
    classes: Ints,
    weights: Ints | Floats,
    tally: Ints | Floats,
    counts: ClassCounts,
    weight: Floats,
) -> None:
    """`start`, `end` and `weight` are (nodes,). Fills the last two arguments."""
    for node in range(len(start)):
        weight[node] = append_counts(counts, node, members[start[node] : end[node]], classes, weights, tally)


@step
def append_counts(
    counts: ClassCounts, node: int, rows: Ints, classes: Ints, weights: Ints | Floats, tally: Ints | Floats
) -> float:
    """List the classes of `rows` after those of the node before, and return their weight.

    `classes` and `weights` are (table rows,). `tally` (classes,) is only room to work in.
    """
    for label in range(len(tally)):
        tally[label] = 0
    for row in rows:
        tally[np.uint32(classes[row])] += weights[row]
    entry, weight = counts.first[node], 0
    for label in range(len(tally)):
        counts.label[np.uintp(entry)], counts.weight[np.uintp(entry)] = label, tally[label]
        entry += tally[label] > 0
        weight += tally[label]
    counts.first[node + 1] = entry
    return float(weight)
