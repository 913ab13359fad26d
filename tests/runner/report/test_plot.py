import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageColor

from runner.report.charts.axis import MOST_TICKS
from runner.report.page import report_page
from runner.report.plot import POINTS_DRAWN, curve_chart, plot_curve
from tests.runner.report.records import known_population, long_record, ranking_record, record_of


def test_a_population_shows_three_errors_the_floor_and_the_choice():
    record = known_population(record_of())
    chart = curve_chart(record)
    assert {series.name: series.y for series in chart.series} == {
        name: [point[name] for point in record["curve"]] for name in ("apparent", "estimated", "true")
    }
    assert {level.name: level.y for level in chart.levels} == {"baseline": 0.5, "Bayes error": 0.26}
    assert (chart.first_read, chart.region.first, chart.region.last) == (4, 2, 8)


def test_a_score_is_drawn_as_the_score():
    chart = curve_chart(ranking_record())
    assert chart.series[0].y == pytest.approx([0.5, 0.69, 0.7, 0.69, 0.6])
    assert (chart.y.title, chart.y.end) == ("AUC (higher is better)", 1)


@pytest.mark.parametrize(
    ("k", "is_log"),
    [
        ((1, 2, 4, 8, 71), False),
        ((50, 25, 9, 5, 1), False),
        ((0.01, 0.1, 1, 10, 1000), True),
        ((1e-9, 1e-6, 0.01, 0.25, 0.5), True),
        ((1, 0.1, 0.01, 0.001, 0), True),
        ((-2, -1, 0, 1, 2), False),
        ((1,), False),
    ],
)
def test_the_simplest_is_on_the_left_on_a_fitting_scale(k, is_log):
    axis = curve_chart(record_of(k, (0.5, 0.3, 0.2, 0.3, 0.4)[: len(k)])).x
    assert ("log scale" in axis.title) == is_log
    assert (np.diff([-1e-9, *axis.place(k), 1 + 1e-9]) > 0).all()
    assert min(len(k), 2) <= len(axis.ticks) <= MOST_TICKS + 1


def test_a_model_that_blows_up_does_not_flatten_the_rest():
    chart = curve_chart(record_of(estimated=(0.5, 0.1, 0.2, 1e12, None), loss="absolute"))
    assert 0.5 < chart.y.end < 1.5
    assert chart.series[0].texts[-1] == "not fitted"


def test_a_long_curve_is_thinned_and_keeps_its_choice():
    chart = curve_chart(long_record(5000))
    assert (len(chart.series[0].x), chart.first_read) == (POINTS_DRAWN, 777)


@pytest.mark.filterwarnings("error")
def test_the_picture_is_small_and_has_every_line_whatever_the_names():
    name = "$\\frac$ 年\x00\udce9"
    record = record_of(data={"name": name}, measure=name)
    picture = Image.open(io.BytesIO(plot_curve(record)))
    assert picture.width == 640
    assert picture.height < 400
    above_legend = {colour for _, colour in picture.crop((0, 0, 640, 270)).getcolors(640 * 270)}
    assert {ImageColor.getrgb(series.colour) for series in curve_chart(record).series} <= above_legend


def test_an_optimistic_estimate_is_labelled():
    chart = curve_chart(record_of(resampling={"description": "a bootstrap", "splits": 9, "optimistic": True}))
    assert "optimistic" in chart.series[0].name


SIZES = st.sampled_from([0, 1e-30, 1e-9, 0.001, 0.5, 1, 2, 3, 1000, 1e12, 1e200, -1])
LOSSES = st.sampled_from(["costs", "squared", "squared_log", "auc"])


@pytest.mark.filterwarnings("error")
@settings(max_examples=25)
@given(st.dictionaries(SIZES, SIZES, min_size=1, max_size=5), SIZES, st.booleans(), LOSSES)
def test_any_curve_is_drawn_with_its_choice_in_view(errors, baseline, falling, loss):
    k = sorted(errors, reverse=falling)
    record = record_of(k, [errors[value] for value in k], se=0, baseline=baseline, loss=loss)
    assert plot_curve(record).startswith(b"\x89PNG")
    assert report_page(record, []).count('class="ring"') == 1
