"""`data.rows`: a part of a table that was read whole, so that types and roles are the same at every size."""

from dataclasses import replace

import numpy as np

from learners.core.arrays import Ints
from learners.core.errors import BestkError
from learners.core.table import Table
from runner.data.dataset import Dataset
from runner.data.phrases import counted, listing, quote
from runner.data.repeats.groups import renumbered
from runner.data.summary import measured

_SUBSET_STREAM = 0x5B5E7  # keeps these draws apart from the study's, which start from the same seed


def subset(whole: Dataset, n_rows: int, seed: int) -> Dataset:
    """Under one seed, each subset holds all the smaller ones. Rows stay in the order of the table."""
    total = whole.table.n_rows
    if n_rows > total:
        return replace(whole, warnings=(*whole.warnings, f"data.rows is {n_rows:,}, but the table has {total:,} rows."))
    if n_rows == total:
        return whole
    rows = _drawn(whole.table, n_rows, np.random.default_rng([_SUBSET_STREAM, seed]))
    table = _of_rows(whole.table, rows)
    if (table.y == table.y[:1]).all():
        found = f"rows with one value of '{table.schema.target.name}'" if len(rows) else "no whole group"
        raise BestkError(f"data.rows={n_rows} leaves {found}, so there is nothing to learn. Raise data.rows.")
    kind = "" if table.groups is None else ", in whole groups"
    note = f"{counted(len(rows), 'row')} of {total:,}, drawn with seed {seed}{kind} (data.rows)."
    summary = measured(whole.summary, table)
    summary["notes"] = [note, *summary["notes"]]
    absent = [quote(label) for label, count in (summary["classes"] or {}).items() if not count]
    warnings = [f"No row of {listing(absent)} was drawn. Raise data.rows."] if absent else []
    keys = {name: values[rows] for name, values in whole.repeating_keys.items()}
    return replace(whole, table=table, summary=summary, warnings=(*whole.warnings, *warnings), repeating_keys=keys)


def _drawn(table: Table, n_rows: int, rng: np.random.Generator) -> Ints:
    """The most whole groups that fit, from one random order in which each class is spread evenly."""
    groups = np.arange(table.n_rows) if table.groups is None else table.groups
    sizes = np.bincount(groups)
    strata = np.empty(len(sizes), np.intp)
    strata[groups] = table.schema.target.strata(table.y)
    shuffled = rng.permutation(len(sizes))
    by_class = shuffled[np.argsort(strata[shuffled], kind="stable")]
    class_sizes = np.bincount(strata, sizes)
    middles = np.empty(len(sizes))  # of each group, counted in rows along `by_class`
    middles[by_class] = np.cumsum(sizes[by_class]) - sizes[by_class] / 2
    share_of_class = (middles - (np.cumsum(class_sizes) - class_sizes)[strata]) / class_sizes[strata]
    order = shuffled[np.argsort(share_of_class[shuffled], kind="stable")]
    return np.flatnonzero(np.isin(groups, order[np.cumsum(sizes[order]) <= n_rows]))


def _of_rows(table: Table, rows: Ints) -> Table:
    return Table(
        table.schema,
        table.x[rows],
        table.y[rows],
        groups=None if table.groups is None else renumbered(table.groups[rows]),
        time=None if table.time is None else table.time[rows],
        weights=None if table.weights is None else table.weights[rows],
        words=table.words and table.words.of_rows(rows),
    )
