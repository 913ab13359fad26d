"""Hands a node's rows and its histogram on to its children."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import as_int, step
from learners.tree.growing.columns import Columns
from learners.tree.growing.state import Histograms, Node, Partition, Rows


@step
def group_rows_by_child(rows: Rows, partition: Partition, node: Node, n_children: int) -> None:
    """Group the node's rows by child, keeping their order. Fills `child_bounds` and `new_position`."""
    members, bounds, spare = rows.members[node.start : node.end], partition.child_bounds, partition.spare
    children, new_position = (
        partition.child_of_position[node.start : node.end],
        partition.new_position[node.start : node.end],
    )
    if n_children == 2:  # whose places are counted in registers
        n_right = 0
        for index in range(len(members)):
            n_right += children[index]
        bounds[0], bounds[1], bounds[2] = node.start, node.end - n_right, node.end
        left, right = node.start, node.end - n_right
        for index in range(len(members)):
            is_right = as_int(children[index])
            new_position[index], spare[index] = left + is_right * (right - left), members[index]
            left, right = left + 1 - is_right, right + is_right
    else:
        for child in range(n_children + 2):
            bounds[child] = node.start if child < 2 else 0
        for child in children:
            bounds[child + np.uintp(2)] += 1
        for child in range(n_children):
            bounds[child + 2] += bounds[child + 1]
        for index in range(len(members)):
            new_position[index], spare[index] = bounds[children[index] + np.uintp(1)], members[index]
            bounds[children[index] + np.uintp(1)] += 1
    for index in range(len(members)):
        rows.members[new_position[index]] = spare[index]


@step
def group_order_by_child(order: Ints, partition: Partition, n_children: int) -> None:
    """Do the same to the node's stretch of one of `rows.orders`."""
    new_position, spare, bounds = partition.new_position, partition.spare, partition.child_bounds
    n_kept = n_moved = 0
    if n_children == 2:
        first_right = bounds[1]
        # Writing each position to both sides avoids a branch that cannot be predicted.
        for index in range(len(order)):
            position = new_position[order[index]]
            order[np.uintp(index - n_moved)] = spare[np.uintp(n_moved)] = position
            n_moved += position >= first_right
        n_kept = len(order) - n_moved
    else:
        free = partition.child_cursors
        for child in range(n_children):
            free[child] = bounds[child] - bounds[0]
        for position in order:
            spare[free[partition.child_of_position[position]]] = new_position[position]
            free[partition.child_of_position[position]] += 1
    moved = order[n_kept:]
    for index in range(len(moved)):
        moved[index] = spare[index]


@step
def take_from_histogram(
    members: Ints, present: Ints, columns: Columns, rows: Rows, histograms: Histograms, start: int, end: int, top: int
) -> tuple[int, int]:
    """Take `members` out of the list from `start` to `end`, into a new list at `top`. Returns both lists' ends.

    The largest child keeps what is left of its parent's list, so its rows are never read. `present` lists the
    slots that the parent uses.
    """
    bins, statistics, tally, first_bin = histograms.bins, histograms.statistics, histograms.tally, columns.first_bin
    is_regression = len(rows.values) > 0
    for row in members:
        codes, weight = columns.codes[row], np.float64(rows.weights[row])
        if is_regression:
            weighted_value = weight * rows.values[row]
            for place in range(len(codes)):
                tally[first_bin[place] + codes[place], 0] += weight
                tally[first_bin[place] + codes[place], 1] += weighted_value
        else:
            slot = np.uintp(rows.classes[row] + 1)
            for place in range(len(codes)):
                tally[first_bin[place] + codes[place], slot] += weight

    # Most nodes use just two slots, which are worth handling outside a loop.
    first, second, others = present[0], np.uint32(0) if is_regression else present[-1], present[1:-1]
    kept = start
    for entry in range(start, end):
        bin_number = bins[np.uintp(entry)]
        moved, source = tally[bin_number], statistics[np.uintp(entry)]
        taken, rest, weight = statistics[np.uintp(top)], statistics[np.uintp(kept)], source[0]
        taken_weight = _move(first, moved, source, taken, rest) * (not is_regression)
        taken_weight += _move(second, moved, source, taken, rest)
        for slot in others:
            taken_weight += _move(slot, moved, source, taken, rest)
        taken[0], rest[0] = taken_weight, weight - taken_weight
        bins[np.uintp(top)] = bins[np.uintp(kept)] = bin_number
        top += taken_weight > 0
        kept += weight > taken_weight
    return kept, top


@step
def _move(slot: np.uint32, moved: Floats, source: Floats, taken: Floats, rest: Floats) -> float:
    amount: float = moved[slot]
    moved[slot], taken[slot], rest[slot] = 0.0, amount, source[slot] - amount
    return amount
