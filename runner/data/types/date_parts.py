"""A date's weekday, month and hour: what comes round again, whereas the date itself never does."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.schema import Column, DatePart

HOUR = 3600
DAY = 24 * HOUR
SHORTEST_MONTH = 28 * DAY
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
MONTHS = "January February March April May June July August September October November December"


@dataclass(frozen=True)
class _Cycle:
    length: int
    steps: Callable[[Ints], Ints]  # from seconds since 1970, to steps since the start of some cycle
    names: tuple[str, ...] | None = None  # without them, the part is a number


_CYCLES: dict[DatePart, _Cycle] = {
    "weekday": _Cycle(7, lambda seconds: seconds // DAY + 3, tuple(WEEKDAYS.split())),  # 1970 began on a Thursday
    "month": _Cycle(12, lambda seconds: seconds.view("M8[s]").astype("M8[M]").view(np.int64), tuple(MONTHS.split())),
    "hour": _Cycle(24, lambda seconds: seconds // HOUR),
}


def recurring_parts(name: str, clock: Floats) -> dict[Column, Floats]:
    """The parts of which several values are met in more than one cycle. `clock` is seconds since 1970, local time."""
    moments = np.unique(_whole_seconds(clock[np.isfinite(clock)]))
    parts = [part for part, cycle in _CYCLES.items() if _recurs(cycle, moments)]
    # The dates of monthly figures stand for whole months, and fall on any weekday.
    if "weekday" in parts and np.diff(moments).min() >= SHORTEST_MONTH:
        parts.remove("weekday")
    return {part_column(name, part): part_values(part, clock) for part in parts}


def part_column(name: str, part: DatePart) -> Column:
    return Column(f"{name} ({part})", _CYCLES[part].names, date_column=name, date_part=part)


def part_values(part: DatePart, clock: Floats) -> Floats:
    cycle, is_known = _CYCLES[part], np.isfinite(clock)
    return np.where(is_known, cycle.steps(_whole_seconds(np.where(is_known, clock, 0))) % cycle.length, np.nan)


def _recurs(cycle: _Cycle, moments: Ints) -> bool:
    n_cycles_with_value = np.bincount(np.unique(cycle.steps(moments)) % cycle.length)
    return bool(np.sum(n_cycles_with_value > 1) > 1)


def _whole_seconds(clock: Floats) -> Ints:
    return np.floor(clock).astype(np.int64)
