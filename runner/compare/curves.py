"""The picture of a comparison: every run's estimated error, from its simplest model to its most complex."""

import io
import math
from collections.abc import Sequence

import numpy as np

from learners.core.arrays import Floats
from runner.common.text import shorten
from runner.compare.board import Entry, Group
from runner.report.chart import INK, LITERAL, MUTED, PALETTE, Chart
from runner.report.curve import CurveArrays
from runner.report.wording import describe_k, error_format

COLOURS = PALETTE[:8]
OTHERS = "#b9c0ca"
POINTS_DRAWN = 150
LEGEND_NAME = 34


def draw_curves(group: Group) -> Chart:
    curves = [_typical_first(entry) for entry in group.entries]
    every_curve = [curve for seeds in curves for curve in seeds]
    measure = _common_measure(group, every_curve)
    thin = "; thin lines are further seeds" if len(every_curve) > len(curves) else ""
    chart = Chart(group.title, f"Estimated error of each run, with a ring at its chosen k{thin}")
    if measure:
        k = np.unique(np.concatenate([curve.k for curve in every_curve]))
        chart.k_axis(k[::-1] if any(curve.k[0] > curve.k[-1] for curve in every_curve) else k, measure)
    else:
        chart.axes.set_xticks([0, 1], ["simplest", "most complex"])
        chart.axes.set_xlim(-0.05, 1.08)
        chart.axes.set_xlabel("place of k in each run's own family", size=10, color=INK, **LITERAL)
    highest = max(float(np.nanmax(curve.estimated)) for curve in every_curve)
    # A model that blows up must not flatten the others.
    highest = min(highest, 1.5 * max(abs(group.baseline), *(abs(entry.estimated) for entry in group.entries)))
    bottom = min(0.0, *(float(np.nanmin(curve.estimated)) for curve in every_curve))
    chart.error_axis(group.loss, highest + 0.06 * (highest - bottom), bottom)

    handles = {}
    for index, (entry, seeds) in enumerate(zip(group.entries, curves, strict=True)):
        is_named = index < len(COLOURS)
        colour, layer = (COLOURS[index], 3 - index / len(COLOURS)) if is_named else (OTHERS, 1.5)
        for position, curve in enumerate(seeds):
            line = _draw(chart, curve, curve.k if measure else _places(curve), colour, layer, is_named and not position)
            label = f"{entry.rank or '-'}. {shorten(entry.name, LEGEND_NAME)}{', optimistic' * entry.optimistic}"
            label += f": {describe_k(entry.k, entry.measure)}"
            if not position:
                handles[label if is_named else f"{len(curves) - len(COLOURS)} more, ranked lower"] = line
    show = error_format(group.record)
    handles[f"baseline, {show(group.baseline)}"] = chart.axes.axhline(group.baseline, color=MUTED, lw=1, ls=(0, (5, 3)))
    if group.bayes_error is not None:
        handles[f"Bayes error, {show(group.bayes_error)}"] = chart.axes.axhline(
            group.bayes_error, color=INK, lw=1, ls=":"
        )
    chart.legend(handles, columns=3 if max(map(len, handles)) <= 34 else 2)
    return chart


def side_by_side(pngs: Sequence[bytes]) -> bytes:
    """One PNG from several of the same size."""
    from PIL import Image

    if len(pngs) == 1:
        return pngs[0]
    columns = math.ceil(math.sqrt(len(pngs)))
    width, height = Image.open(io.BytesIO(pngs[0])).size
    sheet = Image.new("RGB", (width * columns, height * math.ceil(len(pngs) / columns)), "white")
    for index, png in enumerate(pngs):
        sheet.paste(Image.open(io.BytesIO(png)), (index % columns * width, index // columns * height))
    buffer = io.BytesIO()
    sheet.save(buffer, "png", compress_level=2)
    return buffer.getvalue()


def _typical_first(entry: Entry) -> list[CurveArrays]:
    """First the seed that chose the k which the leaderboard shows."""
    return [CurveArrays.of(run) for run in sorted(entry.records, key=lambda run: run["chosen"]["k"] != entry.k)]


def _common_measure(group: Group, curves: Sequence[CurveArrays]) -> str | None:
    measures = {entry.measure for entry in group.entries}
    directions = {bool(curve.k[0] < curve.k[-1]) for curve in curves if len(curve.k) > 1}
    return measures.pop() if len(measures) == 1 and len(directions) <= 1 else None


def _places(curve: CurveArrays) -> Floats:
    return np.linspace(0, 1, len(curve.k))


def _draw(chart: Chart, curve: CurveArrays, x: Floats, colour: str, layer: float, is_bold: bool) -> object:
    shown = curve.thinned(POINTS_DRAWN)
    width, opacity = (1.9, 1) if is_bold else (0.9, 0.5)
    line = chart.axes.plot(x[shown], curve.estimated[shown], color=colour, lw=width, alpha=opacity, zorder=layer)[0]
    chosen = x[curve.chosen], curve.estimated[curve.chosen]
    chart.axes.plot(*chosen, "o", color=colour, mfc="white", ms=4 * width, mew=width, alpha=opacity, zorder=layer + 2)
    return line
