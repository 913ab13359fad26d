"""Which rows of a sample count as separate evidence. Content decides, so counts give what repeated rows would."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.cells import comparable, level_codes, scrambled
from learners.core.sample import Sample
from learners.core.table import Table
from learners.levels.columns import judged_levels

Hashes = NDArray[np.uint64]

FOLDS = 5


@dataclass(frozen=True, eq=False)
class DistinctRows:
    sample: Sample  # the one given, or its equal with a row for each copy
    rows: Ints  # one for each set of copies, in an order that is as good as random
    fold: Ints  # (table rows,): copies share a fold, and so do the rows of a group


class _Kinds(NamedTuple):
    """For each table row a number, which is equal where some of the cells are equal and rises with their hash."""

    by_row: Ints
    by_predictors: Ints
    by_the_rest: Ints  # the target, and the columns that are not judged
    hashes: Hashes  # of the whole row
    predictor_hashes: Hashes


def distinct_rows(sample: Sample) -> DistinctRows:
    """Equal rows are copies, unless the table is so coarse that separate cases often come out equal."""
    table, rows = sample.table, sample.rows
    kinds = table.shared(_kinds_of_rows)
    if 2 * _n_kinds(kinds.by_the_rest, rows) > _n_kinds(kinds.by_row, rows):
        return _one_of_each(sample, kinds.by_row, kinds.hashes)
    # A bootstrap leaves 63% of its rows distinct. Merging by predictors alone favours neither agreement nor dissent.
    if 2 * _n_kinds(kinds.by_predictors, rows) > sample.size:
        merged = _one_of_each(sample, kinds.by_row, kinds.predictor_hashes)
        return DistinctRows(sample, merged.rows[_firsts(kinds.by_predictors[merged.rows])], merged.fold)
    return _every_copy(sample)


def _n_kinds(kind: Ints, rows: Ints) -> int:
    is_met = np.zeros(len(kind), np.bool_)
    is_met[kind[rows]] = True
    return int(np.count_nonzero(is_met))


def _firsts(values: Ints) -> Ints:
    return np.sort(np.unique(values, return_index=True)[1])


def _one_of_each(sample: Sample, kind: Ints, hashes: Hashes) -> DistinctRows:
    row_of_kind = np.full(len(kind), -1)
    row_of_kind[kind[sample.rows]] = sample.rows
    return DistinctRows(sample, row_of_kind[row_of_kind >= 0], _folds(sample.table, hashes))


def _every_copy(sample: Sample) -> DistinctRows:
    if sample.counts.max() > 1:
        table, rows = sample.table, np.repeat(sample.rows, sample.counts[sample.rows])
        extras = (None if extra is None else extra[rows] for extra in (table.groups, table.time, table.weights))
        sample = Sample.whole(Table(table.schema, table.x[rows], table.y[rows], *extras))  # type: ignore[arg-type]
    kinds = sample.table.shared(_kinds_of_rows)
    rows = sample.rows[np.argsort(kinds.by_row[sample.rows], kind="stable")]
    nth_of_its_kind = np.arange(len(rows)) - np.searchsorted(kinds.by_row[rows], kinds.by_row[rows])
    hashes = kinds.hashes.copy()
    hashes[rows] = _mixed(hashes[rows] + nth_of_its_kind.astype(np.uint64))
    return DistinctRows(sample, rows[np.argsort(hashes[rows])], _folds(sample.table, hashes))


def _folds(table: Table, hashes: Hashes) -> Ints:
    hashes = hashes if table.groups is None else _mixed(table.groups.astype(np.uint64))
    return (hashes.astype(np.uint32) % np.uint32(FOLDS)).astype(np.intp)


def _kinds_of_rows(table: Table) -> _Kinds:
    judged, others = np.zeros((2, table.n_rows), np.uint64)
    for index, column in enumerate(table.schema.columns):
        cells = table.x[:, index]
        if column.levels is not None:
            # A level goes by its name, because its code may depend on the order of the file.
            names = [zlib.crc32(ascii(level).encode()) for level in column.levels]
            cells = np.array([*names, -1.0])[level_codes(cells)]
        if index in table.shared(judged_levels):
            judged = _mixed(judged + _bits(cells))
        else:
            others = _mixed(others + _bits(cells))
    target = _mixed(_bits(table.y.astype(np.float64)))
    predictors = _mixed(_mixed(judged) + others)
    whole = _mixed(predictors + target)
    by_row, by_predictors, by_the_rest = (
        np.unique(hashes, return_inverse=True)[1] for hashes in (whole, predictors, others + target)
    )
    return _Kinds(by_row, by_predictors, by_the_rest, whole, predictors)


def kinds_of(cells: Floats) -> Ints:
    """For each row of `cells` a number (0, 1, ...) that equal rows share."""
    hashes = np.zeros(len(cells), np.uint64)
    for column in cells.T:
        hashes = _mixed(hashes + _bits(column))
    return np.unique(hashes, return_inverse=True)[1]


def _bits(cells: Floats) -> Hashes:
    return comparable(cells).view(np.uint64)


def _mixed(values: Hashes) -> Hashes:
    return scrambled(values + np.uint64(0x9E3779B97F4A7C15))
