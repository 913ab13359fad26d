"""Rows that are copies but for a cell or two, as after a join that gave each record one row for each of its tags."""

from dataclasses import replace

import numpy as np

from learners.core.arrays import Flags, Ints
from learners.core.table import Table
from runner.data.repeats.copies import Repeats
from runner.data.repeats.hashes import Hashes, row_hashes

MOST_DIFFERING = 2
KEY_COLUMNS = 8
PAIRS_COMPARED = 2048
# Fewer twins than this move an error by too little to show, and chance gives as many in most large tables.
LEAST_SHARE = 0.05


def twins(table: Table) -> tuple[Ints, list[str]] | None:
    """A code that each row shares with its twins and copies alone, and the columns in which twins differ."""
    differs = _where_close_rows_differ(table)
    if differs is None:
        return None
    columns = table.schema.columns
    schema = replace(table.schema, columns=tuple(columns[index] for index in np.flatnonzero(~differs).tolist()))
    repeats = Repeats.of(Table(schema, table.x.compress(~differs, axis=1), table.y))
    codes = repeats.copies() if repeats else None
    if codes is None or len(np.unique(codes)) > (1 - LEAST_SHARE) * table.n_rows:
        return None
    return codes, [columns[index].name for index in np.flatnonzero(differs).tolist()]


def _where_close_rows_differ(table: Table) -> Flags | None:
    """Of three sets of columns, twins agree on all of at least one, so sorting by that set puts them side by side."""
    x, n_columns = table.x, table.x.shape[1]
    most = min(MOST_DIFFERING, (n_columns - 1) // 2)  # twins agree on most columns
    step = (most + 1) * max(1, n_columns // ((most + 1) * KEY_COLUMNS))
    best_share, best = LEAST_SHARE, None
    for start in range(most + 1 if most else 0):
        pairs = _neighbours(row_hashes(x, slice(start, None, step)))
        if not len(pairs):
            continue
        first, second = pairs[:: 1 + len(pairs) // PAIRS_COMPARED].T
        differences = x[first].view(np.uint64) != x[second].view(np.uint64)
        counts = differences.sum(axis=1)
        is_close = (counts > 0) & (counts <= most) & (table.y[first] == table.y[second])
        if (share := is_close.mean() * len(pairs) / table.n_rows) > best_share:
            best_share, best = share, differences[is_close].mean(axis=0)
    if best is None:
        return None
    differs: Flags = best > best.max() / 4
    return differs if differs.sum() <= most else None


def _neighbours(hashes: Hashes) -> Ints:
    """(pairs, 2): rows that follow each other among those of one hash. Row numbers pass the sort in the low bits."""
    low_bits = np.uint64(2 ** len(hashes).bit_length() - 1)
    ordered = np.sort((hashes & ~low_bits) | np.arange(len(hashes), dtype=np.uint64))
    at = np.flatnonzero(ordered[1:] ^ ordered[:-1] <= low_bits)
    pairs: Ints = (np.column_stack([ordered[at], ordered[at + 1]]) & low_bits).astype(np.intp)
    return pairs
