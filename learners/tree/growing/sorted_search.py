"""The best threshold of a sorted column: one pass over the node's rows, in constant time for each.

`order` (the node's members,) lists their positions by rising value. `ranks` (rows,) is equal where values are equal.
"""

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Ints
from learners.core.compiled import as_int, step
from learners.tree.growing.columns import MISSING_RANK
from learners.tree.growing.n_log_n import n_log_n
from learners.tree.growing.one_target import gain_of, may_beat
from learners.tree.growing.state import Node, Rows, SplitSearch

# A scan reads targets in random order. Those of this many rows no longer stay in the processor's cache.
MANY_ROWS = 2**15
MOST_SHARED_WEIGHT = 127


@step
def shares_targets(rows: Rows, start: int, end: int, n_present: int) -> bool:
    """Whether a byte is to stand for each row's weight and class, which are of few kinds in a node of two classes."""
    if end - start < MANY_ROWS or n_present != 2 or not len(rows.orders):
        return False
    for row in rows.members[start:end]:
        if rows.weights[row] > MOST_SHARED_WEIGHT or rows.weights[row] != as_int(rows.weights[row]):
            return False
    return True


@step
def prepare_scans(rows: Rows, search: SplitSearch, node: Node) -> None:
    for slot in search.present[: node.n_present]:
        search.node_counts[slot - 1] = search.totals[slot] if node.n_present > 2 else 0
    members, targets = rows.members[node.start : node.end], search.targets
    for index in range(len(members)):
        row, entry = members[index], np.uintp(node.start + index)
        if node.n_present > 2:
            targets[entry] = complex(rows.weights[row], rows.classes[row])
        else:
            target = rows.values[row] if len(rows.values) else np.float64(rows.classes[row] + 1 == search.present[0])
            if node.shares_targets:
                search.kinds[entry] = kind = np.uintp(2 * rows.weights[row] + target)
                entry = kind
            targets[entry] = complex(rows.weights[row], rows.weights[row] * (target - node.mean))


@step
def is_tied(ranks: Ints, rows: Rows, position: int, other: int) -> bool:
    return bool(ranks[rows.members[position]] == ranks[rows.members[other]])


@step
def known_end(order: Ints, ranks: Ints, rows: Rows) -> int:
    end = len(order)
    while end > 0 and ranks[rows.members[order[end - 1]]] == MISSING_RANK:
        end -= 1
    return end


@step
def search_sorted(
    order: Ints, ranks: Ints, rows: Rows, search: SplitSearch, node: Node, entropy: bool, least: float, bar: float
) -> tuple[float, int, bool, float]:
    """(gain, rows of `order` before the cut, whether missing cells join them, the left weight).

    Only a gain above `bar` counts, with a weight of at least `least` on each side; the cut is 0 if there is none.
    """
    known = known_end(order, ranks, rows)
    best_gain, best_cut, best_missing_left, best_weight = 0.0, 0, False, 0.0
    for turn in range(2 if known < len(order) else 1):
        scanned = order[:known] if turn else order
        already_left = order[known:] if turn else order[:0]
        scan = scanned, already_left, ranks, rows, search, node, entropy, least, bar
        if node.n_present > 2:
            gain, cut, weight = _scan_classes(*scan)
        elif node.shares_targets:
            gain, cut, weight = _scan_one_target(search.kinds, *scan)
        else:
            gain, cut, weight = _scan_one_target(None, *scan)
        if cut:
            best_gain, best_cut, best_missing_left, best_weight = gain, cut, turn == 1, weight
            bar = gain + node.tolerance
    return best_gain, best_cut, best_missing_left, best_weight


@step
def _scan_one_target(
    kinds: Ints | None,
    order: Ints,
    already_left: Ints,
    ranks: Ints,
    rows: Rows,
    search: SplitSearch,
    node: Node,
    entropy: bool,
    least: float,
    bar: float,
) -> tuple[float, int, float]:
    weight = left_sum = 0.0
    for position in already_left:
        target = _target_at(position, kinds, search.targets)
        weight, left_sum = weight + target.real, left_sum + target.imag
    best_gain, best_cut, best_weight = 0.0, 0, 0.0
    for index in range(len(order) - 1):
        position = order[index]
        target = _target_at(position, kinds, search.targets)
        weight, left_sum = weight + target.real, left_sum + target.imag
        if may_beat(left_sum, weight, node, bar):
            gain = gain_of(left_sum, weight, node, search.n_log_n, entropy)
            if (
                gain > bar
                and least <= weight <= node.weight - least
                and not is_tied(ranks, rows, position, order[index + 1])
            ):
                best_gain, best_cut, best_weight = gain, index + 1, weight
                bar = gain + node.tolerance
    return best_gain, best_cut, best_weight


@step
def _target_at(position: np.uint32, kinds: Ints | None, targets: NDArray[np.complex128]) -> complex:
    target: complex = targets[position] if kinds is None else targets[kinds[position]]
    return target


@step
def _scan_classes(
    order: Ints,
    already_left: Ints,
    ranks: Ints,
    rows: Rows,
    search: SplitSearch,
    node: Node,
    entropy: bool,
    least: float,
    bar: float,
) -> tuple[float, int, float]:
    """Three classes or more. Moving a row changes one class, so one term in each side's sum over classes."""
    left, whole, terms, table = search.left_counts, search.node_counts, search.class_terms, search.n_log_n
    as_weight = left.dtype.type
    total = as_weight(node.weight)
    weight = left_squares = right_squares = as_weight(0)
    for slot in search.present[: node.n_present]:
        left[slot - 1], terms[slot - 1] = 0, n_log_n(table, whole[slot - 1]) if entropy else 0.0
        right_squares += whole[slot - 1] * whole[slot - 1]
    unsplit = n_log_n(table, total) if entropy else -right_squares / total
    logs_gained = 0.0
    best_gain, best_cut, best_weight = 0.0, 0, 0.0
    for index in range(-len(already_left), len(order) - 1):
        position = already_left[index] if index < 0 else order[np.uintp(index)]
        label, moved = np.uintp(as_int(search.targets[position].imag)), as_weight(search.targets[position].real)
        on_left = left[label]
        on_right = whole[label] - on_left
        left[label] = on_left + moved
        weight += moved
        if entropy:
            term = n_log_n(table, on_left + moved) + n_log_n(table, on_right - moved)
            logs_gained += term - terms[label]
            terms[label] = term
            gain = unsplit + logs_gained - n_log_n(table, weight) - n_log_n(table, total - weight)
        else:
            left_squares += moved * (2 * on_left + moved)
            right_squares -= moved * (2 * on_right - moved)
            # Rounding errors from heavy rows could outweigh a few light ones that are left.
            capped = min(right_squares, (total - weight) * (total - weight))
            on_both = float(left_squares) * (total - weight) + float(capped) * weight
            gain = unsplit + on_both / (weight * (total - weight))
        if (
            gain > bar
            and index >= 0
            and not is_tied(ranks, rows, position, order[index + 1])
            and least <= weight <= total - least
        ):
            best_gain, best_cut, best_weight = gain, index + 1, float(weight)
            bar = gain + node.tolerance
    return best_gain, best_cut, best_weight
