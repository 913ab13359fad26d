import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.common.text import printable, shorten, spreadsheet_text


def test_control_codes_are_spelt_out_and_letters_are_kept():
    assert printable("a\x1b[2J\n\x9b\u202e\udce9") == r"a\x1b[2J\n\x9b\u202e\udce9"
    assert printable("Propriété 年齢 [red] $x$") == "Propriété 年齢 [red] $x$"


@given(st.text(st.characters()), st.integers(4, 40))
def test_shortened_text_is_one_line_that_fits(text, width):
    short = shorten(text, width)
    assert len(short) <= width
    assert len(short.encode().decode().splitlines()) <= 1


def test_shortening_keeps_the_end_that_tells_names_apart():
    assert shorten("measurement_number_0001", 16) != shorten("measurement_number_0002", 16)


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t1", "\r=1", "-1\n=A1"])
def test_a_formula_is_disarmed(text):
    assert spreadsheet_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "ill", "-1", "+1.5e-3", "-0,5", "+", "--", "<=50K", "a=b"])
def test_a_harmless_label_is_kept(text):
    assert spreadsheet_text(text) == text
