"""A run's curve as arrays, and which of its points to show when there is no room for all."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats
from runner.report.error_scale import ErrorScale
from runner.report.wording import format_k
from runner.results.record import Record

ERRORS = ("apparent", "estimated", "se", "true")


def curve_columns(record: Record) -> list[str]:
    return ["k", *(name for name in ERRORS if name != "true" or record["chosen"]["true"] is not None)]


@dataclass(frozen=True, eq=False)
class CurveArrays:
    """Simplest first, with NaN where k was not fitted. `chosen` and `flat` are positions."""

    k: Floats
    apparent: Floats
    estimated: Floats
    se: Floats
    true: Floats
    chosen: int
    flat: tuple[int, int]

    @classmethod
    def of(cls, record: Record) -> "CurveArrays":
        k, apparent, estimated, se, true = (
            np.array([point.get(name) for point in record["curve"]], np.float64) for name in ("k", *ERRORS)
        )
        flat = record["flat_region"]
        chosen, simplest, most_complex = (
            int(np.abs(k - value).argmin()) for value in (record["chosen"]["k"], flat["simplest"], flat["most_complex"])
        )
        return cls(k, apparent, estimated, se, true, chosen, (simplest, most_complex))

    @property
    def least(self) -> int:
        return int(np.nanargmin(self.estimated))

    @property
    def unfitted(self) -> list[int]:
        return [int(position) for position in np.flatnonzero(np.isnan(self.estimated))]

    def thinned(self, room: int) -> list[int]:
        """At most `room` positions: the landmarks, then whatever halves the widest gap that is left."""
        last = len(self.k) - 1
        if last < room:
            return list(range(last + 1))
        around_chosen = range(max(self.chosen - 1, 0), min(self.chosen + 1, last) + 1)
        landmarks = {0, last, *around_chosen, self.least, *self.flat, *self.unfitted[:1]}
        kept = np.array(sorted(landmarks))
        # Halfway between a logarithmic and an even spread: curves bend early, but their tails must show too.
        scale = np.log1p(np.arange(last + 1)) / np.log1p(last) + np.arange(last + 1) / last / 2
        while len(kept) < room:
            gap = int(np.argmax(np.diff(scale[kept]) * (np.diff(kept) > 1)))
            left, right = kept[gap], kept[gap + 1]
            middle = np.searchsorted(scale, (scale[left] + scale[right]) / 2)
            kept = np.insert(kept, gap + 1, np.clip(middle, left + 1, right - 1))
        return [int(position) for position in kept]


@dataclass(frozen=True)
class CurveTable:
    """The curve in words. Each row ends with a remark; `chosen` is the index of the chosen row."""

    header: list[str]
    rows: list[list[str]]
    chosen: int
    caption: str


def curve_table(record: Record, room: int) -> CurveTable:
    curve, scale = CurveArrays.of(record), ErrorScale.of(record)
    positions, least = curve.thinned(room), curve.least
    columns = curve_columns(record)[1:]
    rows = []
    for position in positions:
        point = record["curve"][position]
        texts = {
            "apparent": scale.text(point["apparent"]),
            "estimated": scale.text(point["estimated"]),
            "se": scale.spread(point["estimated"], point["se"]),
            "true": scale.text(point["true"]),
        }
        cells = [texts[name] for name in columns]
        rows.append([format_k(curve.k[position]), *cells, _remark(curve, position, least, scale)])
    optimistic = record["resampling"]["optimistic"]
    header = [f"{name} (optimistic)" if name == "estimated" and optimistic else name for name in columns]
    is_whole = len(positions) == len(curve.k)
    caption = "" if is_whole else f"{len(positions)} of {len(curve.k):,} values of k; curve.csv has them all"
    return CurveTable([record["measure"], *header, ""], rows, positions.index(curve.chosen), caption)


def _remark(curve: CurveArrays, position: int, least: int, scale: ErrorScale) -> str:
    if position == curve.chosen:
        return "<- chosen"
    if np.isnan(curve.estimated[position]):
        return "not fitted"
    if position == least:
        return f"flat, {scale.best}"
    if position == curve.flat[0]:
        return "flat, simplest"
    # A ragged curve may leave the band between the flat region's ends.
    is_in_band = curve.estimated[position] <= curve.estimated[least] + curve.se[least]
    return "flat" if is_in_band or position == curve.flat[1] else ""
