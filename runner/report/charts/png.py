"""A line chart as a small picture, for places that show no SVG.

Every run draws one, and Pillow has finished it long before Matplotlib could have been imported.
"""

import io
import math
from functools import cache
from importlib.metadata import distribution

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from learners.core.arrays import Floats
from runner.common.text import printable
from runner.report.charts.line_chart import LineChart, Series

INK, MUTED, GRID, REGION = "#1b2330", "#5f6b7a", "#e1e5eb", "#fdf6de"
# In pixels.
WIDTH, MARGIN, LINE = 640, 14, 19
PLOT_LEFT, PLOT_TOP, PLOT_WIDTH, PLOT_HEIGHT = 66, 58, 546, 210
LEGEND_TOP, LEGEND_COLUMNS = PLOT_TOP + PLOT_HEIGHT + 54, 2
DASH, GAP = 6, 4
ZOOM = 2  # Pillow's lines have jagged edges, so they are drawn larger and then reduced
# Pillow's own font has no accents, Greek or Cyrillic.
FONT = "matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"


def chart_png(chart: LineChart, title: str) -> bytes:
    keys = _keys(chart)
    height = LEGEND_TOP + LINE * math.ceil(len(keys) / LEGEND_COLUMNS)
    picture = Image.new("RGB", (WIDTH, height), "white")
    picture.paste(_plot(chart), (PLOT_LEFT - MARGIN, PLOT_TOP - MARGIN))
    draw = ImageDraw.Draw(picture)
    _write(draw, MARGIN, 16, title, size=15, colour=INK)
    _write_axes(draw, chart)
    column_width = (WIDTH - 2 * MARGIN) // LEGEND_COLUMNS
    for index, (name, colour, thickness) in enumerate(keys):
        row, column = divmod(index, LEGEND_COLUMNS)
        x, y = MARGIN + column * column_width, LEGEND_TOP + row * LINE
        draw.line([x, y, x + 18, y], colour, thickness)
        _write(draw, x + 24, y, name, colour=INK, room=column_width - 30)
    buffer = io.BytesIO()
    picture.save(buffer, "png", compress_level=2)
    return buffer.getvalue()


def _keys(chart: LineChart) -> list[tuple[str, str, int]]:
    """The legend: a name, a colour and a thickness for each thing drawn."""
    return [
        *((series.name, series.colour, 1 if series.dashed else 3) for series in chart.named_series),
        *((f"{level.name}, {chart.y.show(level.y)}", level.colour, 1) for level in chart.levels),
        *([(chart.region.name, REGION, 11)] if chart.region else []),
    ]


def _write_axes(draw: ImageDraw.ImageDraw, chart: LineChart) -> None:
    bottom = PLOT_TOP + PLOT_HEIGHT
    _write(draw, MARGIN, PLOT_TOP - 20, chart.y.title)
    _write(draw, PLOT_LEFT + PLOT_WIDTH / 2, bottom + 32, chart.x.title, anchor="mm")
    for value, label in chart.y.ticks.items():
        _write(draw, PLOT_LEFT - 8, bottom - PLOT_HEIGHT * float(chart.y.place(value)), label, anchor="rm")
    for value, label in chart.x.ticks.items():
        place = float(chart.x.place(value))
        anchor = "rm" if len(label) > 7 and place > 0.95 else "mm"
        _write(draw, PLOT_LEFT + PLOT_WIDTH * place, bottom + 14, label, anchor=anchor)


def _write(
    draw: ImageDraw.ImageDraw,
    x: float,
    y: float,
    text: str,
    size: int = 12,
    colour: str = MUTED,
    anchor: str = "lm",
    room: int = WIDTH - 2 * MARGIN,
) -> None:
    """Text that is too long for its room is set smaller."""
    text = printable(text)
    fitting_size = int(size * room / max(_font(size).getlength(text), room))
    draw.text((x, y), text, colour, _font(max(fitting_size, 7)), anchor)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(distribution("matplotlib").locate_file(FONT)), size)


def _plot(chart: LineChart) -> Image.Image:
    """With a margin, for the marks that lie on its edge."""
    picture = Image.new("RGB", (ZOOM * (PLOT_WIDTH + 2 * MARGIN), ZOOM * (PLOT_HEIGHT + 2 * MARGIN)), "white")
    draw = ImageDraw.Draw(picture, "RGBA")
    across = [chart.x.start, chart.x.end]
    if chart.region:
        left, right = sorted(chart.x.place([chart.region.first, chart.region.last]))
        draw.rectangle(_pixels(np.array([[left, 0], [right, 1]])), REGION)
    for value in chart.y.ticks:
        draw.line(_pixels(np.column_stack([[0, 1], chart.points(across, [value] * 2)[:, 1]])), GRID, ZOOM)
    for level in chart.levels:
        _draw_dashed(draw, np.column_stack([[0, 1], chart.points(across, [level.y] * 2)[:, 1]]), level.colour)
    for series in reversed(chart.series):
        _draw_line(draw, chart, series)
    for top, bottom in ((0, MARGIN - 1), (MARGIN + PLOT_HEIGHT + 1, 2 * MARGIN + PLOT_HEIGHT)):
        draw.rectangle([0, ZOOM * top, picture.width, ZOOM * bottom], "white")
    draw.line(_pixels(np.array([[0, 1], [1, 1]])), MUTED, ZOOM)
    for series in reversed(chart.series):
        for centre in _pixels(chart.dots(series)):
            draw.circle(centre, 2.5 * ZOOM, series.colour)
        for centre in _pixels(chart.rings(series)):
            draw.circle(centre, (3 if series.faint else 6) * ZOOM, "white", series.colour, 2 if series.faint else 5)
    return picture.reduce(ZOOM)


def _draw_line(draw: ImageDraw.ImageDraw, chart: LineChart, series: Series) -> None:
    for outline in chart.band_outlines(series):
        draw.polygon(_pixels(outline), f"{series.colour}29")
    for stroke in chart.strokes(series):
        if series.dashed:
            _draw_dashed(draw, stroke, series.colour)
        elif series.faint:
            draw.line(_pixels(stroke), f"{series.colour}80", ZOOM)
        else:
            draw.line(_pixels(stroke), series.colour, 2 * ZOOM, "curve")


def _draw_dashed(draw: ImageDraw.ImageDraw, stroke: Floats, colour: str) -> None:
    steps = np.hypot(*(np.diff(stroke, axis=0) * [PLOT_WIDTH, PLOT_HEIGHT]).T)
    along = np.concatenate([[0], steps.cumsum()])
    for start in np.arange(0, along[-1], DASH + GAP):
        dash = np.column_stack([np.interp([start, start + DASH], along, side) for side in stroke.T])
        draw.line(_pixels(dash), colour, 3)


def _pixels(points: Floats) -> list[tuple[float, float]]:
    return [(x, y) for x, y in (ZOOM * (MARGIN + points * [PLOT_WIDTH, PLOT_HEIGHT])).tolist()]
