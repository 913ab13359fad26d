import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.report.page import report_page
from runner.report.plot import POINTS_DRAWN, draw_curve
from tests.runner.report.records import known_population, long_record, record_of


def legend_of(chart):
    return [text.get_text() for text in chart.figure.legends[0].get_texts()]


def test_a_population_shows_three_errors_the_floor_and_the_choice():
    record = known_population(record_of())
    chart = draw_curve(record)
    drawn = [np.ravel(line.get_ydata()).tolist() for line in chart.axes.lines]
    for name in ("apparent", "estimated", "true"):
        assert [point[name] for point in record["curve"]] in drawn
    assert [0.26, 0.26] in drawn
    assert chart.axes.lines[-1].get_xydata().tolist() == [[4, 0.3]]
    assert {"true error", "Bayes error, 26.0%", "flat region", "chosen k"} <= set(legend_of(chart))


@pytest.mark.parametrize(
    ("k", "scale"),
    [
        ((1, 2, 4, 8, 71), "linear"),
        ((50, 25, 9, 5, 1), "linear"),
        ((0.01, 0.1, 1, 10, 1000), "log"),
        ((1e-9, 1e-6, 0.01, 0.25, 0.5), "log"),
        ((1, 0.1, 0.01, 0.001, 0), "symlog"),
        ((-2, -1, 0, 1, 2), "linear"),
        ((1,), "linear"),
    ],
)
def test_the_simplest_is_on_the_left_on_a_fitting_scale(k, scale):
    axes = draw_curve(record_of(k, (0.5, 0.3, 0.2, 0.3, 0.4)[: len(k)])).axes
    assert axes.get_xscale() == scale
    across = (axes.transData + axes.transAxes.inverted()).transform([(value, 0) for value in k])[:, 0]
    assert (np.diff([0, *across, 1]) > 0).all()
    assert min(len(k), 3) <= len(axes.get_xticks()) <= 9


def test_a_model_that_blows_up_does_not_flatten_the_rest():
    chart = draw_curve(record_of(estimated=(0.5, 0.1, 0.2, 1e12, None), loss="squared"))
    assert 0.5 < chart.axes.get_ylim()[1] < 1.5
    assert {"not fitted", "off the scale"} <= set(legend_of(chart))


def test_a_long_curve_is_thinned_and_keeps_its_choice():
    k = draw_curve(long_record()).axes.lines[0].get_xdata()
    assert len(k) == POINTS_DRAWN
    assert 777 in k


@pytest.mark.filterwarnings("error")
def test_names_are_not_read_as_mathematics_and_raise_no_warning():
    name = "$\\frac$ 年\x00\udce9"
    assert draw_curve(record_of(data={"name": name}, measure=name)).png().startswith(b"\x89PNG")


def test_an_optimistic_estimate_is_labelled():
    chart = draw_curve(record_of(resampling={"description": "a bootstrap", "splits": 9, "optimistic": True}))
    assert any("optimistic" in label for label in legend_of(chart))


SIZES = st.sampled_from([0, 1e-30, 1e-9, 0.001, 0.5, 1, 2, 3, 1000, 1e12, 1e200, -1])


@pytest.mark.filterwarnings("error")
@settings(max_examples=15)
@given(st.dictionaries(SIZES, SIZES, min_size=1, max_size=5), SIZES, st.booleans())
def test_any_curve_is_drawn_with_its_choice_in_view(errors, baseline, falling):
    k = sorted(errors, reverse=falling)
    record = record_of(k, [errors[value] for value in k], se=0, baseline=baseline, loss="costs")
    chart = draw_curve(record)
    assert "Chosen k" in report_page(record, None, chart.png())
    to_axes = chart.axes.transData + chart.axes.transAxes.inverted()
    assert all(0 <= place <= 1 for place in to_axes.transform((record["chosen"]["k"], record["chosen"]["estimated"])))
