"""What one column holds: amounts, dates or categories."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa

from learners.core.arrays import Flags, Floats
from runner.data.arrow import Array, floats, is_text, matches
from runner.data.phrases import counted, listing, quote
from runner.data.raw_table import RawTable
from runner.data.types.dates import FORMAT_1_FORMS, FORMS, Dates, clock_hours, typed_seconds, typed_zones
from runner.data.types.levels import Levels
from runner.data.types.numerals import MANY_VALUES, Numerals, has_padded_codes, main_unit, plain_numbers
from runner.data.types.spelling import Spelling

Kind = Literal["number", "date"]

SAMPLED_LEVELS = 200
LONGEST_VALUE = 60  # characters, in a number or a date written out in full
LISTED_CELLS = 3
CATEGORY_SHARE = 0.05
WORD_SHARE = 0.2
_NUMBER_APART = re.compile(r"(?<![A-Za-z\d])[^\W_A-Za-z]")  # starts a number, unless it ends a code, like A11
_LIKE_A_DATE = r".*(?:\d[-/.:] ?\w.*\w|\d{4}|\d [A-Za-z]{3}|[A-Za-z]{3}[- ']*\d).*"  # spares most text the slow forms


@dataclass(frozen=True, eq=False)
class Amounts:
    """Ordered values, NaN where missing. Infinities are still there."""

    values: Floats
    kind: Kind = "number"
    n_odd: int = 0  # the cells that are neither values nor gaps
    odd_cells: str = ""  # their count, and the first of them with their rows
    zones: Floats | float = 0  # of dates: the seconds by which each one's clock is ahead of UTC

    @property
    def clock(self) -> Floats:
        """Dates as they were written: midnight on Monday in Paris is still Sunday in UTC."""
        return self.values + self.zones


def infer(raw: RawTable, name: str, spelling: Spelling, with_dates: bool = True) -> Amounts | Levels:
    """A column is what most of its cells are."""
    column = raw.columns[name]
    if (typed := _typed(column)) is not None:
        return typed
    if is_text(column) and (values := plain_numbers(column)) is not None:
        return Levels.of(column) if has_padded_codes(column, values) else Amounts(values)
    levels = Levels.of(column)
    sample = levels.texts[:SAMPLED_LEVELS]
    short = [text for text in sample.to_pylist() if len(text) <= LONGEST_VALUE]
    if 2 * len(short) < len(sample) or not any(map(str.isnumeric, "".join(short))):
        return levels
    if any(map(_NUMBER_APART.search, short)):
        unit = _decide_unit(name, levels, spelling)
        numerals = Numerals.measured_in(unit, levels.texts)
        if _prevail(levels, numerals.is_number, numerals.is_number & (numerals.sides == 0)):
            if has_padded_codes(levels.texts, numerals.values("point")):
                return levels.without(levels.is_missing_word)
            return _amounts(raw, levels, numerals.values(spelling.mark(raw, name, numerals)), "number", unit)
    if not matches(sample, _LIKE_A_DATE).any():
        return levels
    if with_dates and Dates.of(sample).is_date.any():
        dates = Dates.of(levels.texts)
        # Jan-15 is thin evidence of a date, so there it takes most of the cells.
        is_doubtful = dates.short_months == "days" or (dates.short_months and not _are_most(levels, dates.is_date))
        if _prevail(levels, dates.is_date, dates.is_date) and not is_doubtful:
            return _dates(raw, name, levels, dates, spelling)
    hours = clock_hours(levels.texts)
    return _amounts(raw, levels, hours, "number") if _prevail(levels, hours >= 0, hours >= 0) else levels


def read_as(kind: Kind, raw: RawTable, name: str, spelling: Spelling, unit: str | None = None) -> Amounts:
    """For a column whose type is known: any cell of another type is odd. Without a `unit`, most cells decide it."""
    column = raw.columns[name]
    if (typed := _typed(column)) is not None and typed.kind == kind:
        return typed
    if kind == "number" and is_text(column) and (values := plain_numbers(column)) is not None:
        return Amounts(values)
    levels = Levels.of(column)
    if kind == "date":
        dates = Dates.of(levels.texts, FORMAT_1_FORMS if spelling.is_format_1 else FORMS)
        return _dates(raw, name, levels, dates, spelling)
    unit = _decide_unit(name, levels, spelling) if unit is None else unit
    numerals = Numerals.of(levels.texts, unit) if spelling.is_format_1 else Numerals.measured_in(unit, levels.texts)
    values = numerals.values(spelling.mark(raw, name, numerals))
    return _amounts(raw, levels, np.where(numerals.is_number, values, clock_hours(levels.texts)), kind, unit)


def _decide_unit(name: str, levels: Levels, spelling: Spelling) -> str:
    if unit := main_unit(levels):
        spelling.decided["units"][name] = unit
    return unit


def _typed(column: Array) -> Amounts | None:
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return Amounts(floats(column))
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return Amounts(typed_seconds(column), "date", zones=typed_zones(column))
    return Amounts(typed_seconds(column)) if pa.types.is_duration(column.type) else None


def _are_most(levels: Levels, is_value: Flags) -> bool:
    return bool(levels.counts[is_value].sum() > levels.counts[~is_value & ~levels.is_missing_word].sum())


def _prevail(levels: Levels, is_value: Flags, is_exact: Flags) -> bool:
    """Whether the values, exact or bounds, are most of the cells and are not just some of a set of categories."""
    if is_exact.all() or not is_exact.any():
        return bool(is_exact.any())
    counts = np.where(levels.is_missing_word & ~is_value, 0, levels.counts)
    if is_exact.sum() < MANY_VALUES:
        # A few values that recur are codes, and so is whatever recurs beside them, as in 0, 1, 2 and 3+.
        are_codes = 2 * is_exact.sum() <= counts[is_exact].sum()
        has_category = counts[~is_exact].max(initial=0) > max(1, CATEGORY_SHARE * counts.sum())
        return _are_most(levels, is_value) and not (are_codes and has_category)
    # Among many values, a few words are the table's own ways to say missing, however often they occur.
    if np.count_nonzero(counts[~is_value]) <= max(3, int(is_exact.sum()) / 10):
        return True
    # A range or another unit begins as an amount does. Where many cells do not, the numbers are codes like them.
    n_words = counts[~is_value & matches(levels.texts, r"(?s)\pL.*")].sum()
    return _are_most(levels, is_value) and bool(n_words <= WORD_SHARE * counts.sum())


def _dates(raw: RawTable, name: str, levels: Levels, dates: Dates, spelling: Spelling) -> Amounts:
    amounts = _amounts(raw, levels, dates.values(spelling.order(raw, name, dates, levels.texts)), "date")
    return replace(amounts, zones=levels.spread(dates.zones, 0)) if dates.zones.any() else amounts


def _amounts(raw: RawTable, levels: Levels, by_level: Floats, kind: Kind, unit: str = "") -> Amounts:
    values = levels.spread(by_level, np.nan)
    is_odd = np.isnan(by_level)
    if not is_odd.any() or not (is_odd := is_odd & ~levels.is_missing_word).any():
        return Amounts(values, kind)
    places = np.flatnonzero(levels.spread(is_odd, False))
    first = [f"{quote(levels.texts[levels.codes[at]].as_py())} in {raw.place(at)}" for at in places[:LISTED_CELLS]]
    lack = f"{counted(len(places), 'cell')} with no {kind}" + (f" in {unit}" if unit else "")
    return Amounts(values, kind, len(places), f"{lack} ({listing(first, LISTED_CELLS, len(places))})")
