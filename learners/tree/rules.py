"""A split in words. The words say exactly what the walk does, for missing cells and unseen levels too."""

import math
from datetime import datetime, timedelta

import numpy as np

from learners.core.arrays import Flags
from learners.core.schema import Column, Schema
from learners.tree.structure import Branches

EPOCH = datetime(1970, 1, 1)
FALLBACK_MARK = " *"


def conditions(tree: Branches, node: int, schema: Schema) -> list[str]:
    """One for each child. A star marks the branch that missing cells and unseen levels take."""
    column, fallback = schema.columns[tree.column[node]], int(tree.fallback[node])
    if column.levels is None:
        texts = _by_threshold(column, float(tree.threshold[node]))
    else:
        texts = _by_level(tree, node, column)
    texts[fallback] += FALLBACK_MARK
    return texts


def conditions_on_levels(column: Column, goes_right: Flags, arrives: Flags) -> list[str]:
    """The same for two sets of levels. The flags are (levels + 1,), missing cells last; only what arrives is named."""
    levels = column.levels or ()
    listed = [levels[code] for code in np.flatnonzero((arrives & (goes_right != goes_right[-1]))[:-1])]
    texts = [_membership(column, listed, "=", "in"), _membership(column, listed, "!=", "not in")]
    texts[1] += FALLBACK_MARK
    return texts if goes_right[-1] else texts[::-1]


def _by_threshold(column: Column, threshold: float) -> list[str]:
    if threshold == math.inf:
        return [f"{column.name} is known", f"{column.name} is missing"]
    shown = repr(threshold).removesuffix(".0")
    if column.is_date:
        shown = (EPOCH + timedelta(seconds=threshold)).isoformat(" ")
    return [f"{column.name} <= {shown}", f"{column.name} > {shown}"]


def _by_level(tree: Branches, node: int, column: Column) -> list[str]:
    name, levels = column.name, column.levels or ()
    routed: list[list[str]] = [[] for _ in range(tree.n_children[node])]
    for route in range(tree.route_start[node], tree.route_end[node]):
        routed[tree.route_child[route]].append(levels[tree.route_level[route]])
    texts = [_membership(column, listed, "=", "in") for listed in routed]
    fallback = tree.fallback[node]
    if not routed[fallback]:
        others = [level for listed in routed for level in listed]
        texts[fallback] = _membership(column, others, "!=", "not in") if len(routed) == 2 else f"{name} is any other"
    return texts


def _membership(column: Column, listed: list[str], one: str, many: str) -> str:
    if len(listed) == 1:
        return f"{column.name} {one} {listed[0]}"
    # Weekdays and months keep the order of the calendar.
    in_order = sorted(listed, key=(column.levels or ()).index) if column.date_part else sorted(listed)
    return f"{column.name} {many} {{{', '.join(in_order)}}}"
