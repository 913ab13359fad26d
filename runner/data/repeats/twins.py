"""Rows that are copies but for a cell or two, as after a join that gave each record one row for each of its tags."""

from dataclasses import replace

import numpy as np

from learners.core.arrays import Flags, Ints
from learners.core.table import Table
from runner.data.repeats.copies import Repeats
from runner.data.repeats.hashes import neighbours, row_hashes

MOST_DIFFERING = 2
KEY_COLUMNS = 8
PAIRS_COMPARED = 2048
# Fewer twins than this move an error by too little to show, and chance gives as many in most large tables.
LEAST_SHARE = 0.05
# With no second column to confirm them: chance ties up to a third of the values of a fine measurement.
LEAST_SHARE_BY_ONE_COLUMN = 0.4


def twins(table: Table) -> tuple[Ints, list[str]] | None:
    """A code that each row shares with its twins and copies alone, and the columns in which twins differ."""
    columns = table.schema.columns
    for differing in _where_close_rows_differ(table):
        agreeing = [index for index in range(len(columns)) if index not in differing]
        schema = replace(table.schema, columns=tuple(columns[index] for index in agreeing))
        repeats = Repeats.of(Table(schema, table.x.take(agreeing, axis=1), table.y))
        codes = repeats.copies() if repeats else None
        least_share = LEAST_SHARE if len(agreeing) > 1 else LEAST_SHARE_BY_ONE_COLUMN
        if codes is not None and len(np.unique(codes)) <= (1 - least_share) * table.n_rows:
            return codes, [columns[index].name for index in differing]
    return None


def _where_close_rows_differ(table: Table) -> list[tuple[int, ...]]:
    """Each guess, the likeliest first. It may be wrong, since rows that share a few categories are close by chance.

    Of three sets of columns, twins agree on all of at least one, so sorting by that set puts them side by side.
    """
    x, n_columns = table.x, table.x.shape[1]
    most = min(MOST_DIFFERING, max(1, (n_columns - 1) // 2), n_columns - 1)  # fewer than half, or one of two
    step = (most + 1) * max(1, n_columns // ((most + 1) * KEY_COLUMNS))
    shares: dict[tuple[int, ...], float] = {}
    for start in range(most + 1 if most else 0):
        pairs = neighbours(row_hashes(x, slice(start, None, step)))
        n_pairs = len(pairs[0])
        first, second = (rows[:: 1 + n_pairs // PAIRS_COMPARED] for rows in pairs)
        differences = _of_close_pairs(table, first, second, most)
        if len(differences) and (share := len(differences) / len(first) * n_pairs / table.n_rows) > LEAST_SHARE:
            by_column = differences.mean(axis=0)
            shares[tuple(np.flatnonzero(by_column > by_column.max() / 4).tolist())] = share
    return [differing for differing in sorted(shares, key=lambda each: -shares[each]) if len(differing) <= most]


def _of_close_pairs(table: Table, first: Ints, second: Ints, most: int) -> Flags:
    """(pairs, columns): where they differ, for the pairs of rows that have one target and differ in a few cells."""
    are_close = table.y[first] == table.y[second]
    for cells in table.x[:, : 2 * KEY_COLUMNS], table.x:  # the first columns rule most pairs out
        first, second = first[are_close], second[are_close]
        differences: Flags = cells[first].view(np.uint64) != cells[second].view(np.uint64)
        are_close = differences.sum(axis=1) <= most
    return differences.compress(are_close & differences.any(axis=1), axis=0)
