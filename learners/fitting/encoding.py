"""Scaling, imputation and the coding of levels, learnt from one training part."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import CHUNK_CELLS
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.store.parts import Part, check_array, check_indices

MOST_LEVELS = 100
CELLS_IN_CACHE = 2**16
# In standard deviations: far beyond any training row, and still finite when squared in single precision.
FARTHEST = 1e15


@dataclass(frozen=True, eq=False)
class Encoding(Part):
    """The columns that vary in a sample, the numeric ones first.

    Each frequent level of a nominal column has a slot. One more, the last, takes missing cells and all other levels.
    """

    kind: ClassVar[str] = "encoding"

    numeric: Ints
    centre: Floats
    scale: Floats
    nominal: Ints
    slot_of_level: tuple[Ints, ...]  # for each nominal column; the last entry is for a missing cell
    n_slots: Ints  # without the last slot if no training row fell in it

    @classmethod
    def of(cls, sample: Sample, most_levels: int = MOST_LEVELS) -> "Encoding":
        x, columns, rows = sample.table.x, sample.table.schema.columns, sample.rows
        copies = sample.counts[rows].astype(np.float64)
        numeric = np.array([index for index, column in enumerate(columns) if not column.is_nominal], np.int32)
        centre, scale = np.zeros((2, len(numeric)))
        for part in slices(len(numeric), len(rows), CELLS_IN_CACHE):
            centre[part], scale[part] = _moments(x.T[numeric[part]].take(rows, axis=1), copies)
        slots = {
            index: _slots(x[rows, index], copies, len(column.levels), most_levels)
            for index, column in enumerate(columns)
            if column.levels is not None
        }
        nominal = [index for index, (_, n_slots) in slots.items() if n_slots > 1]
        return cls(
            numeric[scale > 0],
            centre[scale > 0],
            scale[scale > 0],
            np.array(nominal, np.int32),
            tuple(slots[index][0] for index in nominal),
            np.array([slots[index][1] for index in nominal], np.int32),
        )

    @property
    def n_columns(self) -> int:
        return len(self.numeric) + len(self.nominal)

    @property
    def width(self) -> int:
        """The number of columns that `apply` gives."""
        return len(self.numeric) + int(self.n_slots.sum())

    def scaled(self, x: Floats, missing: float = 0.0) -> Floats:
        """The numeric columns as z-scores. By default a missing cell takes the mean."""
        scores = x.take(self.numeric, axis=1)
        with np.errstate(over="ignore"):
            scores -= self.centre
            scores /= self.scale
        np.clip(scores, -FARTHEST, FARTHEST, out=scores)
        scores[np.isnan(scores)] = missing
        return scores

    def slots(self, x: Floats) -> Ints:
        slots = np.empty((len(x), len(self.nominal)), np.int32)
        for position, (column, slot_of_level) in enumerate(zip(self.nominal, self.slot_of_level, strict=True)):
            slots[:, position] = slot_of_level[level_codes(x[:, column])]
        return slots

    def one_hot(self, x: Floats) -> Floats:
        slots = self.slots(x)
        rows, columns = np.nonzero(slots < self.n_slots)
        indicators = np.zeros((len(x), self.n_slots.sum()))
        indicators[rows, (np.cumsum(self.n_slots) - self.n_slots)[columns] + slots[rows, columns]] = 1
        return indicators

    def apply(self, x: Floats) -> Floats:
        """(rows, width), all finite: z-scores, then a 0 or 1 for each slot."""
        return np.hstack([self.scaled(x), self.one_hot(x)])

    def check(self, schema: Schema) -> None:
        check_indices("numeric", self.numeric, (None,), len(schema.columns))
        check_array("centre", self.centre, self.numeric.shape)
        check_array("scale", self.scale, self.numeric.shape)
        check_indices("nominal", self.nominal, (None,), len(schema.columns))
        check_array("n_slots", self.n_slots, self.nominal.shape, np.int32)
        if (self.scale <= 0).any():
            raise ValueError("a column's scale is not positive")
        for column, slot_of_level, n_slots in zip(self.nominal, self.slot_of_level, self.n_slots, strict=True):
            check_indices("slot_of_level", slot_of_level, (len(schema.columns[column].levels or ()) + 1,), n_slots + 1)


def level_codes(cells: Floats) -> Ints:
    """Nominal cells as whole numbers, with -1 for a missing one."""
    codes: Ints = np.fmax(cells, -1).astype(np.intp)
    return codes


def slices(length: int, cells_each: int, cells: int = CHUNK_CELLS) -> Iterator[slice]:
    """Consecutive parts of a range, each of about `cells` cells."""
    step = max(1, cells // max(cells_each, 1))
    return (slice(start, start + step) for start in range(0, length, step))


def encoded_width(schema: Schema) -> int:
    """About what `Encoding.width` will be, before any fit."""
    return sum(min(len(column.levels), MOST_LEVELS) if column.levels else 1 for column in schema.columns)


def _moments(cells: Floats, copies: Floats) -> tuple[Floats, Floats]:
    """For (columns, rows), the mean and standard deviation of the cells present; exactly 0 where they are all alike."""
    cells /= 2  # so that the span is finite even between the largest numbers of both signs
    lowest = np.nan_to_num(np.fmin.reduce(cells, axis=1))
    span = np.nan_to_num(np.fmax.reduce(cells, axis=1)) - lowest
    # Working within the span keeps the squares of very large and very small numbers in range.
    cells -= lowest[:, None]
    cells /= np.where(span > 0, span, 1)[:, None]
    missing = np.nonzero(np.isnan(cells))
    n_present = np.maximum(copies.sum() - np.bincount(missing[0], copies[missing[1]], len(cells)), 1)
    cells[missing] = 0
    mean = np.einsum("r,cr->c", copies, cells) / n_present
    cells -= mean[:, None]
    cells[missing] = 0
    variance = np.einsum("r,cr->c", copies, np.square(cells, out=cells)) / n_present
    return 2 * (lowest + span * mean), 2 * (span * np.sqrt(variance))


def _slots(cells: Floats, copies: Floats, n_levels: int, most_levels: int) -> tuple[Ints, int]:
    frequency = np.bincount(level_codes(cells) + 1, copies, n_levels + 1)[1:]
    # Levels that tie at the cut all go, so that their names do not choose among them.
    cut = np.sort(frequency)[-most_levels - 1] if n_levels > most_levels else 0
    is_kept = np.append(frequency > cut, False)
    n_kept = int(is_kept.sum())
    slot_of_level = np.where(is_kept, np.cumsum(is_kept) - 1, n_kept).astype(np.int32)
    return slot_of_level, n_kept + int(frequency[is_kept[:-1]].sum() < copies.sum())
