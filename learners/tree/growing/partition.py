"""Hands a node's rows on to its children."""

import numpy as np

from learners.core.arrays import Ints
from learners.core.compiled import as_int, step
from learners.tree.growing.state import Node, Partition, Rows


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
