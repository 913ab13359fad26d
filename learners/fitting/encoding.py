"""Scaling, imputation and the coding of levels, learnt from one training part."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.cells import CELLS_IN_CACHE, level_codes, slices
from learners.core.quiet import quiet_libraries
from learners.core.sample import Sample
from learners.core.schema import MAX_LEVELS, Schema
from learners.fitting.effects import Effects
from learners.fitting.many_levels import Judgement, effect_width, judge
from learners.levels.columns import FEW_LEVELS, judged_levels
from learners.store.parts import Part, check_array, check_indices

MOST_LEVELS = 100
# In standard deviations: far beyond any training row, and still finite when squared in single precision.
FARTHEST = 1e15


@dataclass(frozen=True, eq=False)
class Encoding(Part):
    """The columns that vary in a sample, the numeric ones first.

    Each frequent level of a nominal column has a slot. One more, the last, takes missing cells and all other levels.
    A column of many levels has effects instead, or as well.
    """

    kind: ClassVar[str] = "encoding"

    numeric: Ints
    centre: Floats
    scale: Floats
    nominal: Ints
    slot_of_level: tuple[Ints, ...]  # for each nominal column; the last entry is for a missing cell
    n_slots: Ints  # without the last slot if no training row fell in it
    effects: Effects | None = None

    @classmethod
    def of(cls, sample: Sample, most_levels: int = MOST_LEVELS) -> "Encoding":
        """Nominal columns of several levels are judged by the target, as `many_levels` describes."""
        if not sample.table.shared(judged_levels):
            return cls.plain(sample, most_levels)
        plain, (indicated, effects) = sample.remembered(_judged)
        encoding = replace(plain._with_slots(sample, most_levels, indicated), effects=effects)
        # With no other column to harm, even a doubtful one is better than none.
        return encoding if encoding.n_columns else plain._with_slots(sample, most_levels, {})

    @classmethod
    def plain(cls, sample: Sample, most_levels: int = MOST_LEVELS) -> "Encoding":
        """Every column that varies, whatever the target."""
        x, columns, rows = sample.table.x, sample.table.schema.columns, sample.rows
        weights = sample.weights[rows]
        is_nominal = np.array([column.is_nominal for column in columns], np.bool_)
        numeric, nominal = (np.flatnonzero(flags).astype(np.int32) for flags in (~is_nominal, is_nominal))
        centre, scale = np.zeros((2, len(numeric)))
        for part in slices(len(numeric), len(rows), CELLS_IN_CACHE):
            centre[part], scale[part] = _moments(x.T[numeric[part]].take(rows, axis=1), weights)
        numbers = cls(numeric[scale > 0], centre[scale > 0], scale[scale > 0], nominal, (), np.zeros(0, np.int32))
        return numbers._with_slots(sample, most_levels, {})

    def _with_slots(self, sample: Sample, most_levels: int, allowed: Mapping[int, Flags | np.bool_]) -> "Encoding":
        """Slots for those levels of `nominal` that are allowed one. A column left with a single slot goes."""
        slots = {index: _slots(sample, index, most_levels, allowed.get(index, np.True_)) for index in self.nominal}
        nominal = [index for index, (_, n_slots) in slots.items() if n_slots > 1]
        return replace(
            self,
            nominal=np.array(nominal, np.int32),
            slot_of_level=tuple(slots[index][0] for index in nominal),
            n_slots=np.array([slots[index][1] for index in nominal], np.int32),
        )

    @property
    def columns(self) -> set[int]:
        """Those of the table that it uses."""
        return {
            *self.numeric.tolist(),
            *self.nominal.tolist(),
            *(self.effects.columns.tolist() if self.effects else ()),
        }

    @property
    def n_numbers(self) -> int:
        """The numeric columns and the effects."""
        return len(self.numeric) + (self.effects.width if self.effects else 0)

    @property
    def n_columns(self) -> int:
        return self.n_numbers + len(self.nominal)

    @property
    def width(self) -> int:
        """The number of columns that `apply` gives."""
        return self.n_numbers + int(self.n_slots.sum())

    def scaled(self, x: Floats, missing: float = 0.0) -> Floats:
        """The numeric columns as z-scores. By default a missing cell takes the mean."""
        scores = x.take(self.numeric, axis=1)
        with np.errstate(over="ignore"):
            scores -= self.centre
            scores /= self.scale
        np.clip(scores, -FARTHEST, FARTHEST, out=scores)
        scores[np.isnan(scores)] = missing
        return scores

    def level_effects(self, x: Floats) -> Floats:
        return self.effects.apply(x) if self.effects else np.empty((len(x), 0))

    def slots(self, x: Floats) -> Ints:
        slots = np.empty((len(x), len(self.nominal)), np.int32)
        for position, (column, slot_of_level) in enumerate(zip(self.nominal, self.slot_of_level, strict=True)):
            slots[:, position] = slot_of_level[level_codes(x[:, column])]
        return slots

    def codes(self, x: Floats) -> Floats:
        """(rows, n_columns), for a learner that takes missing cells and levels as they are."""
        return np.hstack([self.scaled(x, missing=np.nan), self.level_effects(x), self.slots(x)])

    @property
    def sources(self) -> Ints:
        """(n_columns,): the table's column behind each of `codes`."""
        effects = self.effects
        of_effects = np.repeat(effects.columns, [each.shape[1] for each in effects.of_level]) if effects else ()
        return np.array([*self.numeric, *of_effects, *self.nominal], np.intp)

    def one_hot(self, x: Floats) -> Floats:
        slots = self.slots(x)
        rows, columns = np.nonzero(slots < self.n_slots)
        indicators = np.zeros((len(x), self.n_slots.sum()))
        indicators[rows, (np.cumsum(self.n_slots) - self.n_slots)[columns] + slots[rows, columns]] = 1
        return indicators

    def apply(self, x: Floats) -> Floats:
        """(rows, width), all finite: z-scores, effects, then a 0 or 1 for each slot."""
        return np.hstack([self.scaled(x), self.level_effects(x), self.one_hot(x)])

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
        if self.effects:
            self.effects.check(schema)


def _judged(sample: Sample) -> tuple[Encoding, Judgement]:
    plain = Encoding.plain(sample, MAX_LEVELS)
    judged = [int(index) for index in plain.nominal if index in sample.table.shared(judged_levels)]
    if not judged:
        return plain, Judgement({}, None)
    others = plain._with_slots(sample, MAX_LEVELS, dict.fromkeys(judged, np.False_))
    with quiet_libraries():
        return plain, judge(sample, judged, others.apply, others.n_columns)


def encoded_width(schema: Schema) -> int:
    """About what `Encoding.width` will be, before any fit."""
    sizes = (len(column.levels) if column.levels else 1 for column in schema.columns)
    return sum(size if size <= FEW_LEVELS else effect_width(schema) for size in sizes)


def _moments(cells: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For (columns, rows), the mean and standard deviation of the cells present; exactly 0 where they are all alike."""
    cells /= 2  # so that the span is finite even between the largest numbers of both signs
    lowest = np.nan_to_num(np.fmin.reduce(cells, axis=1))
    span = np.nan_to_num(np.fmax.reduce(cells, axis=1)) - lowest
    # Working within the span keeps the squares of very large and very small numbers in range.
    cells -= lowest[:, None]
    cells /= np.where(span > 0, span, 1)[:, None]
    missing = np.divmod(np.flatnonzero(np.isnan(cells)), len(weights))  # `np.nonzero` is slow on two axes
    n_present = weights.sum() - np.bincount(missing[0], weights[missing[1]], len(cells))
    n_present = np.maximum(n_present, weights.min())
    cells[missing] = 0
    mean = np.einsum("r,cr->c", weights, cells) / n_present
    cells -= mean[:, None]
    cells[missing] = 0
    variance = np.einsum("r,cr->c", weights, np.square(cells, out=cells)) / n_present
    return 2 * (lowest + span * mean), 2 * (span * np.sqrt(variance))


def _slots(sample: Sample, column: int, most_levels: int, allowed: Flags | np.bool_) -> tuple[Ints, int]:
    weights, n_levels = sample.weights[sample.rows], len(sample.table.schema.columns[column].levels or ())
    codes = level_codes(sample.table.x[sample.rows, column])
    frequency = np.bincount(codes + 1, weights, n_levels + 1)[1:] * allowed
    # Levels that tie at the cut all go, so that their names do not choose among them.
    cut = np.sort(frequency)[-most_levels - 1] if n_levels > most_levels else 0
    is_kept = np.append(frequency > cut, False)
    n_kept = int(is_kept.sum())
    slot_of_level = np.where(is_kept, np.cumsum(is_kept) - 1, n_kept).astype(np.int32)
    return slot_of_level, n_kept + int(not is_kept[codes].all())
