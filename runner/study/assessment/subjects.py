"""Finding a column that names a subject with many rows, such as a patient, from the data and never from its name.

Splits that put a subject's rows on both sides tell the error on more rows of known subjects. On new subjects it may be
a hundred times as large.
"""

from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.table import Table
from learners.core.target import Classes
from runner.study.search.out_of_sample import OutOfSample

# With fewer values a column is an ordinary category, unless the file lists its rows value by value. Rare values count
# for little, so that the tails of a measurement do not pass for subjects.
FEWEST_SUBJECTS, FEWEST_LISTED_SUBJECTS = 8, 4.5
FEWEST_ROWS_EACH = 2
# The spread between subjects, as a share of the model's own squared error, from which it is worth a second study.
MATERIAL = 0.5
# Neighbouring codes differ as much as any two, which gives 1. Neighbouring doses or ages give nearly 0.
ARBITRARY = 0.4
NUMERIC_COLUMNS_TRIED, OTHER_COLUMNS_TRIED, CLASSES_TRIED, FIRST_ROWS = 4, 16, 8, 256


class _Variances(NamedTuple):
    """The parts of some values' variance, summed over their columns."""

    within: float  # the subjects
    between: float  # 0 where chance explains it
    between_neighbours: float  # in the order of the codes

    @classmethod
    def of(cls, values: Floats, codes: Ints, sizes: Ints) -> "_Variances":
        """`values` is (rows, columns)."""
        values = values - values.mean(axis=0)
        means = np.column_stack([np.bincount(codes, column) for column in values.T]) / sizes[:, None]
        n_rows, n_subjects = len(codes), len(sizes)
        explained = float(sizes @ (means**2).sum(axis=1))
        within = max(float(np.einsum("rc,rc->", values, values)) - explained, 0) / (n_rows - n_subjects)
        excess = explained / (n_subjects - 1) - within
        if excess <= 3 * within * np.sqrt(2 / (n_subjects - 1) + 2 / (n_rows - n_subjects)):
            return cls(within, 0, 0)
        pair_sizes = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
        steps = (np.diff(means, axis=0) ** 2).sum(axis=1) * pair_sizes
        return cls(within, excess * n_subjects / n_rows, (steps.mean() - within) / (2 * pair_sizes.mean()))

    @property
    def is_arbitrary(self) -> bool:
        return self.between_neighbours > ARBITRARY * self.between > 0


def subject_column(table: Table, found: OutOfSample, importances: Floats | None) -> int | None:
    """Of the columns that look like a subject, the one whose subjects differ most in the target."""
    outputs, truth = _commonest_outputs(table)
    best, bar = None, MATERIAL * ((found.outputs[:, outputs] - truth[found.rows]) ** 2).sum(axis=1).mean()
    for column in _columns_of_codes(table, importances):
        rows = np.flatnonzero(~np.isnan(table.x[:, column]))
        codes, sizes = _codes_and_sizes(table.x[rows, column])
        is_listed = np.count_nonzero(np.diff(codes)) < len(sizes)
        fewest = FEWEST_LISTED_SUBJECTS if is_listed else FEWEST_SUBJECTS
        if len(rows) ** 2 / max(int(sizes @ sizes), 1) < fewest or len(rows) < FEWEST_ROWS_EACH * len(sizes):
            continue
        target = _Variances.of(truth[rows], codes, sizes)
        if target.between <= bar:
            continue
        # Numbers may be given out class by class. Then the other columns give them away, or that the target is theirs.
        is_listed_by_target = is_listed and target.within < 1e-9 * target.between
        is_code = table.schema.columns[column].is_nominal or target.is_arbitrary or is_listed_by_target
        if is_code or _others_differ_arbitrarily(table, column, rows, codes, sizes):
            best, bar = column, target.between
    return best


def _codes_and_sizes(cells: Floats) -> tuple[Ints, Ints]:
    _, codes, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    return codes, sizes


def _commonest_outputs(table: Table) -> tuple[Ints, Floats]:
    """With what a model that is never wrong would give for them, as (rows, outputs)."""
    if isinstance(table.schema.target, Classes):  # there may be too many for a column each
        outputs = np.argsort(-np.bincount(table.y), kind="stable")[:CLASSES_TRIED]
        return outputs, np.equal.outer(table.y, outputs) * 1.0
    truth = table.schema.target.as_outputs(table.y)
    outputs = np.argsort(-truth.sum(axis=0), kind="stable")[:CLASSES_TRIED]
    return outputs, truth[:, outputs]


def _columns_of_codes(table: Table, importances: Floats | None) -> list[int]:
    """Every nominal column of enough levels, and of those with whole numbers the first and the most important."""
    columns, first = table.schema.columns, table.x[:FIRST_ROWS]
    nominal = [index for index, column in enumerate(columns) if len(column.levels or ()) >= FEWEST_LISTED_SUBJECTS]
    is_number = np.array([not (column.is_nominal or column.is_date) for column in columns], np.bool_)
    whole = np.flatnonzero(is_number & ~(np.floor(first) < first).any(axis=0))
    if importances is not None:
        heaviest = whole[np.argsort(-importances[whole], kind="stable")[:NUMERIC_COLUMNS_TRIED]]
        # A subject's number mostly comes first, and a model that knows subjects by their traits never looks at it.
        whole = np.union1d(whole[:1], heaviest[importances[heaviest] > 0])
    return sorted([*nominal, *whole.tolist()])


def _others_differ_arbitrarily(table: Table, column: int, rows: Ints, codes: Ints, sizes: Ints) -> bool:
    """Whether most of some measurement's variance lies between neighbouring codes, as a person's height would."""
    others = [index for index, each in enumerate(table.schema.columns) if index != column and not each.is_nominal]
    for index in others[:OTHER_COLUMNS_TRIED]:
        cells = table.x[rows, index, None]
        if np.isfinite(cells).all():
            variances = _Variances.of(cells, codes, sizes)
            if variances.is_arbitrary and variances.between_neighbours > variances.within:
                return True
    return False
