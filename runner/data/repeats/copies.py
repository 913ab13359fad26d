"""Telling copies of a row from repeats by chance, which are fair draws."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.table import Table
from runner.data.matrix import has_fraction, map_threaded
from runner.data.repeats.hashes import Hashes, cell_hashes, first_of_equal, row_hashes

# The first few columns tell the rows of most tables apart, and a few dozen do so if they hold only yes or no.
HASHED_FIRST = slice(7), slice(7, 48), slice(48, None)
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
    examples: Ints  # a row of each pattern

    @classmethod
    def of(cls, table: Table) -> "Repeats | None":
        hashes = np.zeros(table.n_rows, np.uint64)
        for part in (part for part in HASHED_FIRST if (part.start or 0) < table.x.shape[1]):
            hashes += row_hashes(table.x, part)
            if _starts(np.sort(hashes)).all():
                return None
        firsts = first_of_equal(hashes)
        is_first = firsts == np.arange(table.n_rows)
        patterns = (np.cumsum(is_first) - 1)[firsts]
        return cls(table, hashes, patterns, np.bincount(patterns), np.flatnonzero(is_first))

    def copies(self) -> Ints | None:
        """A code that each row shares with its copies alone; None where chance explains the repeats."""
        are_rare = self._are_rare()
        is_rare = are_rare[self.patterns]
        repeated = is_rare & self._is_repeated
        if not repeated.any():
            return None
        pairs = _pairs(self._with_target(repeated))
        if pairs and pairs >= AGREEING_SHARE * _pairs(self.hashes[repeated]) and self._are_copies(are_rare):
            is_copy = is_rare
        elif not (is_copy := is_rare & self._improbable()[self.patterns]).any():
            return None
        return np.where(is_copy, self.patterns, len(self.sizes) + np.arange(self.table.n_rows))

    @property
    def n_with_target(self) -> int:
        """The rows that repeat an earlier one in its target too."""
        sizes = _sizes(self._with_target(self._is_repeated))
        return int(sizes.sum()) - len(sizes)

    @cached_property
    def _is_repeated(self) -> Flags:
        is_repeated: Flags = (self.sizes > 1)[self.patterns]
        return is_repeated

    def _with_target(self, rows: Flags) -> Hashes:
        return self.hashes[rows] + cell_hashes(self.table.y[rows].astype(np.float64), -1)

    @cached_property
    def _have_one_label(self) -> Flags:
        y = self.table.y
        return np.logical_not(np.bincount(self.patterns, y != y[self.examples[self.patterns]]))

    def _are_rare(self) -> Flags:
        """All but the common cases. A frequent row of fine measurements with one label is none: it was oversampled."""
        are_rare = self.sizes <= max(2, COMMON_SHARE * self.table.n_rows)
        x, examples = self.table.x, self.examples
        for pattern in () if are_rare.all() else np.flatnonzero(~are_rare & self._have_one_label):
            fractional = np.flatnonzero(x[examples[pattern]] % 1 > 0)[:TESTED_COLUMNS]
            fine = [_is_fine_grained(np.unique(x[examples, index]), len(examples)) for index in fractional]
            are_rare[pattern] = sum(fine) > 1
        return are_rare

    def _improbable(self) -> Flags:
        """Among repeats by chance, the patterns that share too many rare fractions to be such."""
        x, first_of_each = self.table.x, self.examples
        repeated = x[first_of_each[self.sizes > 1]]
        fractional = np.flatnonzero((np.floor(repeated) < repeated).any(axis=0))
        surprise = np.zeros(len(repeated))
        for index in fractional if len(fractional) > SURPRISE_POWER else ():
            ordered, own = np.sort(x[first_of_each, index]), repeated[:, index]
            surprise -= np.log((ordered.searchsorted(own, "right") - ordered.searchsorted(own)) / len(ordered))
        improbable = self.sizes > 1
        improbable[improbable] = surprise > SURPRISE_POWER * np.log(max(len(x), 100))
        return improbable

    def _are_copies(self, are_rare: Flags) -> bool:
        """Of the patterns flagged."""
        schema, rows = self.table.schema, slice(None) if are_rare.all() else are_rare[self.patterns]
        x, hashes, y = self.table.x[rows], self.hashes[rows], self.table.y[rows]
        sizes = self.sizes[are_rare]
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
        strata = y if schema.target.labels else np.zeros(len(y), np.int32)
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


def _chance_explains(x: Floats, hashes: Hashes, strata: Ints, tested: list[int]) -> bool:
    """Chance that makes equal rows makes nearly equal ones too; copying does not.

    For some columns and the rest, pairs of rows in a class agree on both, on one or on neither. Independence gives the
    first count from the other three. The parts tried are runs of columns, which suit dummies, and single columns.
    """
    sizes = np.bincount(strata)
    both = _pairs_by(hashes, strata)
    cuts = sorted({x.shape[1] * quarter // 4 for quarter in (1, 2, 3)} - {0})
    for part in [*(slice(0, cut) for cut in cuts), *(slice(index, index + 1) for index in tested)]:
        own = row_hashes(x, part)
        inside, outside = (_pairs_by(side, strata) - both for side in (own, hashes - own))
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
    ordered = hashes & ~low_bits
    ordered |= stratum.astype(np.uint16)
    ordered.sort()
    later = ordered[1:][ordered[1:] == ordered[:-1]]  # all but the first of each hash: in most tables, few
    starts = np.flatnonzero(_starts(later))
    n_later = np.diff(starts, append=len(later))
    strata = (later[starts] & low_bits).astype(np.intp)
    return np.bincount(strata, n_later * (n_later + 1) / 2, stratum.max() + 1).astype(np.float64)


def _starts(ordered: Hashes) -> Flags:
    return np.concatenate([np.ones(min(1, len(ordered)), np.bool_), ordered[1:] != ordered[:-1]])
