"""What swapping a column costs, how the answer follows it, and the gains at a tree's root."""

from typing import NamedTuple

import numpy as np

from runner.common.text import shorten
from runner.report.charts.axis import Axis
from runner.report.charts.line_chart import Level, LineChart, Series
from runner.report.colours import BLUE, GREY
from runner.report.error_scale import ErrorScale
from runner.report.wording import format_number, format_share, format_tick, quoted
from runner.results.record import Record
from runner.study.explanation.fields import Effect

SECONDS_IN_DAY = 86_400


class Bar(NamedTuple):
    """`span` and `whisker` each run between two shares of the width."""

    name: str
    text: str
    span: tuple[float, float]
    whisker: tuple[float, float] | None = None
    remark: str = ""
    is_faint: bool = False


class EffectPlot(NamedTuple):
    """A chart for an ordered column, and bars for any other."""

    column: str
    caption: str
    chart: LineChart | None
    bars: list[Bar]


def importance_bars(record: Record) -> list[Bar]:
    """By how much the figure that people are shown gets worse."""
    if not (explanation := record.get("explanation")) or not explanation["importances"]:
        return []
    scale, error, listed = ErrorScale.of(record), explanation["error"], explanation["importances"]

    def worsening(rise: float) -> float:
        return (scale.value(error + rise) - scale.value(error)) * (-1 if scale.higher_is_better else 1)

    figures = [(worsening(each["rise"]), worsening(each["low"]), worsening(each["high"])) for each in listed]
    axis = Axis("", min(np.min(figures), 0), max(np.max(figures), 0), {}, scale.format)
    return [
        Bar(
            each["column"],
            scale.format(rise),
            _between(axis, 0, rise),
            _between(axis, low, high),
            f"{scale.format(low)} to {scale.format(high)}",
            is_faint=each["low"] <= 0,
        )
        for each, (rise, low, high) in zip(listed, figures, strict=True)
    ]


def effect_plots(record: Record) -> list[EffectPlot]:
    """All on one scale, so that a small effect looks small."""
    if not (explanation := record.get("explanation")) or not (effects := explanation["effects"]):
        return []
    answers = [answer for effect in effects for answer in (*effect["answers"], effect["mean"])]
    room = 0.05 * (max(answers) - min(answers))
    low, high = min(answers) - room, max(answers) + room
    if effects[0]["label"] is None:
        axis = Axis.even("", low, high, lambda amount: format_number(amount, high - low))
    else:
        axis = Axis.even("", max(low, 0), min(high, 1), format_share, lambda share: f"{100 * share:g}%")
    return [_plot(effect, axis, record["data"]["target"]) for effect in effects]


def root_table(record: Record) -> list[list[str]]:
    """A header, then the greatest gain first. Empty unless the model is one tree of classes."""
    if not (root := record.get("root_splits")):
        return []
    rows = [["column", "test", "gain", "gain ratio"]]
    for split in root["columns"]:
        test = "by level" if split["gain"] else "-"
        if (threshold := split["threshold"]) is not None:
            test = f"≤\u00a0{_day(threshold) if split['is_date'] else format(threshold, '.6g')}"
        rows.append([split["column"], test, f"{split['gain']:.4f}", f"{split['gain_ratio']:.4f}"])
    return rows


def _plot(effect: Effect, axis: Axis, target: str) -> EffectPlot:
    name, mean = effect["column"], effect["mean"]
    answer = f"Predicted {quoted(target)}" if effect["label"] is None else f"Probability of {quoted(effect['label'])}"
    points = list(zip(effect["values"], effect["answers"], strict=True))
    if effect["kind"] in ("level", "word"):
        bars = [
            Bar("(missing)" if value is None else str(value), axis.show(y), _between(axis, mean, y))
            for value, y in points
        ]
        where = " where the text has each word" if effect["kind"] == "word" else ""
        return EffectPlot(name, f"{answer}{where}. Bars start at the mean, {axis.show(mean)}.", None, bars)
    x, y = zip(*((float(value), y) for value, y in points if value is not None), strict=True)
    along = Axis.even("", x[0], x[-1], format_tick)
    if effect["kind"] == "date":
        along = Axis("", x[0], x[-1], {at: _day(at) for at in (x[0], x[-1])}, _day)
    levels = [Level("if missing", GREY, y) for value, y in points if value is None]
    chart = LineChart(f"{answer} against {shorten(name, 80)}", along, axis, [Series("answer", BLUE, x, y)], levels)
    return EffectPlot(name, f"{answer}.", chart, [])


def _between(axis: Axis, one: float, other: float) -> tuple[float, float]:
    first, last = sorted(axis.place([one, other]).tolist())
    return first, last


def _day(seconds: float) -> str:
    return str(np.datetime64(int(seconds // SECONDS_IN_DAY), "D"))
