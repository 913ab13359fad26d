"""Real error, and the chosen k, against the number of rows."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace

import numpy as np

from runner.common.text import shorten
from runner.compare.learning_curves.curves import LearningCurve, LearningCurves
from runner.compare.learning_curves.text import curve_colours
from runner.compare.ranking.charts import LEGEND_NAME, MOST_LINES, bound_levels, error_axis, shown
from runner.compare.ranking.group import Group
from runner.compare.runs.competitor import gather
from runner.report.charts.axis import MOST_TICKS, Axis
from runner.report.charts.line_chart import LineChart, Series
from runner.report.wording import count_of, describe_k, format_tick

MOST_BANDS = 3  # more would hide each other


def learning_charts(found: LearningCurves) -> list[LineChart]:
    curves, colours = found.curves[:MOST_LINES], curve_colours(found)
    x = _rows_axis(sorted({rows for curve in curves for rows in curve.rows}))
    by_meaning = gather(curves, lambda curve: curve.entries[-1].meaning_of_k)
    with_choice = [same for same in by_meaning if any(len(curve.entries[-1].record["curve"]) > 1 for curve in same)]
    return [_error_chart(found.largest, curves, colours, x), *(_k_chart(same, colours, x) for same in with_choice)]


def _rows_axis(sizes: list[int]) -> Axis:
    """The sizes themselves are marked, where they are few and evenly spread."""
    axis = Axis.log("rows (log scale)", sizes, lambda rows: count_of(rows, "row"))
    has_room = np.diff(axis.place(sizes)).min() >= 1 / MOST_TICKS
    return replace(axis, ticks={rows: format_tick(rows) for rows in sizes}) if has_room else axis


def _error_chart(group: Group, curves: Sequence[LearningCurve], colours: Mapping[str, str], x: Axis) -> LineChart:
    scale, lines, truths, worst = group.scale, [], [], 0.0
    for curve in curves:
        name, colour = shorten(curve.name, LEGEND_NAME), colours[curve.name]
        real, low, high = np.transpose([astuple(entry.real_error) for entry in curve.entries if entry.real_error])
        band = (shown(low, scale), shown(high, scale)) if len(curves) <= MOST_BANDS else None
        lines.append(Series(name, colour, curve.rows, shown(real, scale), band))
        true = np.array([entry.true for entry in curve.entries], np.float64)
        if band and not np.isnan(true).all():
            truths.append(Series(f"{name}, true", colour, curve.rows, shown(true, scale), dashed=True))
        # On few rows an interval may reach far beyond every error.
        worst = max(worst, min(high.max(), 1.5 * real.max()))
    title = f"Real {scale.name}{', with its 95% interval' * (len(curves) <= MOST_BANDS)}"
    y = error_axis(title, 0, worst, scale)
    return LineChart(f"Real {scale.name} against rows", x, y, lines + truths, bound_levels(group), start_at=x.end)


def _k_chart(curves: Sequence[LearningCurve], colours: Mapping[str, str], x: Axis) -> LineChart:
    """A search may choose another learner on fewer rows. Its k has no place on this axis, and the line breaks."""
    last, lines = curves[0].entries[-1], []
    for curve in curves:
        k = [entry.k if entry.meaning_of_k == last.meaning_of_k else np.nan for entry in curve.entries]
        lines.append(Series(shorten(curve.name, LEGEND_NAME), colours[curve.name], curve.rows, k))
    chosen = np.concatenate([[0], *(line.y for line in lines)])
    top = 1.06 * np.nanmax(chosen) or 1
    y = Axis.even(f"Chosen k: {last.measure}", np.nanmin(chosen), top, lambda k: describe_k(k, last.measure))
    return LineChart("Chosen k against rows", x, y, lines, start_at=x.end)
