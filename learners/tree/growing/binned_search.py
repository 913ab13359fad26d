"""The best split of a binned column, from the node's histogram.

The column's entries are rows `start` to `end` of `statistics` (entries, slots). They are left in the column's stretch
of `search.arranged`, those of the left side first.
"""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import as_int, step
from learners.levels.columns import FEW_LEVELS
from learners.tree.growing.n_log_n import n_log_n
from learners.tree.growing.one_target import gain_of, may_beat
from learners.tree.growing.state import Node, SplitSearch


@step
def search_binned(
    statistics: Floats,
    start: int,
    end: int,
    is_nominal: bool,
    has_missing: bool,
    search: SplitSearch,
    node: Node,
    entropy: bool,
    least: float,
    bar: float,
) -> tuple[float, int, float]:
    """(gain, entries on the left, their weight). Only a gain above `bar` counts; the cut is 0 if there is none.

    Numbers are cut in order, with missing cells last and then first. Levels are cut in the order of their mean target,
    which finds the best subset for two classes and for regression (Breiman et al., 1984). With more classes, every
    subset of a few levels is tried, and many levels are ordered by their share of each class in turn.
    """
    arranged = search.arranged[start - node.list_start : end - node.list_start]
    size = end - start
    as_levels = is_nominal and size > 2
    if as_levels and node.n_present > 2 and size <= FEW_LEVELS:
        return _best_subset(statistics, start, arranged, search, node, entropy, least, bar)
    n_level_orders = node.n_present if node.n_present > 2 else 1
    n_orders = n_level_orders if as_levels else 1 + (has_missing and size > 2)
    best_gain, best_cut, best_weight, best_turn = 0.0, 0, 0.0, as_int(0)
    for turn in range(n_orders):
        if as_levels:
            _order_levels(statistics, start, arranged, search, turn)
        slot, weight, target_sum = search.present[0], 0.0, 0.0
        if node.n_present > 2:
            clear_left(search, node)
        for index in range(size - 1):
            entry = arranged[index] if as_levels else _in_order(start, size, index, turn)
            if node.n_present > 2:
                weight += _move_left(statistics, entry, 1.0, search, node)
                gain = gain_of_left(weight, search, node, entropy)
            else:
                weight += statistics[entry, 0]
                target_sum += statistics[entry, slot]
                if not may_beat(target_sum - weight * node.mean, weight, node, bar):
                    continue
                gain = gain_of(target_sum - weight * node.mean, weight, node, search.n_log_n, entropy)
            # Missing cells alone on the left have no threshold. The first turn has tried them on the right.
            if gain > bar and least <= weight <= node.weight - least and (as_levels or index >= turn):
                best_gain, best_cut, best_weight, best_turn = gain, index + 1, weight, turn
                bar = gain + node.tolerance
    if best_cut and not as_levels:
        for index in range(size):
            arranged[index] = _in_order(start, size, index, best_turn)
    elif best_cut and best_turn < n_orders - 1:
        _order_levels(statistics, start, arranged, search, best_turn)
    return best_gain, best_cut, best_weight


@step
def _in_order(start: int, size: int, index: int, turn: int) -> np.uint32:
    """By rising value. The second turn starts with the last entry, which holds the missing cells."""
    return np.uint32(start + (index - turn if index >= turn else size - 1))


@step
def branch_per_level(
    statistics: Floats, start: int, end: int, search: SplitSearch, node: Node, entropy: bool, least: float
) -> tuple[float, int, float]:
    """(gain, branches, split information). As in C4.5, two branches must reach `least`; else there are 0."""
    total = node.weight
    gain = node.impurity if entropy else 0.0
    information = total * np.log(total)
    large_enough = 0
    for entry in range(start, end):
        weight = statistics[entry, 0]
        large_enough += weight >= least
        information -= weight * np.log(weight)
        if entropy:
            gain -= n_log_n(search.n_log_n, weight)
        for slot in search.present[: node.n_present]:
            if entropy:
                gain += n_log_n(search.n_log_n, statistics[entry, slot])
            else:
                excess = statistics[entry, slot] - weight * search.totals[slot] / total
                gain += excess * excess / weight
    return gain, end - start if large_enough >= 2 else 0, information


@step
def _best_subset(
    statistics: Floats,
    start: int,
    arranged: Ints,
    search: SplitSearch,
    node: Node,
    entropy: bool,
    least: float,
    bar: float,
) -> tuple[float, int, float]:
    clear_left(search, node)
    weight, subset = 0.0, 0
    best_gain, best_subset, best_weight = 0.0, 0, 0.0
    # Gray code: each subset differs from the one before by one level. The last level stays on the right.
    for number in range(1, 1 << (len(arranged) - 1)):
        level = 0
        while not number >> level & 1:
            level += 1
        subset ^= 1 << level
        weight += _move_left(statistics, np.uint32(start + level), 1.0 if subset >> level & 1 else -1.0, search, node)
        gain = gain_of_left(weight, search, node, entropy)
        if gain > bar and least <= weight <= node.weight - least:
            best_gain, best_subset, best_weight = gain, subset, weight
            bar = gain + node.tolerance
    n_left = 0
    for level in range(len(arranged)):
        on_left = best_subset >> level & 1
        arranged[n_left if on_left else len(arranged) - 1 - (level - n_left)] = start + level
        n_left += on_left
    return best_gain, n_left, best_weight


@step
def _order_levels(statistics: Floats, start: int, arranged: Ints, search: SplitSearch, turn: int) -> None:
    """Each level's place is the number that come before it. Levels are few, and this takes no unpredictable branch."""
    keys, slot = search.keys[: len(arranged)], search.present[turn]
    for index in range(len(keys)):
        keys[index] = statistics[start + index, slot] / statistics[start + index, 0]
    for index in range(len(keys)):
        key, place = keys[index], 0
        for other in range(len(keys)):
            place += (keys[other] < key) | ((keys[other] == key) & (other < index))
        arranged[np.uintp(place)] = start + index


@step
def clear_left(search: SplitSearch, node: Node) -> None:
    for index in range(node.n_present):
        search.left[search.present[index]] = 0.0


@step
def _move_left(statistics: Floats, entry: np.uint32, sign: float, search: SplitSearch, node: Node) -> float:
    for index in range(node.n_present):
        slot = search.present[index]
        search.left[slot] += sign * statistics[entry, slot]
    weight: float = sign * statistics[entry, 0]
    return weight


@step
def gain_of_left(weight: float, search: SplitSearch, node: Node, entropy: bool) -> float:
    total, table = node.weight, search.n_log_n
    gain = 0.0
    if entropy:
        for index in range(node.n_present):
            slot = search.present[index]
            gain += n_log_n(table, search.left[slot]) + n_log_n(table, search.totals[slot] - search.left[slot])
        gain += node.impurity - n_log_n(table, weight) - n_log_n(table, total - weight)
        return float(gain)
    for index in range(node.n_present):
        slot = search.present[index]
        excess = search.left[slot] * total - weight * search.totals[slot]
        gain += excess * excess
    return float(gain / (total * weight * (total - weight)))
