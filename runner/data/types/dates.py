"""Dates and times as ordered values: seconds since 1970 in UTC, or hours for a time of day alone."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.core.arrays import Flags, Floats
from runner.data.arrow import Array, flags, floats, text_array, where

Order = Literal["day_first", "month_first"]

_MONTHS = text_array(["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"])
_CLOCK = r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
_TIME = rf"(?:,?[ t]+{_CLOCK} ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zone>\d\d):?(?P<zone_minute>\d\d)?)?)?"
_NAMED_MONTH = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_NAME = r"(?P<name>[a-z]{3})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CENTURY_YEAR = r"(?P<year>(?:19|20)\d\d)"
_YEAR_FIRST = r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})"
# The day and the month of this form may be the other way round. Nobody writes the month first with dots.
_EITHER_ORDER = rf"(?P<day>\d{{1,2}})[-/](?P<month>\d{{1,2}})[-/]{_YEAR}"
# The number in Jan-15 or 15-Jan may be a year or a day.
_SHORT_MONTHS = rf"{_NAME}[- ']?'?(?P<year>\d\d?)", rf"(?P<year>\d\d?)-{_NAME}"
FORMAT_1_FORMS = (
    _YEAR_FIRST,
    _EITHER_ORDER,
    r"(?P<day>\d{1,2})\. ?(?P<month>\d{1,2})\. ?(?P<year>\d{4})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    rf"{_NAMED_MONTH}{_DAY}[- /]?{_NAME},?[- /]?{_YEAR}",
    rf"{_NAMED_MONTH}{_NAME}[- ]{_DAY},?[- ]{_YEAR}",
    rf"{_CENTURY_YEAR}[-/](?P<month>\d\d)",
    rf"{_NAME}[- ](?P<year>\d{{4}})",
)
FORMS = (
    *FORMAT_1_FORMS,
    *_SHORT_MONTHS,
    rf"{_NAME}/?{_CENTURY_YEAR}",
    rf"(?P<month>\d\d?)[-/]{_CENTURY_YEAR}",
    rf"{_CENTURY_YEAR}[- ]?(?:{_NAME}|m(?P<month>\d\d?)|q(?P<quarter>[1-4]))",
    rf"q(?P<quarter>[1-4])[- /]?{_CENTURY_YEAR}",
)
FEWEST_SWAPPED = 3
MOST_SHORT_MONTHS = 25 * 12  # numbers that run over more years than this are the days of a month


@dataclass(frozen=True, eq=False)
class Dates:
    """Each text's value under either order, or NaN."""

    day_first: Floats
    month_first: Floats
    zones: Floats  # the seconds by which each text's clock is ahead of UTC
    short_months: Literal["years", "days"] | None = None  # what the number is in texts such as Jan-15
    may_be_swapped: bool = False

    @classmethod
    def of(cls, texts: Array, forms: tuple[str, ...] = FORMS) -> "Dates":
        texts = pc.ascii_lower(texts)
        day_first, month_first = np.full((2, len(texts)), np.nan)
        zones, unread = np.zeros(len(texts)), np.ones(len(texts), np.bool_)
        fields = {}
        for form in forms:
            if not unread.any():
                break
            found, parts = _extract(where(texts, unread), form + _TIME)
            if found.any():
                places, clock = np.flatnonzero(unread)[found], _clock_seconds(parts)
                year, month, day = fields[form] = _year(parts), _month(parts), _field(parts, "day", 1)
                day_first[places] = month_first[places] = _midnight(year, month, day) + clock
                if form == _EITHER_ORDER:
                    month_first[places] = _midnight(year, day, month) + clock
                zones[places], unread[places] = 60 * _zone_minutes(parts), False
        short = next((_years_or_days(*fields[form][:2]) for form in _SHORT_MONTHS if form in fields), None)
        return cls(day_first, month_first, zones, short, _may_be_swapped(fields))

    @property
    def is_date(self) -> Flags:
        return ~(np.isnan(self.day_first) & np.isnan(self.month_first))

    @property
    def shown_orders(self) -> set[Order]:
        """The orders that some date, such as 31/01/2024, proves."""
        no_day_first, no_month_first = np.isnan(self.day_first), np.isnan(self.month_first)
        proofs: dict[Order, Flags] = {
            "day_first": no_month_first > no_day_first,
            "month_first": no_day_first > no_month_first,
        }
        return {order for order, proof in proofs.items() if proof.any()}

    @property
    def is_ambiguous(self) -> Flags:
        return np.abs(self.day_first - self.month_first) > 0

    def values(self, order: Order) -> Floats:
        return self.day_first if order == "day_first" else self.month_first


def clock_hours(texts: Array) -> Floats:
    """12.5 for 12:30, and NaN for what is no time of day."""
    found, parts = _extract(pc.ascii_lower(texts), _CLOCK)
    hours = np.full(len(texts), np.nan)
    hours[found] = _clock_seconds(parts) / 3600
    return hours


def typed_seconds(column: Array) -> Floats:
    """For a column that its format types as dates, instants or durations."""
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[column.type.unit]
    ticks = column.cast(pa.int64())
    return np.round(floats(ticks) / per_second, 6)


def typed_zones(column: Array) -> Floats | float:
    """The seconds by which the clock of each typed date or instant is ahead of UTC."""
    if not getattr(column.type, "tz", None):
        return 0
    return np.round(typed_seconds(pc.local_timestamp(column)) - typed_seconds(column))


def _years_or_days(year: Floats, month: Floats) -> Literal["years", "days"]:
    """Jan-15, Feb-15, Mar-15 lie closer together as months; Jan-15, Jan-16, Jan-17 as the days of some year."""
    days = _midnight(np.full(len(year), 2000.0), month, year % 100) / 86400
    are_days = not np.isnan(days).any() and np.ptp(12 * year + month) >= min(np.ptp(days), MOST_SHORT_MONTHS)
    return "days" if are_days else "years"


def _may_be_swapped(fields: dict[str, tuple[Floats, Floats, Floats]]) -> bool:
    """A spreadsheet set for the other order turns 03/04/2021 into the wrong date, and leaves 23/04/2021 as text."""
    if _YEAR_FIRST not in fields or _EITHER_ORDER not in fields:
        return False
    converted, left = fields[_YEAR_FIRST][2], np.maximum(*fields[_EITHER_ORDER][1:])
    return bool(len(converted) >= FEWEST_SWAPPED and converted.max() <= 12 < left.min())


def _extract(texts: Array, pattern: str) -> tuple[Flags, Array]:
    parts = pc.extract_regex(texts, f"^{pattern}$")
    return flags(parts.is_valid()), parts.drop_null()


def _text(parts: Array, name: str) -> Array | None:
    return parts.field(name) if parts.type.get_field_index(name) >= 0 else None


def _field(parts: Array, name: str, absent: float = 0) -> Floats:
    text = _text(parts, name)
    return np.full(len(parts), float(absent)) if text is None else floats(pc.utf8_lpad(text, 1, "0"))


def _starts(parts: Array, name: str, prefix: str) -> Flags:
    text = _text(parts, name)
    return np.zeros(len(parts), np.bool_) if text is None else flags(pc.starts_with(text, prefix))


def _year(parts: Array) -> Floats:
    year = _field(parts, "year")
    return np.where(year < 69, year + 2000, np.where(year < 100, year + 1900, year))


def _month(parts: Array) -> Floats:
    """By its number, its name or its quarter, of which a text has one."""
    name = _text(parts, "name")
    named = 0 if name is None else np.nan_to_num(floats(pc.index_in(name, _MONTHS)) + 1)
    return _field(parts, "month") + named + np.maximum(3 * _field(parts, "quarter") - 2, 0)


def _clock_seconds(parts: Array) -> Floats:
    hour, afternoon = _field(parts, "hour"), _starts(parts, "half", "p")
    hour = np.where(afternoon | _starts(parts, "half", "a"), hour % 12 + 12 * afternoon, hour)
    minute = _field(parts, "minute")
    return np.where(minute < 60, 60 * (60 * hour + minute - _zone_minutes(parts)) + _field(parts, "second"), np.nan)


def _zone_minutes(parts: Array) -> Floats:
    return (60 * _field(parts, "zone") + _field(parts, "zone_minute")) * np.where(_starts(parts, "sign", "-"), -1, 1)


def _midnight(year: Floats, month: Floats, day: Floats) -> Floats:
    months = (12 * (year - 1970) + month - 1).astype(np.int64).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype(np.int64).astype("timedelta64[D]")
    exists = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(exists, days.astype(np.int64) * 86400.0, np.nan)
