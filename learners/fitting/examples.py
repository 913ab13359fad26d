"""A sample's rows as separate pieces of evidence: without copies, and in folds that keep groups and periods whole."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Ints
from learners.core.cells import row_hashes
from learners.core.sample import Sample
from learners.core.table import Table

FOLDS = 10
# A bootstrap draws one row in 12,000 more often than this.
MOST_COPIES = 6


@dataclass(frozen=True, eq=False)
class Examples:
    """Each array has an entry for each example.

    Their order looks random, but only the rows' content fixes it. That is why counts give what repeated rows would.
    """

    rows: Ints  # of the table
    hashes: NDArray[np.uint64]  # of the cells, in rising order
    is_common: Flags  # whether other rows, new ones too, have the same cells by chance
    groups: Ints | None  # 0, 1, ...: the table's groups, or else periods of time

    @classmethod
    def of(cls, sample: Sample, n_levels: int, has_one_column: bool) -> "Examples":
        """Equal rows are taken for copies of one example, unless the table shows that its rows coincide.

        It does so where they are too many to be copies, or where rows with the same level, of the `n_levels` that
        one column has, differ more often in their target alone than in some other cell.
        """
        hashes, y, groups = sample.table.shared(_hashes)[sample.rows], sample.table.y[sample.rows], _groups(sample)
        marks = [y, hashes] if groups is None else [y, groups, hashes]
        order = np.lexsort(marks)
        has_new_cells = _differs_from_last(hashes[order])
        is_new = np.any([_differs_from_last(mark[order]) for mark in marks], axis=0)
        rows_coincide = has_one_column or is_new.sum() - has_new_cells.sum() > has_new_cells.sum() - n_levels

        copies, cells = sample.counts[sample.rows[order]], np.cumsum(has_new_cells)
        is_common = (np.bincount(cells, copies)[cells] > MOST_COPIES) | rows_coincide
        repeats = np.where(is_common, copies, is_new)
        kept = np.repeat(order, repeats)
        return cls(
            sample.rows[kept], hashes[kept], np.repeat(is_common, repeats), None if groups is None else groups[kept]
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def folds(self) -> Ints:
        """From 0 to FOLDS - 1, or -1 for an example that is never held out."""
        if self.groups is not None:
            return self.groups % FOLDS
        return np.where(self.is_common, -1, np.cumsum(_differs_from_last(self.hashes)) % FOLDS)


def _hashes(table: Table) -> NDArray[np.uint64]:
    return row_hashes(table.x)


def _groups(sample: Sample) -> Ints | None:
    if sample.table.groups is not None:
        return sample.units
    if sample.table.time is None:
        return None
    times, ranks = np.unique(sample.table.time[sample.rows], return_inverse=True)
    return ranks * min(FOLDS, len(times)) // len(times) if len(times) > 1 else None


def _differs_from_last(values: NDArray[np.generic]) -> Flags:
    return np.append(True, values[1:] != values[:-1])
