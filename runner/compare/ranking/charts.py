"""Estimated error against k. Each meaning of k has a chart of its own, and they share one range of errors."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from learners.core.arrays import Floats
from runner.common.text import shorten
from runner.compare.ranking.group import Entry, Group, chosen_alike
from runner.compare.ranking.text import entry_colours
from runner.compare.runs.competitor import gather
from runner.report.charts.axis import Axis
from runner.report.charts.line_chart import Level, LineChart, Series
from runner.report.colours import GREEN, GREY
from runner.report.curve import CurveArrays
from runner.report.error_scale import ErrorScale

# More than these cannot be told apart by eye. The best are kept.
MOST_LINES, MOST_SEEDS, POINTS_DRAWN = 12, 5, 40
LEGEND_NAME = 48


def ranking_charts(group: Group) -> list[LineChart]:
    """A learner with one k, such as the majority rule, has no curve, and is drawn only if none has."""
    by_meaning = gather(group.entries[:MOST_LINES], lambda entry: entry.meaning_of_k)
    with_curves = [same for same in by_meaning if len(same) > 1 or len(same[0].record["curve"]) > 1]
    colours, y = entry_colours(group.entries), curves_axis(group, group.entries[:MOST_LINES])
    return [
        curves_chart(group, {entry.name: entry for entry in entries}, colours, y)
        for entries in with_curves or by_meaning[:1]
    ]


def curves_chart(
    group: Group, entries: Mapping[str, Entry], colours: Mapping[str, str], y: Axis, behind: Sequence[Series] = ()
) -> LineChart:
    """A line for each entry, by the name given, with a ring at its chosen k. Thin lines are further seeds."""
    lines, further_seeds = [], []
    for name, entry in entries.items():
        typical, *others = _seed_curves(entry)
        label = shorten(name, LEGEND_NAME) + " (optimistic)" * entry.optimistic
        lines.append(_line(label, colours[name], typical, group.scale))
        further_seeds += [_line("", colours[name], curve, group.scale) for curve in others]
    series = [*lines, *behind, *further_seeds]
    k = np.unique(np.concatenate([line.x for line in series]))
    is_falling = any(line.x[0] > line.x[-1] for line in lines)
    measure = next(iter(entries.values())).measure
    x = Axis.for_k(k[::-1] if is_falling else k, measure)
    return LineChart(f"{y.title} against {measure}", x, y, series, bound_levels(group))


def curves_axis(group: Group, entries: Sequence[Entry]) -> Axis:
    errors = [
        error for entry in entries for point in entry.record["curve"] if (error := point["estimated"]) is not None
    ]
    # A model that blows up must not flatten the others.
    worst = min(max(errors), 1.5 * max(group.baseline, *(entry.estimated for entry in entries)))
    return error_axis(f"Estimated {group.scale.name}", min(0, *errors), worst, group.scale)


def error_axis(title: str, least: float, worst: float, scale: ErrorScale) -> Axis:
    start, end = scale.ends(least, worst + (0.06 * (worst - least) or 1))
    return Axis.even(title, start, end, scale.format, scale.tick)


def bound_levels(group: Group) -> list[Level]:
    bounds = [("baseline", GREY, group.baseline), ("Bayes rule", GREEN, group.bayes_error)]
    return [Level(name, colour, group.scale.value(error)) for name, colour, error in bounds if error is not None]


def shown(errors: ArrayLike, scale: ErrorScale) -> Floats:
    return np.array([np.nan if np.isnan(error) else scale.value(error) for error in np.asarray(errors, np.float64)])


def _seed_curves(entry: Entry) -> list[CurveArrays]:
    """First that of the seed which chose the k in the table."""
    records = sorted(chosen_alike(entry.records), key=lambda record: record["chosen"]["k"] != entry.k)
    return [CurveArrays.of(record) for record in records[:MOST_SEEDS]]


def _line(name: str, colour: str, curve: CurveArrays, scale: ErrorScale) -> Series:
    at = curve.thinned(POINTS_DRAWN)
    errors = shown(curve.estimated[at], scale)
    return Series(name, colour, curve.k[at], errors, ring=at.index(curve.chosen), faint=not name)
