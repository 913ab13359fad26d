"""What a line chart shows. Every y is a figure as people see it, not a stored error."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Flags, Floats
from runner.report.charts.axis import Axis

Numbers = Sequence[float] | Floats
MOST_DOTS = 30


@dataclass(frozen=True, eq=False)
class Series:
    """A line, broken wherever y is NaN. One without a name is drawn, but has no place in the legend."""

    name: str
    colour: str
    x: Numbers
    y: Numbers
    band: tuple[Numbers, Numbers] | None = None  # its two edges
    texts: Sequence[str] | None = None  # what is read off at each point, where that is more than y
    ring: int | None = None  # the position of a point to mark
    continuous: bool = False  # whether the line means something between its points, and is read off there
    dashed: bool = False
    faint: bool = False


@dataclass(frozen=True)
class Level:
    """A dashed line across the chart, such as a baseline."""

    name: str
    colour: str
    y: float


@dataclass(frozen=True)
class Region:
    """A shaded range of x."""

    name: str
    first: float
    last: float


@dataclass(frozen=True, eq=False)
class LineChart:
    """Lines that leave the range of `y` are cut off there, and can still be read."""

    description: str  # for those who cannot see it
    x: Axis
    y: Axis
    series: Sequence[Series]  # the first is drawn on top
    levels: Sequence[Level] = ()
    region: Region | None = None
    start_at: float | None = None  # the x that is read off at first; by default that of the first ring

    @property
    def named_series(self) -> list[Series]:
        return [series for series in self.series if series.name]

    @property
    def first_read(self) -> float:
        rings = (series.x[series.ring] for series in self.series if series.ring is not None)
        return next(rings, self.x.start) if self.start_at is None else self.start_at

    def points(self, x: Numbers, y: Numbers) -> Floats:
        """(points, 2), as shares of the width from the left and of the height from the top."""
        # Renderers drop a line whose end lies absurdly far outside the picture.
        return np.column_stack([self.x.place(x), np.clip(1 - self.y.place(y), -100, 100)])

    def strokes(self, series: Series) -> list[Floats]:
        """The unbroken pieces of a line."""
        points = self.points(series.x, series.y)
        return [points[piece] for piece in _pieces(np.isfinite(points[:, 1]))]

    def band_outlines(self, series: Series) -> list[Floats]:
        """A band stops where its line leaves the chart, since it would flood the rest."""
        if series.band is None:
            return []
        one, other = (self.points(series.x, edge) for edge in series.band)
        is_drawn = np.isfinite(one[:, 1] + other[:, 1]) & is_inside(self.points(series.x, series.y))
        return [np.concatenate([one[piece], other[piece][::-1]]) for piece in _pieces(is_drawn)]

    def dots(self, series: Series) -> Floats:
        """Every point of a short line; of a long one, only those that no line reaches."""
        points = self.points(series.x, series.y)
        if series.faint or series.continuous or len(points) > MOST_DOTS:
            points = np.array([stroke[0] for stroke in self.strokes(series) if len(stroke) == 1]).reshape(-1, 2)
        return points[is_inside(points)]

    def rings(self, series: Series) -> Floats:
        points = self.points(series.x, series.y)[[] if series.ring is None else [series.ring]]
        return points[is_inside(points)]


def is_inside(points: Floats) -> Flags:
    inside: Flags = np.abs(points[:, 1] - 0.5) <= 0.5 + 1e-9
    return inside


def _pieces(is_drawn: Flags) -> list[slice]:
    edges = np.flatnonzero(np.diff(is_drawn, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]
