"""Telling copies of a row from repeats by chance, which are fair draws."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.table import Table
from runner.data.matrix import has_fraction, map_threaded
from runner.data.repeats.hashes import Hashes, cell_hashes, row_hashes

FIRST_COLUMNS = 7  # enough to tell the rows of most tables apart
COMMON_SHARE = 0.1  # a row that fills more of the table than this is a common case, not a copy
CHANCE_MARGIN = 5  # how far repeats must exceed what chance gives, since columns are never quite independent
AGREEING_SHARE = 0.8  # copies have the same label
SURPRISE_POWER = 3  # one row in n**3 is beyond chance, where n rows make n**2 / 2 pairs
TESTED_COLUMNS = 64


@dataclass(frozen=True, eq=False)
class Repeats:
    """Rows with the same predictors have the same pattern."""

    table: Table
    hashes: Hashes
    patterns: Ints
    sizes: Ints  # of each pattern

    @classmethod
    def of(cls, table: Table) -> "Repeats | None":
        hashes = np.zeros(table.n_rows, np.uint64)
        for part in [slice(FIRST_COLUMNS), slice(FIRST_COLUMNS, None)][: 1 + (table.x.shape[1] > FIRST_COLUMNS)]:
            hashes += row_hashes(table.x, part)
            if _starts(np.sort(hashes)).all():
                return None
        _, patterns, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
        return cls(table, hashes, patterns, sizes)

    def copies(self) -> Ints | None:
        """A code that each row shares with its copies alone; None where chance explains the repeats."""
        is_rare = self._are_rare()[self.patterns]
        rows = slice(None) if is_rare.all() else is_rare
        if not is_rare.any():
            return None
        x, hashes = self.table.x[rows], self.hashes[rows]
        labels = cell_hashes(self.table.y[rows].astype(np.float64), -1)
        pairs = _pairs(hashes + labels)
        if pairs and pairs >= AGREEING_SHARE * _pairs(hashes) and self._are_copies(x, hashes, labels):
            is_copy = is_rare
        elif not (is_copy := is_rare & self._improbable()[self.patterns]).any():
            return None
        return np.where(is_copy, self.patterns, len(self.sizes) + np.arange(self.table.n_rows))

    def with_target(self) -> Ints:
        """A code, from 0 up, that each row shares with those that have its target too."""
        return np.unique(self.hashes + cell_hashes(self.table.y.astype(np.float64), -1), return_inverse=True)[1]

    @cached_property
    def _examples(self) -> Ints:
        """A row of each pattern."""
        rows = np.empty(len(self.sizes), np.intp)
        rows[self.patterns] = np.arange(self.table.n_rows)
        return rows

    @cached_property
    def _have_one_label(self) -> Flags:
        y = self.table.y
        return np.logical_not(np.bincount(self.patterns, y != y[self._examples[self.patterns]]))

    def _are_rare(self) -> Flags:
        """All but the common cases. A frequent row of fine measurements with one label is none: it was oversampled."""
        are_rare = self.sizes <= max(2, COMMON_SHARE * self.table.n_rows)
        x, examples = self.table.x, self._examples
        for pattern in np.flatnonzero(~are_rare & self._have_one_label):
            fractional = np.flatnonzero(x[examples[pattern]] % 1 > 0)[:TESTED_COLUMNS]
            fine = [_is_fine_grained(np.unique(x[examples, index]), len(examples)) for index in fractional]
            are_rare[pattern] = sum(fine) > 1
        return are_rare

    def _improbable(self) -> Flags:
        """Among repeats by chance, the patterns that share too many rare fractions to be such."""
        x, first_of_each = self.table.x, self._examples
        repeated = x[first_of_each[self.sizes > 1]]
        fractional = np.flatnonzero((np.floor(repeated) < repeated).any(axis=0))
        surprise = np.zeros(len(repeated))
        for index in fractional if len(fractional) > SURPRISE_POWER else ():
            ordered, own = np.sort(x[first_of_each, index]), repeated[:, index]
            surprise -= np.log((ordered.searchsorted(own, "right") - ordered.searchsorted(own)) / len(ordered))
        improbable = self.sizes > 1
        improbable[improbable] = surprise > SURPRISE_POWER * np.log(max(len(x), 100))
        return improbable

    def _are_copies(self, x: Floats, hashes: Hashes, labels: Hashes) -> bool:
        schema = self.table.schema
        sizes = _sizes(hashes)
        tested = np.unique(np.linspace(0, x.shape[1] - 1, TESTED_COLUMNS).astype(int)).tolist()
        distinct = dict(zip(tested, map_threaded(lambda index: np.unique(x[:, index]), tested, x.size), strict=True))
        varying = [index for index in tested if len(distinct[index]) > 1]
        numeric = [index for index in varying if not schema.columns[index].is_nominal]
        # Trials at a few doses share a fine measurement too, but not always their outcome.
        agree = self._have_one_label[self.sizes > 1].mean() >= AGREEING_SHARE
        if agree and any(_is_fine_grained(distinct[index], len(sizes)) for index in numeric):
            return True
        if len(varying) < 3 and len(numeric) < 2:
            return False  # a category, or a category and its code, repeats by its nature
        # A designed experiment repeats its runs evenly too, but it fills its grid.
        is_sparse = math.prod(len(distinct[index]) for index in varying) > 20 * len(sizes)
        strata = labels if schema.target.labels else np.zeros_like(labels)
        return (is_sparse and _has_favourite_size(sizes)) or not _chance_explains(x, hashes, strata, varying)


@np.errstate(over="ignore")
def _is_fine_grained(distinct: Floats, n_patterns: int) -> bool:
    """Whether different rows all but never share a value, on a scale with far more steps than rows."""
    distinct = distinct[~np.isnan(distinct)]
    if len(distinct) < max(10, 0.95 * n_patterns):
        return False
    return bool(has_fraction(distinct) and np.ptp(distinct) > 3 * len(distinct) * np.diff(distinct).min())


def _has_favourite_size(sizes: Ints) -> bool:
    """Chance never gives many rows that occur four times each, but few that occur three times or five."""
    frequency = np.bincount(sizes, minlength=sizes.max() + 2).astype(np.float64)
    return bool((frequency[2:-1] ** 2 > 100 * (frequency[1:-2] + 2) * (frequency[3:] + 2)).any())


def _chance_explains(x: Floats, hashes: Hashes, strata: Hashes, tested: list[int]) -> bool:
    """Chance that makes equal rows makes nearly equal ones too; copying does not.

    For some columns and the rest, pairs of rows in a class agree on both, on one or on neither. Independence gives the
    first count from the other three. The parts tried are runs of columns, which suit dummies, and single columns.
    """
    kinds, sizes = np.unique(strata, return_counts=True)
    stratum = kinds.searchsorted(strata)
    both = _pairs_by(hashes + strata, stratum)
    cuts = sorted({x.shape[1] * quarter // 4 for quarter in (1, 2, 3)} - {0})
    for part in [*(slice(0, cut) for cut in cuts), *(slice(index, index + 1) for index in tested)]:
        own = row_hashes(x, part)
        inside, outside = (_pairs_by(side + strata, stratum) - both for side in (own, hashes - own))
        neither = sizes * (sizes - 1) / 2 - both - inside - outside
        # A part that hardly varies would turn a handful of near pairs into any number.
        expected = inside * outside / np.maximum(neither, np.maximum(inside, outside) / 2 + 1)
        if both.sum() <= CHANCE_MARGIN * expected.sum() + 4:
            return True
    return False


def _sizes(hashes: Hashes) -> Ints:
    return np.diff(np.flatnonzero(_starts(np.sort(hashes))), append=len(hashes))


def _pairs(hashes: Hashes) -> float:
    sizes = _sizes(hashes)
    return float((sizes * (sizes - 1) / 2).sum())


def _pairs_by(hashes: Hashes, stratum: Ints) -> Floats:
    """The pairs of equal hashes in each stratum, whose number rides in the low bits through one plain sort."""
    low_bits = np.uint64(2**10 - 1)
    ordered = np.sort((hashes & ~low_bits) | stratum.astype(np.uint64))
    starts = np.flatnonzero(_starts(ordered))
    sizes = np.diff(starts, append=len(ordered))
    return np.bincount((ordered[starts] & low_bits).astype(np.intp), sizes * (sizes - 1) / 2).astype(np.float64)


def _starts(ordered: Hashes) -> Flags:
    return np.concatenate([np.ones(min(1, len(ordered)), np.bool_), ordered[1:] != ordered[:-1]])
