"""The least loss of a node's rows for each number of leaves.

One leaf costs the node's own risk. A split whose children have a and b leaves costs the least of the one with a, plus
the least of the other with b. In an array of least losses, entry i is for i + 1 leaves; it is infinite if no tree has
that many.
"""

from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import kernel, lean_kernel, step

# A later tree must be better by this share of the loss, so that rounding never decides between equals.
TIED = 1e-10


class Least(NamedTuple):
    """Node i has the losses from `first[i]` to `first[i + 1]`: no more than it has rows, which keeps them few."""

    first: Ints  # (nodes + 1,)
    losses: Floats

    def of(self, node: int) -> Floats:
        return self.losses[self.first[node] : self.first[node + 1]]


@kernel
def least_by_pruning(
    first_child: Ints, n_children: Ints, n_rows: Ints, risk: Floats, most_leaves: int
) -> tuple[Ints, Floats]:
    """The fields of `Least`, among the prunings of one tree. The arguments are (nodes,)."""
    first = np.zeros(len(risk) + 1, np.intp)
    for node in range(len(risk)):
        first[node + 1] = first[node] + min(n_rows[node], most_leaves)
    losses, room = np.full(first[-1], np.inf), np.empty(most_leaves)
    for node in range(len(risk) - 1, -1, -1):
        own = losses[first[node] : first[node + 1]]
        for child in range(first_child[node], first_child[node] + n_children[node]):
            add_child(own, losses[first[child] : first[child + 1]], child == first_child[node], room)
        own[0] = risk[node]
    return first, losses


def least_of_split(children: list[Floats], most_leaves: int) -> Floats:
    """From the least losses of each child, those of all of them together."""
    together, room = np.full(most_leaves, np.inf), np.empty(most_leaves)
    for place, child in enumerate(children):
        add_child(together, child, place == 0, room)
    return together


@lean_kernel
def add_child(together: Floats, child: Floats, is_first: bool, room: Floats) -> None:
    """`together` holds the least losses of the earlier children, and comes to hold those with this child too."""
    for index in range(len(together)):
        room[index] = together[index]
        together[index] = child[index] if is_first and index < len(child) else np.inf
    if is_first:
        return
    for index in range(len(child)):
        if child[index] < np.inf:
            for earlier in range(len(together) - index - 1):
                both = np.uintp(earlier + index + 1)
                together[both] = min(together[both], room[earlier] + child[index])


@lean_kernel
def keep_better(least: Floats, offered: Floats) -> bool:
    """Lowers `least` wherever `offered` is better, and returns whether it was anywhere."""
    has_changed = False
    for index in range(len(least)):
        if is_better(offered[index], least[index]):
            least[index], has_changed = offered[index], True
    return has_changed


@step
def is_better(loss: float, than: float) -> bool:
    return loss + TIED * abs(loss) < than


@kernel
def sizes_worth_having(least: Floats) -> Ints:
    """The numbers of leaves that no smaller tree beats, up to the first that reaches the least loss of all."""
    sizes, best, n_needed = [1], least[0], 1
    for index in range(1, len(least)):
        if not is_better(best, least[index]):
            sizes.append(index + 1)
            if is_better(least[index], best):
                best, n_needed = least[index], len(sizes)
    return np.array(sizes[:n_needed])
