"""Which rows of a sample are separate pieces of evidence. Content decides, so counts give what repeated rows would.

An example weighs what its copies weigh together, and is one piece of evidence however heavy.
"""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.cells import comparable, level_codes, scrambled, sums_by
from learners.core.sample import Sample
from learners.core.table import Table
from learners.core.target import Classes
from learners.levels.agreement import ExampleLevels
from learners.levels.columns import judged_levels, n_level_codes

Hashes = NDArray[np.uint64]

PERIODS = 10
# A table of frequencies is written out to at most about this many rows.
MOST_WRITTEN_OUT = 2**18


class _Kinds(NamedTuple):
    """For each table row a number, which is equal where some of the cells are equal and rises with their hash."""

    by_row: Ints
    by_predictors: Ints
    by_target: Ints
    by_the_rest: Ints  # the target, and the columns that are not judged
    hashes: Hashes  # of the whole row
    predictor_hashes: Hashes


@dataclass(frozen=True, eq=False)
class Examples:
    sample: Sample  # the one given, or its equal with a row for each copy
    rows: Ints  # one for each example, in an order that is as good as random
    hashes: Hashes  # (table rows,): equal for the rows that make one example
    predictors_coincide: bool  # whether separate rows, new ones too, often have the same predictors
    weights: Floats | None  # (table rows,): that of each row's example; None if the examples weigh the same

    @classmethod
    def of(cls, sample: Sample, most_levels: int) -> "Examples":
        """Equal rows are copies of one example, unless the table is so coarse that separate cases often come out equal.

        `most_levels` is the number that the sample holds of the column that has most.
        """
        kinds, rows = sample.table.shared(_kinds_of_rows), sample.rows
        distinct = _one_of_each(kinds.by_row, rows)
        n_predictors = _n_kinds(kinds.by_predictors, distinct)
        # Rows of one level differ more often in their target alone than in some other column.
        coincide = len(distinct) - n_predictors > n_predictors - most_levels
        is_aggregated = coincide and len(distinct) == len(rows)
        if len(sample.table.schema.columns) == 1:
            is_aggregated &= isinstance(sample.table.schema.target, Classes)
            return _every_copy(_written_out(sample) if is_aggregated else sample, predictors_coincide=True)
        if 2 * _n_kinds(kinds.by_target if coincide else kinds.by_the_rest, distinct) > len(distinct):
            return cls(sample, distinct, kinds.hashes, coincide, _weights(sample, kinds.by_row, distinct))
        # A bootstrap leaves 63% of its rows distinct. Merging by predictors favours neither agreement nor dissent.
        if 2 * n_predictors > sample.size and not coincide:
            firsts = _first_of_each(kinds.by_predictors, distinct)
            return cls(sample, firsts, kinds.predictor_hashes, coincide, _weights(sample, kinds.by_predictors, firsts))
        return _every_copy(_written_out(sample) if is_aggregated else sample, coincide)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def groups(self) -> Ints | None:
        """(table rows,): the sample's groups as 0, 1, ..., or else its periods of time."""
        table, rows = self.sample.table, self.sample.rows
        groups = np.zeros(table.n_rows, np.intp)
        if table.groups is not None:
            groups[rows] = self.sample.units
            return groups
        if table.time is None:
            return None
        times, ranks = np.unique(table.time[rows], return_inverse=True)
        groups[rows] = ranks * min(PERIODS, len(times)) // len(times)
        return groups if len(times) > 1 else None

    def folds(self, n_folds: int) -> Ints:
        """(table rows,): copies share a fold, and so do the rows of a group."""
        units = self.hashes if self.groups is None else self.groups
        return (units.astype(np.uint32) % np.uint32(n_folds)).astype(np.intp)

    def levels(self, column: int, rows: Ints, kind: type[ExampleLevels] = ExampleLevels) -> ExampleLevels:
        """Of a judged column, in some of `self.rows`."""
        table = self.sample.table
        codes = table.shared(judged_levels)[column].take(rows).astype(np.intp)
        return kind(n_level_codes(table.schema, column), codes, self.groups_of(rows), self.weights_of(rows))

    def groups_of(self, rows: Ints) -> Ints | None:
        return None if self.groups is None else self.groups[rows]

    def weights_of(self, rows: Ints) -> Floats | None:
        return None if self.weights is None else self.weights[rows]


def _weights(sample: Sample, kind: Ints, examples: Ints) -> Floats | None:
    if sample.table.weights is None and len(examples) == sample.size:
        return None
    return sums_by(kind, sample.weights)[kind]


def _written_out(sample: Sample) -> Sample:
    """Where rows often differ in their target alone and none are equal, whole weights count the cases in each row."""
    weights = sample.table.weights
    if weights is None or (weights[sample.rows] % 1).any():
        return sample
    copies = np.ceil(weights * (sample.counts > 0) * min(1, MOST_WRITTEN_OUT / sample.weights.sum())).astype(np.int32)
    return Sample(sample.table.weighted(weights / np.maximum(copies, 1)), sample.counts * copies)


def _one_of_each(kind: Ints, rows: Ints) -> Ints:
    row_of_kind = np.full(len(kind), -1)
    row_of_kind[kind.take(rows)] = rows
    return row_of_kind.compress(row_of_kind >= 0)


def _first_of_each(kind: Ints, rows: Ints) -> Ints:
    """In the order of `rows`."""
    kinds, first_of_kind = kind.take(rows), np.empty(len(kind), np.intp)
    first_of_kind[kinds[::-1]] = rows[::-1]
    return rows.compress(first_of_kind.take(kinds) == rows)


def _n_kinds(kind: Ints, rows: Ints) -> int:
    is_met = np.zeros(len(kind), np.bool_)
    is_met[kind.take(rows)] = True
    return int(np.count_nonzero(is_met))


def _every_copy(sample: Sample, predictors_coincide: bool) -> Examples:
    if sample.counts.max() > 1:
        table, rows = sample.table, np.repeat(sample.rows, sample.counts[sample.rows])
        extras = (None if extra is None else extra[rows] for extra in (table.groups, table.time, table.weights))
        sample = Sample.whole(Table(table.schema, table.x[rows], table.y[rows], *extras))  # type: ignore[arg-type]
    kinds = sample.table.shared(_kinds_of_rows)
    rows = sample.rows[np.argsort(kinds.by_row[sample.rows], kind="stable")]
    nth_of_its_kind = np.arange(len(rows)) - np.searchsorted(kinds.by_row[rows], kinds.by_row[rows])
    hashes = kinds.hashes.copy()
    hashes[rows] = _mixed(hashes[rows] + nth_of_its_kind.astype(np.uint64))
    return Examples(sample, rows[np.argsort(hashes[rows])], hashes, predictors_coincide, sample.table.weights)


def _kinds_of_rows(table: Table) -> _Kinds:
    judged, others = np.zeros((2, table.n_rows), np.uint64)
    for index, column in enumerate(table.schema.columns):
        cells = table.x[:, index]
        if column.levels is not None:
            # A level goes by its name, because its code may depend on the order of the file.
            names = [zlib.crc32(ascii(level).encode()) for level in column.levels]
            cells = np.array([*names, -1.0])[level_codes(cells)]
        if index in table.shared(judged_levels):
            judged = _with_cells(judged, cells)
        else:
            others = _with_cells(others, cells)
    predictors = _mixed(_mixed(judged) + others)
    target = _with_cells(np.zeros_like(others), table.y.astype(np.float64))
    whole = _mixed(predictors + target)
    # Rows of two groups, or of two times, are never copies.
    if (marks := table.time if table.groups is None else table.groups) is not None:
        whole = _with_cells(whole, marks.astype(np.float64))
    by_row, by_predictors, by_target, by_the_rest = (
        np.unique(hashes, return_inverse=True)[1] for hashes in (whole, predictors, target, others + target)
    )
    return _Kinds(by_row, by_predictors, by_target, by_the_rest, whole, predictors)


def _with_cells(hashes: Hashes, cells: Floats) -> Hashes:
    return _mixed(hashes + comparable(cells).view(np.uint64))


def _mixed(values: Hashes) -> Hashes:
    """The next number of SplitMix64, which unlike its last step alone does not leave 0 as it is."""
    return scrambled(values + np.uint64(0x9E3779B97F4A7C15))
