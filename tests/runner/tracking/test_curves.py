import json

import pytest

from runner.tracking.curves import curve_metrics, curves_of
from runner.tracking.view import with_curves
from tests.runs import a_record


def with_ks(ks, **changes):
    curve = [{"k": k, "apparent": 0.1, "estimated": 0.25, "se": 0.01, "true": None} for k in ks]
    return a_record(curve=curve, **changes)


def history(record, key):
    return [(metric.step, metric.value) for metric in curve_metrics(record) if metric.key == key]


def charts_of(view):
    return {chart["metricKey"]: chart for chart in json.loads(json.loads(view)["state"])["compareRunCharts"]}


@pytest.mark.parametrize(
    ("ks", "steps"),
    [([1, 2.0, 7], [1, 2, 7]), ([25, 9, 1], [0, 1, 2]), ([0.1, 1, 10], [0, 1, 2]), ([1, 1e30], [0, 1])],
)
def test_for_programs_the_step_is_k_only_where_k_is_whole_and_grows(ks, steps):
    assert history(with_ks(ks), "curve/k") == list(zip(steps, ks, strict=True))
    assert all(type(metric.step) is int for metric in curve_metrics(with_ks(ks)))  # a float breaks the dashboard


@pytest.mark.parametrize(
    ("ks", "steps"), [([1, 2.0, 7], [1, 2, 7]), ([25, 9, 1], [25, 9, 1]), ([1, 0.5, 0], [3, 2, 1]), ([1, 1e30], [1, 2])]
)
def test_for_people_the_step_is_k_or_else_the_key_says_what_it_is(ks, steps):
    record = with_ks(ks)
    estimated, _ = curves_of(record)
    assert history(record, estimated.key) == [(step, 0.25) for step in steps]
    assert history(record, estimated.k_key) == list(zip(steps, ks, strict=True))
    assert ("rank" in estimated.key) == (steps != ks)


def test_a_k_that_could_not_be_fitted_has_no_errors():
    record = with_ks([1, 2, 3])
    record["curve"][2] |= {"apparent": None, "estimated": None, "se": None}
    assert history(record, "curve/estimated") == history(record, curves_of(record)[0].key) == [(1, 0.25), (2, 0.25)]


@pytest.mark.parametrize(
    ("loss", "name", "value"), [("auc", "AUC", 0.75), ("f1", "F1", 0.75), ("squared", "squared error", 0.25)]
)
def test_a_chart_is_named_for_what_it_shows(loss, name, value):
    record = with_ks([1, 2], loss=loss)
    assert history(record, f"By leaves/estimated {name}") == [(1, value), (2, value)]
    assert history(record, "curve/estimated") == [(1, 0.25), (2, 0.25)]
    assert ("best/real_score" in charts_of(with_curves(None, record))) == (value != 0.25)


def test_the_view_gains_charts_for_each_kind_of_k_and_changes_only_then():
    view = None
    for measure, ks in {"leaves": [1, 5], "C": [0.01, 100], "shrinkage": [1, 1e-4, 0], "rules": [1]}.items():
        view = with_curves(view, with_ks(ks, measure=measure))
    lines = [chart for chart in charts_of(view).values() if chart["type"] == "LINE"]
    axes = {chart["selectedXAxisMetricKey"]: chart["xAxisScaleType"] for chart in lines}
    assert len(lines) == 6 and axes == {"k/leaves": "linear", "k/C": "log", "k/shrinkage": "linear"}
    assert with_curves(view, with_ks([1, 7])) is view


def test_a_view_of_fifteen_kinds_of_k_on_a_population_fits_in_a_tag():
    view = None
    for number in range(15):
        record = with_ks([0.5, 1], measure=f"hidden units {number}", loss="balanced")
        for point in record["curve"]:
            point["true"] = 0.3
        view = with_curves(view, record)
    assert len(charts_of(view)) == 46 and len(view) <= 20_000
