import numpy as np
import pandas as pd
import pytest

from learners.core.errors import BestkError
from runner.data.sources import Frame

NAN = np.nan


def values(dataset):
    return dataset.table.x[:, 0]


def seconds(*instants):
    return [pd.Timestamp(instant).timestamp() for instant in instants]


@pytest.mark.parametrize("gap", ["?", "NA", " ", "", "n/a", "null", "#DIV/0!", "-"])
def test_a_gap_among_decimals_is_missing(read_column, gap):
    cells = [f"{number / 7:.4f}" for number in range(100)]
    cells[3] = cells[60] = gap
    dataset = read_column(cells)
    assert dataset.summary["numeric"] == ["x"]
    assert dataset.summary["missing_cells"] == 2
    assert not dataset.warnings


def test_na_is_a_country(read_column):
    dataset = read_column(["NA", "FR", "NA", "?", "FR", "FR"])
    assert dataset.table.schema.columns[0].levels == ("NA", "FR")
    np.testing.assert_array_equal(values(dataset), [0, 1, 0, NAN, 1, 1])


def test_leading_zeros_make_codes_unless_told_otherwise(read_column):
    cells = ["007", "07", "7", "7"] * 3
    assert read_column(cells).table.schema.columns[0].levels == ("007", "07", "7")
    assert set(values(read_column(cells, numeric=("x",)))) == {7}


def test_late_cells_count_as_much_as_early_ones(read_column):
    cells = [str(row % 50) for row in range(40_000)]
    assert values(read_column([*cells[:35_000], "2.7", *cells[35_001:]]))[35_000] == 2.7
    assert "x" in read_column([*cells, "007"]).summary["nominal"]


def test_a_stray_word_is_reported_with_its_row(read_column):
    cells = [str(row * 1.5) for row in range(300)]
    cells[41] = "oops"
    dataset = read_column(cells)
    assert np.flatnonzero(np.isnan(values(dataset))).tolist() == [41]
    assert "'x'" in dataset.warnings[0]
    assert "'oops' in row 42 (line 43)" in dataset.warnings[0]


@pytest.mark.parametrize(
    "cells",
    [["0", "1", "2", "3+"], ["9th", "10th", "11th", "12th"], ["120/80", "130/85", "1/2", "3/4"], ["1-5", "6-9"]],
)
def test_labels_with_digits_are_categories(read_column, cells):
    assert read_column(cells * 10).table.schema.columns[0].levels == tuple(cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,200.50", "-$3", "($4.25)"], [1200.5, -3, -4.25]),
        (["1.200,5 €", "3,25-", "\u22127"], [1200.5, -3.25, -7]),
        (["12.5%", "7 %", "100%"], [0.125, 0.07, 1]),
        (["12 kg", "7.5 kg", "80 kg"], [12, 7.5, 80]),
        (["1,234,567", "1,234", "12,34,567"], [1234567, 1234, 1234567]),
        (["1,5", "1,234", "2"], [1.5, 1.234, 2]),
        (["1.234", "2.500", "3"], [1.234, 2.5, 3]),
        (["1e3", "-.5", "+2."], [1000, -0.5, 2]),
        (["09:30", "12:00:00", "6:45 PM"], [9.5, 12, 18.75]),
        (["2024-01-31T10:00:00+02:00", "2024-02-29", "2024-03-01 00:00:01.5Z"], None),
    ],
)
def test_values_as_people_write_them(read_column, cells, expected):
    dataset = read_column(cells)
    assert values(dataset).tolist() == (expected or seconds(*cells))
    assert not dataset.warnings


def test_infinity_is_missing_and_reported(read_column):
    dataset = read_column(["1.5", "inf", "-Infinity", "1e999", "2"])
    np.testing.assert_array_equal(values(dataset), [1.5, NAN, NAN, NAN, 2])
    assert "3 infinite values" in dataset.warnings[0]


@pytest.mark.parametrize(
    ("cells", "separator", "key", "readings"),
    [
        (["1,234", "5,678", "9,000"], ",", "decimal", {"point": 1234, "comma": 1.234}),
        (["1.234", "950", "9.000"], ";", "decimal", {"point": 1.234, "comma": 1234}),
        (
            ["03/04/2020", "05/06/2020", "01/01/2021"],
            ",",
            "dates",
            dict(zip(["day_first", "month_first"], seconds("2020-04-03", "2020-03-04"), strict=True)),
        ),
    ],
)
def test_what_is_ambiguous_is_refused_until_settled(read_column, cells, separator, key, readings):
    with pytest.raises(BestkError, match=f"'x'.*{cells[0]}.*data.{key}="):
        read_column(cells, separator)
    for choice, expected in readings.items():
        assert values(read_column(cells, separator, **{key: choice}))[0] == expected
    assert read_column(cells, separator, ignore=("x",)).summary["ignored"] == {"x": "named in data.ignore"}


def test_other_columns_settle_it_aloud(read):
    dataset = read("x;z;when;since;y\n1,234;0,5;03/04/2020;31/01/2020;a\n5,678;2,25;05/06/2020;01/02/2020;b\n")
    assert dataset.table.x[0, [0, 2]].tolist() == [1.234, *seconds("2020-04-03")]
    assert "'x'" in dataset.warnings[0] and "data.decimal=point" in dataset.warnings[0]
    assert "'when'" in dataset.warnings[1] and "data.dates=month_first" in dataset.warnings[1]


def test_a_date_that_does_not_exist_is_a_stray(read_column):
    dataset = read_column(["2023-02-28", "2023-02-30", "2023-03-01", "2023-03-02"])
    assert np.isnan(values(dataset)).tolist() == [False, True, False, False]
    assert "2023-02-30" in dataset.warnings[0]


def test_values_that_differ_by_case(read_column):
    cells = ["Paris", "paris", "Lyon", "Paris", "Lyon."] * 2
    assert "data.case=merge" in read_column(cells).warnings[0]
    assert read_column(cells, case="merge").table.schema.columns[0].levels == ("Paris", "Lyon")
    assert not read_column(cells, case="distinct").warnings


def test_renaming_codes_changes_no_cell(read_column):
    codes = np.random.default_rng(0).integers(1, 7, 60)
    first, second = (read_column(cells, nominal=("x",)).table for cells in (codes, codes * 5 % 7))
    np.testing.assert_array_equal(first.x, second.x)
    np.testing.assert_array_equal(first.y, second.y)


def test_a_frame_of_every_type():
    frame = pd.DataFrame(
        {
            "nullable": pd.array([1, None, 3], "Int64"),
            "mixed": [1.5, "?", 2],
            "when": pd.to_datetime(["2024-01-01 01:00", None, "2024-01-02 01:00"]).tz_localize("Europe/Paris"),
            "wait": pd.to_timedelta([1, 2, None], "min"),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "codes": pd.Categorical([30, 10, None], [10, 20, 30]),
            "band": pd.cut([1, 5, 1], [0, 2, 9]),
            "truth": pd.array([True, None, False], "boolean"),
            7: pd.array(["a", None, "a"], "string"),
            "nothing": None,
        },
    ).set_axis(pd.MultiIndex.from_arrays([[5, 5, 2], ["u", "v", "u"]], names=[None, "y"]))
    before = frame.copy()
    dataset = Frame(frame, target="y").load(0)
    day, next_day, february, march = seconds("2024-01-01", "2024-01-02", "2024-02-01", "2024-03-01")
    np.testing.assert_array_equal(
        dataset.table.x,
        [
            [1, 1.5, day, 60, day, 0, 0, 0, 0],
            [NAN, NAN, NAN, 120, february, 1, 1, NAN, NAN],
            [3, 2, next_day, NAN, march, NAN, 0, 1, 0],
        ],
    )
    assert dataset.summary["nominal"] == ["codes", "band", "truth", "7"]
    assert dataset.summary["ignored"] == {"nothing": "empty"}
    pd.testing.assert_frame_equal(frame, before)


def measured(n_cells=80, form="{}"):
    return [form.format(row * 37 % 101 + 10.5) for row in range(n_cells)]


@pytest.mark.parametrize(
    ("form", "odd"),
    [
        ("{}", [f"{low} - {low + 40}" for low in range(100, 125)]),
        ("{}", [f"about {number}" for number in range(12)]),
        ("{}", ["34.5Sq. Meter", "2 acres", "5%"]),
        ("{} kmpl", ["27.0 km/kg", "22.7 km/kg", "20.2 km/kg"]),
        ("{} sq ft", ["27 sq m"]),
        ("{}cc", ["1.2L"]),
        ("${}", ["€12", "12 £"]),
    ],
)
@pytest.mark.parametrize("at", [0, 80])
def test_odd_cells_among_amounts_are_missing_and_named(read_column, form, odd, at):
    cells = measured(form=form)
    dataset = read_column([*cells[:at], *odd, *cells[at:]])
    known = values(dataset)[~np.isnan(values(dataset))]
    assert known.tolist() == list(map(float, measured()))
    assert f"{len(odd)} cell" in dataset.warnings[0] and f"'{odd[0]}' in row {at + 1}" in dataset.warnings[0]


def test_a_few_ranges_among_a_few_whole_numbers(read_column):
    assert read_column([*"123456" * 15, "2-3", "2-3", "4-5"]).summary["numeric"] == ["x"]


def test_a_unit_may_be_in_the_singular(read_column):
    assert values(read_column(["1 year", "2 years", "3 years", "10 years"] * 3))[:4].tolist() == [1, 2, 3, 10]


@pytest.mark.parametrize(
    ("form", "low", "high"),
    [("{}", "<10.5", ">110.5"), ("{}", "≤ 10.5", "110.5+"), ("{} mg", "<10.5 mg", ">=110.5 mg"), ("{}", "<0", ">999")],
)
def test_bounds_keep_their_order(read_column, form, low, high):
    dataset = read_column([*[low, high] * 70, *measured(101, form)])
    single = values(dataset).astype(np.float32)
    assert single[0] < single[140:].min() and single[1] > single[140:].max()
    assert not [warning for warning in dataset.warnings if "missing." in warning]


@pytest.mark.parametrize(
    "form", ["%b-%y", "%b %y", "%y-%b", "%m/%Y", "%Y-%b", "%YM%m", "%B %Y", "%b%y", "%b%Y", "%b/%Y"]
)
def test_months_are_dates(read_column, form):
    months = pd.date_range("2015-01", periods=36, freq="MS")
    assert read_column(months.strftime(form), time="x").table.time.tolist() == seconds(*months)


def test_quarters_are_dates(read_column):
    assert values(read_column(["2015Q4", "Q1 2016", "2016-Q2"])).tolist() == seconds("2015-10", "2016-01", "2016-04")


@pytest.mark.parametrize(("periods", "step"), [(20, "D"), (365, "D"), (52, "W")])
def test_days_with_no_year_are_not_taken_for_months(read_column, periods, step):
    days = pd.date_range("2015-01-03", periods=periods, freq=step).strftime("%b-%d")
    assert "x" in read_column([*days, *days]).summary["nominal"]


def test_dates_that_a_spreadsheet_swapped_are_told(read_column):
    days = pd.date_range("2021-01-01", periods=40, freq="9D")
    swapped = [day.strftime("%Y-%d-%m" if day.day <= 12 else "%d/%m/%Y") for day in days]
    assert "swaps the day and the month" in read_column(swapped).warnings[0]
    assert not read_column([day.strftime("%Y-%m-%d" if day.month < 6 else "%d/%m/%Y") for day in days]).warnings


@pytest.mark.parametrize(
    ("cells", "code"), [(measured(), -200), (measured(), 9999), (measured(), -1), ("12345" * 9, 99)]
)
def test_a_number_that_stands_for_missing_is_told_and_can_be_named(read_column, cells, code):
    cells = [*cells, *[f"{code}.0", code] * 3]
    assert f"data.missing=[{code}]" in read_column(cells).warnings[0]
    dataset = read_column(cells, missing=(code,))
    assert (dataset.summary["missing_cells"], dataset.warnings) == (6, ())


@pytest.mark.parametrize("cells", [[1, 10, 100] * 9, [0] * 40 + measured(), [*measured(), 9999], [-1, 0, 1] * 9])
def test_ordinary_extremes_are_not_taken_for_missing(read_column, cells):
    assert not read_column(cells).warnings


def test_missing_values_of_every_type_and_in_the_target():
    frame = pd.DataFrame(
        {"whole": [1, -9, 2, 3], "single": np.float32([-9.9, 1, 2, 3]), "word": ["u", "v", "n/k", "u"]}
    )
    dataset = Frame(frame.assign(y=[0.5, 1.5, 2.5, -9]), target="y", missing=(-9, "-9.9", "n/k")).load(0)
    assert np.isnan(dataset.table.x).tolist() == [[False, True, False], [True, False, False], [False, False, True]]


def test_numbers_among_many_codes_with_letters_are_codes_too(read_column):
    tickets = [f"{'' if row % 3 else 'PC '}{row * 37 % 101 + 1000}" for row in range(60)]
    assert "x" in read_column(tickets * 2).summary["nominal"]
