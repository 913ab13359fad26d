import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.config.catalogue import BUILT_IN, options_in
from runner.report.error_scale import SCALES, ErrorScale


@pytest.mark.parametrize(
    ("value", "loss", "text"),
    [
        (0.312, "zero_one", "31.2%"),
        (0.312, "hamming", "31.2%"),
        (0.0, "zero_one", "0.0%"),
        (0.0001, "zero_one", "<0.1%"),
        (0.9999, "zero_one", ">99.9%"),
        (0.8, "costs", "0.8000"),
        (0.312, "a user's own", "0.3120"),
        (9.212e9, "squared", "95,979"),
        (4e20, "squared", "20,000,000,000"),
        (0.04, "squared_log", "22.1%"),
        (0.125, "auc", "0.875"),
        (2.5e-9, "absolute", "2.5e-09"),
        (None, "squared", "-"),
    ],
)
def test_each_loss_is_shown_in_its_own_terms(value, loss, text):
    assert ErrorScale.for_loss(loss).text(value) == text


def test_every_built_in_loss_has_its_words():
    assert set(options_in([BUILT_IN], "loss")) - {"auto"} <= set(SCALES)


@given(st.sampled_from(list(SCALES.values())), st.floats(0, 0.5), st.floats(0.01, 0.5))
def test_less_error_is_always_shown_as_better(scale, low, width):
    better, worse = scale.value(low), scale.value(low + width)
    assert (better > worse) == scale.higher_is_better
    assert scale.ends(low, low + width) == (min(better, worse), max(better, worse))


def test_differences_are_taken_in_the_units_shown():
    assert ErrorScale.for_loss("squared").gap(100, 144) == "2.000"
    assert ErrorScale.for_loss("f1").spread(0.3, 0.02) == "0.020"
