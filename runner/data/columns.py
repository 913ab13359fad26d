"""What one column holds: amounts, dates or categories."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from learners.core.arrays import Flags, Floats
from runner.data.arrow import floats, is_text, matches
from runner.data.cells import Cells, counted, listing, quote
from runner.data.dates import Dates, clock_hours, typed_seconds
from runner.data.levels import Levels
from runner.data.numerals import Numerals, common_unit, has_padded_codes, plain_numbers
from runner.data.spelling import Spelling

Kind = Literal["number", "date"]

SAMPLED_LEVELS = 200
LISTED_STRAYS = 3
MANY_VALUES = 20


@dataclass(frozen=True, eq=False)
class Amounts:
    """Ordered values, NaN where missing. Infinities are still there."""

    values: Floats
    kind: Kind = "number"
    strays: str | None = None  # the words that stood among them, with their rows


def infer(cells: Cells, name: str, spelling: Spelling, with_dates: bool = True) -> Amounts | Levels:
    """Amounts where all but a few stray cells are numbers, or all but a few are dates. Categories otherwise."""
    column = cells.columns[name]
    if (typed := _typed(cells, name)) is not None:
        return typed
    if is_text(column) and (values := plain_numbers(column)) is not None:
        return Levels.of(column) if has_padded_codes(column, values) else Amounts(values)
    levels = Levels.of(column)
    if not any(character.isdigit() for text in levels.texts[:SAMPLED_LEVELS].to_pylist() for character in text):
        return levels
    unit = common_unit(levels.texts)
    numerals = Numerals.of(levels.texts, unit)
    if _prevail(levels, numerals.is_number):
        if has_padded_codes(levels.texts, numerals.values("point")):
            return levels.without(levels.is_missing_word)
        if unit:
            spelling.decided["units"][name] = unit
        return _amounts(cells, levels, numerals.values(spelling.mark(cells, name, numerals)), "number")
    if not matches(levels.texts[:SAMPLED_LEVELS], r".*(?:\d[-/.:] ?\w.*\d|\d{4}|\d [A-Za-z]{3}).*").any():
        return levels
    if with_dates and Dates.of(levels.texts[:SAMPLED_LEVELS]).is_date.any():
        dates = Dates.of(levels.texts)
        if _prevail(levels, dates.is_date):
            return _amounts(cells, levels, dates.values(spelling.order(cells, name, dates, levels.texts)), "date")
    hours = clock_hours(levels.texts)
    return _amounts(cells, levels, hours, "number") if _prevail(levels, ~np.isnan(hours)) else levels


def read_as(kind: Kind, cells: Cells, name: str, spelling: Spelling) -> Amounts:
    """For a column whose type is known: whatever is not of that type is a stray."""
    column = cells.columns[name]
    if (typed := _typed(cells, name)) is not None and typed.kind == kind:
        return typed
    if kind == "number" and is_text(column) and (values := plain_numbers(column)) is not None:
        return Amounts(values)
    levels = Levels.of(column)
    if kind == "date":
        dates = Dates.of(levels.texts)
        return _amounts(cells, levels, dates.values(spelling.order(cells, name, dates, levels.texts)), kind)
    numerals = Numerals.of(levels.texts, spelling.learnt.get("units", {}).get(name))
    values = numerals.values(spelling.mark(cells, name, numerals))
    return _amounts(cells, levels, np.where(numerals.is_number, values, clock_hours(levels.texts)), kind)


def _typed(cells: Cells, name: str) -> Amounts | None:
    column = cells.columns[name]
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return Amounts(floats(column))
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return Amounts(typed_seconds(column), "date")
    return Amounts(typed_seconds(column)) if pa.types.is_duration(column.type) else None


def _prevail(levels: Levels, is_value: Flags) -> bool:
    """0, 1, 2 and a frequent 3+ are categories; a rare word, or a few words among many values, are strays."""
    if not is_value.any():
        return False
    is_stray = ~is_value & ~levels.is_missing_word
    value_cells, stray_cells = levels.counts[is_value].sum(), levels.counts[is_stray].sum()
    if is_value.sum() >= MANY_VALUES and is_stray.sum() <= max(3, is_value.sum() / 10):
        return True
    return bool(stray_cells <= max(1, value_cells / 100) and 2 * stray_cells <= value_cells)


def _amounts(cells: Cells, levels: Levels, by_level: Floats, kind: Kind) -> Amounts:
    values = levels.spread(by_level, np.nan)
    is_stray = np.isnan(by_level)
    if not is_stray.any() or not (is_stray := is_stray & ~levels.is_missing_word).any():
        return Amounts(values, kind)
    places = np.flatnonzero(levels.spread(is_stray, False))
    first = [f"{quote(levels.texts[levels.codes[at]].as_py())} in {cells.place(at)}" for at in places[:LISTED_STRAYS]]
    described = listing([*first, *[""] * (len(places) - len(first))], LISTED_STRAYS)
    return Amounts(values, kind, f"{counted(len(places), 'cell')} with no {kind} ({described})")
