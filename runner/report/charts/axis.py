"""An axis: where each value lies along it, and which values are marked."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from learners.core.arrays import Floats
from runner.common.text import shorten
from runner.report.wording import describe_k, format_k, format_tick

MOST_TICKS = 6  # as many as can be read side by side on a phone


@dataclass(frozen=True)
class Axis:
    """From `start` to `end`, which may be the smaller."""

    title: str
    start: float
    end: float
    ticks: Mapping[float, str]
    show: Callable[[float], str]  # a value in full, where it is read off
    log_from: float | None = None  # the least positive value of a log axis; 0 lies a little before it

    @classmethod
    def even(
        cls,
        title: str,
        start: float,
        end: float,
        show: Callable[[float], str] = format_k,
        tick: Callable[[float], str] = format_tick,
    ) -> "Axis":
        return cls(title, start, end, {at: tick(at) for at in _even_ticks(*sorted((start, end)))}, show)

    @classmethod
    def log(cls, title: str, values: Iterable[float], show: Callable[[float], str] = format_k) -> "Axis":
        """From the first of `values` to the last. They may include 0."""
        given = list(values)
        least, most = min(value for value in given if value > 0), max(given)
        ticks = [0.0] * (0 in given) + _log_ticks(least, most)
        return cls(title, given[0], given[-1], {at: format_tick(at) for at in ticks}, show, least)

    @classmethod
    def for_k(cls, k: Floats, measure: str) -> "Axis":
        """`k` is simplest first, and the simplest is on the left whichever way k runs."""
        title, is_whole = f"k: {shorten(measure, 48)}", bool((k == k.round()).all())
        start, end = float(k[0]), float(k[-1])

        def show(value: float) -> str:
            return describe_k(value, measure)

        if _wants_log(k, is_whole):
            return cls.log(f"{title} (log scale), from simple to complex", k.tolist(), show)
        ticks = [at for at in _even_ticks(*sorted((start, end))) if at.is_integer() or not is_whole]
        return cls(f"{title}, from simple to complex", start, end, {at: format_tick(at) for at in ticks}, show)

    def place(self, values: ArrayLike) -> Floats:
        """0 at the start and 1 at the end."""
        start, end = self._stretched([self.start, self.end])
        offsets = self._stretched(values) - start
        places: Floats = offsets / (end - start) if end != start else offsets + 0.5
        return places

    def _stretched(self, values: ArrayLike) -> Floats:
        numbers = np.asarray(values, np.float64)
        if self.log_from is None:
            return numbers
        # An eighth of the axis keeps the label of 0 clear of the next.
        room_for_zero = max(math.log(max(self.start, self.end) / self.log_from), 1) / 7
        return np.where(numbers <= 0, -room_for_zero, np.log(np.maximum(numbers / self.log_from, 1e-300)))


def _wants_log(k: Floats, is_whole: bool) -> bool:
    """Fractions in equal steps, such as 0.01, 0.02, ..., 1, were meant for an even axis."""
    if k.min() < 0 or (not is_whole and len(k) > 2 and np.allclose(np.diff(k), k[1] - k[0], atol=0)):
        return False
    return bool(k.max() / k[k > 0].min(initial=math.inf) > (120 if is_whole else 25))


def _even_ticks(low: float, high: float) -> list[float]:
    if low == high:
        return [float(low)]
    decade = math.floor(math.log10((high - low) / MOST_TICKS))
    for digit in (1, 2, 5, 10, 20):
        step = digit * 10.0**decade
        multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        if len(multiples) <= MOST_TICKS:
            break
    return [float(f"{multiple * digit}e{decade}") for multiple in multiples]


def _log_ticks(low: float, high: float) -> list[float]:
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in ((1, 2, 5), (1, 3), (1,)):
        round_values = (float(f"{digit}e{decade}") for decade in decades for digit in digits)
        ticks = [tick for tick in round_values if low * 0.999 <= tick <= high * 1.001]
        if len(ticks) <= MOST_TICKS:
            break
    return ticks[:: math.ceil(len(ticks) / MOST_TICKS)] if len(ticks) > 1 else sorted({low, high})
