"""The curve that each estimator gave, and on a known population the true one."""

from dataclasses import replace

from runner.compare.estimators.study import EstimatorStudy
from runner.compare.estimators.text import estimator_colours
from runner.compare.ranking.charts import MOST_LINES, POINTS_DRAWN, curves_axis, curves_chart, shown
from runner.compare.ranking.group import Entry
from runner.compare.runs.competitor import gather
from runner.report.charts.line_chart import LineChart, Series
from runner.report.colours import GREY
from runner.report.curve import CurveArrays
from runner.report.error_scale import ErrorScale


def estimator_charts(study: EstimatorStudy) -> list[LineChart]:
    """Of the first seed alone, so that the lines differ by their estimators and not by their rows."""
    entries = {estimator.name: _first_seed(estimator.entry) for estimator in study.estimators[:MOST_LINES]}
    group, colours = study.group, estimator_colours(study)
    y = curves_axis(group, list(entries.values()))
    y = replace(y, title=f"{y.title}, with seed {study.estimators[0].entry.seeds[0]}")
    return [
        curves_chart(group, dict(named), colours, y, _truth(named[0][1], group.scale))
        for named in gather(entries.items(), lambda item: item[1].meaning_of_k)
    ]


def _first_seed(entry: Entry) -> Entry:
    chosen = entry.record["chosen"]
    return replace(entry, runs=entry.runs[:1], k=chosen["k"])


def _truth(entry: Entry, scale: ErrorScale) -> list[Series]:
    if entry.true is None:
        return []
    curve = CurveArrays.of(entry.record)
    at = curve.thinned(POINTS_DRAWN)
    return [Series(f"true {scale.name}", GREY, curve.k[at], shown(curve.true[at], scale))]
