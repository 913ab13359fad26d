"""A line chart for a page: a vector drawing that fits any width, and whose values can be read at any x.

It needs no script, so it works in a notebook and in a sandboxed frame. Each x is a radio button that covers its strip
of the drawing: a pointer hovers over it, a finger taps it, and the arrow keys move to the next.
"""

import secrets
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from learners.core.arrays import Floats
from runner.report.charts.line_chart import LineChart, Series
from runner.report.html import render


@dataclass(frozen=True)
class Stop:
    """An x that can be read. Its place and the edges of its strip are shares of the width."""

    heading: str
    texts: list[str]
    place: float
    left: float
    right: float
    is_first_read: bool


def chart_svg(chart: LineChart) -> Markup:
    """The page must include style.css, as base.html.jinja does."""
    # A notebook may show one chart twice, so its content cannot name it.
    name = f"c{secrets.token_hex(3)}"
    return Markup(render("report/templates/chart.html.jinja", chart=chart, stops=_stops(chart), name=name, path=_path))


def _stops(chart: LineChart) -> list[Stop]:
    x = np.unique(np.concatenate([series.x for series in chart.named_series]))
    x = x[np.argsort(chart.x.place(x))]
    places = chart.x.place(x)
    edges = [0, *(places[1:] + places[:-1]) / 2, 1]
    readings = [_readings(chart, series, places) for series in chart.named_series]
    first_read = np.abs(x - chart.first_read).argmin()
    return [
        Stop(chart.x.show(float(x[at])), list(texts), places[at], edges[at], edges[at + 1], at == first_read)
        for at, texts in enumerate(zip(*readings, strict=True))
    ]


def _readings(chart: LineChart, series: Series, places: Floats) -> list[str]:
    """Between its own points, a series gives the nearest of them, and says which."""
    own = chart.x.place(series.x)
    if series.continuous:
        heights = np.asarray(series.y)
        order = np.lexsort((heights, own))  # where the line is upright, its top is read
        return [chart.y.show(y) for y in np.interp(places, own[order], heights[order]).tolist()]
    readings = []
    for place in places:
        at = int(np.abs(own - place).argmin())
        if not own.min() <= place <= own.max():
            readings.append("-")
        elif series.texts:
            readings.append(series.texts[at])
        else:
            text = "-" if np.isnan(series.y[at]) else chart.y.show(float(series.y[at]))
            readings.append(text if own[at] == place else f"{text} at {chart.x.show(float(series.x[at]))}")
    return readings


def _path(pieces: list[Floats]) -> str:
    return "".join("M" + " ".join(f"{100 * x:.2f},{100 * y:.2f}" for x, y in piece.tolist()) for piece in pieces)
