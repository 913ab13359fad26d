"""Which column splits a node. Of equal splits, the earlier column wins, then the lower threshold."""

import numpy as np

from learners.core.compiled import step
from learners.tree.growing.binned_search import branch_per_level, search_binned
from learners.tree.growing.columns import Columns
from learners.tree.growing.drawing import draw_column
from learners.tree.growing.sorted_search import is_tied, prepare_scans, search_sorted
from learners.tree.growing.state import BY_C45_RULE, BY_GAIN, Choice, Histograms, Node, Rows, Rules, SplitSearch

NO_SPLIT = -1
GAIN, INFORMATION, CUT, MISSING_LEFT = range(4)  # the columns of `choice.found`


@step
def choose_column(
    columns: Columns,
    rows: Rows,
    histograms: Histograms,
    search: SplitSearch,
    choice: Choice,
    node: Node,
    rules: Rules,
    c45: Rules | None,
) -> int:
    """The column, whose split is then in `choice.found`. A split that gains nothing counts, or XOR would stop here."""
    if len(rows.orders):
        prepare_scans(rows, search, node)
    histograms.column_start[0] = node.list_start
    for entry in range(node.list_start, node.list_end):
        histograms.column_start[np.uintp(columns.bin_place[histograms.bins[np.uintp(entry)]] + 1)] = entry + 1

    total = node.weight
    least_numeric = node.least
    if rules.choice == BY_C45_RULE:
        least_numeric = max(least_numeric, min(25.0, 0.1 * total / (len(search.totals) - 1)))
    best, bar, n_tried = NO_SPLIT, -node.impurity, 0
    for turn in range(len(choice.column_order)):
        column = draw_column(choice, turn) if rules.columns_tried else choice.column_order[turn]
        place, is_nominal = columns.place[column], columns.is_nominal[column]
        least = node.least if is_nominal else least_numeric
        choice.found[column, CUT] = 0
        missing_left, information, weight = False, 0.0, 0.0
        if columns.is_sorted[column]:
            order, ranks = rows.orders[place, node.start : node.end], columns.ranks[place]
            if is_tied(ranks, rows, order[0], order[-1]):
                continue
            gain, cut, missing_left, weight = search_sorted(order, ranks, rows, search, node, rules.entropy, least, bar)
        else:
            start, end = histograms.column_start[place], histograms.column_start[place + 1]
            if end - start < 2:
                continue
            if c45 is not None and is_nominal and c45.branch_per_level:
                gain, cut, information = branch_per_level(
                    histograms.statistics, start, end, search, node, rules.entropy, least
                )
            else:
                has_missing = histograms.bins[end - 1] + 1 == columns.first_bin[place + 1]
                gain, cut, weight = search_binned(
                    histograms.statistics, start, end, is_nominal, has_missing, search, node, rules.entropy, least, bar
                )
        n_tried += 1
        if cut and gain > bar:
            if rules.choice == BY_GAIN:
                best, bar = column, gain + node.tolerance
            elif weight:
                information = weight * np.log(total / weight) + (total - weight) * np.log(total / (total - weight))
            if c45 is not None and c45.choice == BY_C45_RULE and not is_nominal:
                gain -= np.log(_count_thresholds(columns, rows, histograms, node, column, least))
                cut *= gain > node.tolerance
            found = choice.found[column]
            found[GAIN], found[INFORMATION], found[CUT], found[MISSING_LEFT] = gain, information, cut, missing_left
        if bar >= node.impurity or (rules.columns_tried and n_tried >= rules.columns_tried and best != NO_SPLIT):
            break
    if c45 is not None and c45.choice != BY_GAIN:
        return _best_ratio(choice, node, c45.choice == BY_C45_RULE)
    return best


@step
def _count_thresholds(
    columns: Columns, rows: Rows, histograms: Histograms, node: Node, column: int, least: float
) -> float:
    """C4.5 charges a numeric split for the information that naming one of its thresholds takes."""
    place, most = columns.place[column], node.weight - least
    count, weight = 0, 0.0
    if columns.is_sorted[column]:
        order, ranks = rows.orders[place], columns.ranks[place]
        for index in range(node.start, node.end - 1):
            weight += rows.weights[rows.members[order[index]]]
            count += least <= weight <= most and not is_tied(ranks, rows, order[index], order[index + 1])
    else:
        for entry in range(histograms.column_start[place], histograms.column_start[place + 1] - 1):
            weight += histograms.statistics[entry, 0]
            count += least <= weight <= most
    return max(1.0, count)


@step
def _best_ratio(choice: Choice, node: Node, c45_rule: bool) -> int:
    """The best gain ratio; under C4.5's rule, among the splits that gain something, and about the average or more."""
    found = choice.found
    gain_sum, n_splits = 0.0, 0
    for column in range(len(found)):
        if found[column, CUT]:
            gain_sum += found[column, GAIN]
            n_splits += 1
    least_gain = -np.inf
    if c45_rule:
        least_gain = max(node.tolerance, gain_sum / max(1, n_splits) - 1e-3 * np.log(2.0) * node.weight)
    best, best_ratio = NO_SPLIT, -1.0
    for column in range(len(found)):
        if found[column, CUT] and found[column, GAIN] >= least_gain:
            ratio = found[column, GAIN] / found[column, INFORMATION]
            if ratio > best_ratio + 1e-10:
                best, best_ratio = column, ratio
    return best
