"""The rows that must stay on one side of every split: the user's groups, joined by copies and twins."""

from typing import Literal

import numpy as np

from learners.core.arrays import Ints
from learners.core.table import Table
from runner.data.phrases import counted
from runner.data.repeats.copies import Repeats
from runner.data.repeats.twins import twins


def group_repeats(
    table: Table, given: Ints | None, duplicates: Literal["auto", "together", "independent"]
) -> tuple[Ints | None, list[str]]:
    """The groups, numbered in order of first appearance, and a note on what was found."""
    codes, notes = (None, []) if duplicates == "independent" else _repeats(table, duplicates == "together")
    groups = given if codes is None else codes if given is None else joined(given, codes)
    return None if groups is None else renumbered(groups), notes


def _repeats(table: Table, are_all_copies: bool) -> tuple[Ints | None, list[str]]:
    repeats = Repeats.of(table)
    codes = None if repeats is None else repeats.patterns if are_all_copies else repeats.copies()
    if found := twins(table):
        codes, names = found[0] if codes is None else joined(codes, found[0]), " and ".join(found[1])
        return codes, [
            f"{_counted(codes)}, alike but for {names}: they stay on one side of every split (data.duplicates)."
        ]
    if codes is not None:
        return codes, [f"{_counted(codes)}: copies stay on one side of every split (data.duplicates)."]
    if repeats is not None and (count := repeats.n_with_target):
        return None, [f"{counted(count, 'repeated row')}, as chance explains: split like any other (data.duplicates)."]
    return None, []


def _counted(codes: Ints) -> str:
    return counted(len(codes) - int(np.count_nonzero(np.bincount(codes))), "repeated row")


def joined(first: Ints, second: Ints) -> Ints:
    """The finest groups that divide neither a group of `first` nor one of `second`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    second = second + first.max() + 1
    links = coo_array((np.ones(len(first), np.bool_), (first, second)), shape=(second.max() + 1,) * 2)
    components: Ints = connected_components(links, directed=False)[1]
    return components[first]


def renumbered(codes: Ints) -> Ints:
    """0, 1, ... in order of first appearance."""
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first)).astype(np.int32)[inverse]
