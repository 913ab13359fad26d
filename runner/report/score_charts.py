"""Charts of the chosen model's outputs on rows that were held out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from runner.common.text import shorten
from runner.report.charts.axis import Axis
from runner.report.charts.line_chart import Level, LineChart, Series
from runner.report.colours import BLUE, GREY, distinct_colours
from runner.report.wording import NAME_WIDTH, format_number, format_share
from runner.results.record import Record
from runner.study.fields import Curves, PredictionBand


class ScoreChart(NamedTuple):
    heading: str
    explanation: str
    chart: LineChart


def score_charts(record: Record) -> list[ScoreChart]:
    if (scores := record["diagnostics"]) is None:
        return []
    if curves := scores["curves"]:
        return [_roc(curves), _precision_recall(curves), _calibration(curves)]
    bands = scores["misses"]["bands"] if scores["misses"] else []
    return [_predicted_and_true(bands, record["data"]["target"])] if len(bands) > 1 else []


def _roc(curves: Sequence[Curves]) -> ScoreChart:
    chart = LineChart(
        "The ROC curve",
        _shares("False alarms among the other rows", "{} false alarms"),
        _shares("Found"),
        [*_lines(curves, lambda each: each["roc"]), _diagonal("guessing", 0, 1)],
        start_at=0.1,
    )
    explanation = "A lower threshold finds more, and raises more false alarms. The top left corner is perfect."
    return ScoreChart("ROC curve", explanation, chart)


def _precision_recall(curves: Sequence[Curves]) -> ScoreChart:
    chart = LineChart(
        "The precision-recall curve",
        _shares("Recall: the share found", "{} found"),
        _shares("Precision"),
        _lines(curves, _from_no_recall),
        [Level("guessing", GREY, curves[0]["share"])] if len(curves) == 1 else [],
        start_at=0.8,
    )
    explanation = "The more it must find, the fewer of its finds are right. The top right corner is perfect."
    return ScoreChart("Precision and recall", explanation, chart)


def _from_no_recall(curves: Curves) -> list[list[float]]:
    """The first point may lie far to the right. Any part of the rows that it finds has about its precision."""
    points = curves["precision_recall"]
    return [[0.0, points[0][1]], *points]


def _calibration(curves: Sequence[Curves]) -> ScoreChart:
    # A rare class never gets a high probability, and would be lost in the corner of a chart that ran to 100%.
    top = min(1.1 * max(max(point[:2]) for each in curves for point in each["calibration"]), 1) or 1
    chart = LineChart(
        "The calibration plot",
        _shares("Probability given", "{} given", top),
        _shares("How often it came true", top=top),
        [*_lines(curves, lambda each: each["calibration"], continuous=False), _diagonal("", 0, top)],
        start_at=top / 2,
    )
    explanation = "On the dashed line, the probabilities can be taken at their word: 70% comes true 7 times in 10."
    return ScoreChart("Calibration", explanation, chart)


def _predicted_and_true(bands: Sequence[PredictionBand], target: str) -> ScoreChart:
    def show(amount: float) -> str:
        return format_number(amount, like=bands[len(bands) // 2]["miss"])

    predicted, actual = [band["predicted"] for band in bands], [band["actual"] for band in bands]
    lows, highs = [band["low"] for band in bands], [band["high"] for band in bands]
    texts = [f"{show(band['actual'])} ({show(band['low'])} to {show(band['high'])})" for band in bands]
    everything = [*predicted, *actual, *lows, *highs]
    chart = LineChart(
        "True values against predictions",
        Axis.even("Prediction", predicted[0], predicted[-1], lambda amount: f"{show(amount)} predicted"),
        Axis.even(f"True {shorten(target, NAME_WIDTH)}", min(everything), max(everything), show),
        [Series("true", BLUE, predicted, actual, (lows, highs), texts), _diagonal("", predicted[0], predicted[-1])],
        start_at=predicted[len(bands) // 2],
    )
    explanation = (
        "Each point is the mean of rows with like predictions, and the band holds 8 in 10 of their true values. "
        "On the dashed line, prediction and truth agree. bestk predict --interval 0.9 gives a range for each new row."
    )
    return ScoreChart("Predicted and true", explanation, chart)


def _lines(
    curves: Sequence[Curves], points_of: Callable[[Curves], Sequence[Sequence[float]]], continuous: bool = True
) -> list[Series]:
    lines = []
    for each, colour in zip(curves, distinct_colours(len(curves)), strict=True):
        x, y, *_ = np.array(points_of(each), np.float64).T
        lines.append(Series(shorten(each["label"], NAME_WIDTH), colour, x, y, continuous=continuous))
    return lines


def _diagonal(name: str, first: float, last: float) -> Series:
    return Series(name, GREY, [first, last], [first, last], continuous=True, dashed=True)


def _shares(title: str, reading: str = "{}", top: float = 1) -> Axis:
    return Axis.even(title, 0, top, lambda share: reading.format(format_share(share)), lambda at: f"{100 * at:g}%")
