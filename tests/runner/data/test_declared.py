"""What a format declares is obeyed."""

from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from learners.core.errors import BestkError
from runner.data.sources import File, Frame

ROWS = np.arange(24)


def load(path, **options):
    return File(path=str(path), **{"target": "y", **options}).load(0)


def digest(frame):
    return Frame(frame, target="y").load(0).summary["digest"]


def survey():
    return pd.DataFrame({"x": ROWS % 7 + 0.5, "kind": np.array(list("uvw"))[ROWS % 3], "y": list("aabab" * 5)[:24]})


def test_parquet_categories_of_numbers_and_digits_stored_as_text_are_nominal(tmp_path):
    frame = survey().assign(ward=pd.Categorical(ROWS % 4), zip=(ROWS % 5 + 10_001).astype(str))
    frame.to_parquet(tmp_path / "t.parquet")
    summary = load(tmp_path / "t.parquet").summary
    assert (summary["nominal"], summary["digest"]) == (["kind", "ward", "zip"], digest(frame))


def test_a_table_stored_wholly_as_text_still_has_numbers():
    assert Frame(survey().assign(x=ROWS % 7).astype(str), target="y").load(0).summary["numeric"] == ["x"]


def test_long_decimals_stay_apart_and_short_ones_are_amounts(tmp_path):
    table = pa.table(survey()).append_column("account", pa.array([Decimal(10**18 + row // 2) for row in range(24)]))
    pq.write_table(table.append_column("fee", pa.array([Decimal("1.50"), Decimal("2.25")] * 12)), tmp_path / "t")
    dataset = load(tmp_path / "t", group="account")
    assert dataset.table.groups.tolist() == (ROWS // 2).tolist()
    assert dataset.table.x[:2, -1].tolist() == [1.5, 2.25]


def test_a_partitioned_folder(tmp_path):
    frame = survey().assign(year=2020 + ROWS // 12, ward=np.repeat(["007", "07", "08", "7"], 6))
    frame.to_parquet(tmp_path / "t", partition_cols=["year", "ward"])
    (tmp_path / "t" / "_SUCCESS").touch()
    assert load(tmp_path / "t").summary["digest"] == digest(frame)


def test_a_column_that_only_later_files_have_is_kept(tmp_path):
    survey().drop(columns="x").to_parquet(tmp_path / "1.parquet")
    survey().to_parquet(tmp_path / "2.parquet")
    summary = load(tmp_path).summary
    assert (summary["rows"], summary["numeric"], summary["missing_cells"]) == (48, ["x"], 24)


def test_a_folder_of_other_files_is_refused(tmp_path):
    survey().to_csv(tmp_path / "t.csv")
    with pytest.raises(BestkError, match="no Parquet files"):
        load(tmp_path)


@pytest.mark.parametrize("writer", ["write_dta", "write_sav", "write_xport", "to_stata"])
def test_files_of_statistical_programs(tmp_path, writer):
    frame = survey().assign(day=pd.date_range("2020-01-01", periods=24))
    if writer == "to_stata":
        frame.to_stata(tmp_path / "t", write_index=False)
    else:
        getattr(pyreadstat, writer)(frame, tmp_path / "t")
    assert load(tmp_path / "t").summary["digest"] == digest(frame)
    (tmp_path / "t").write_bytes((tmp_path / "t").read_bytes()[:100])
    with pytest.raises(BestkError, match="cannot be read"):
        load(tmp_path / "t")


def test_value_labels_and_declared_gaps(tmp_path):
    frame = pd.DataFrame({"age": [*(20.0 + ROWS[1:] % 9), 99], "kind": ROWS % 3 + 1.0, "y": ROWS % 2 + 1.0})
    labels = {"age": {99: "refused"}, "kind": {1: "u", 2: "v", 3: "w"}, "y": {1: "no", 2: "yes"}}
    pyreadstat.write_sav(frame, tmp_path / "t", variable_value_labels=labels, missing_ranges={"age": [99]})
    dataset = load(tmp_path / "t")
    assert [column.levels for column in dataset.table.schema.columns] == [None, ("u", "v", "w")]
    assert (dataset.summary["classes"], dataset.summary["missing_cells"]) == ({"no": 12, "yes": 12}, 1)
    assert load(tmp_path / "t", numeric=("kind",)).table.x[:3, 1].tolist() == [1, 2, 3]


def arff(kind, cells):
    rows = "".join(f"{cell},{'ab'[row % 3 % 2]}\n" for row, cell in enumerate(cells))
    return f"@relation r\n@attribute x {kind}\n@attribute y {{a,b}}\n@data\n{rows}"


@pytest.mark.parametrize(
    ("form", "text", "instant"),
    [
        ('"yy-MM-dd"', "13-05-28", "2013-05-28"),
        ("MM/dd/yyyy", "03/04/2020", "2020-03-04"),
        ("yyyyMMdd", "20200304", "2020-03-04"),
        ("\"yyyy-MM-dd'T'HH:mm:ssZ\"", "2020-03-04T10:00:00+0200", "2020-03-04 08:00"),
        ("'d MMM yy'", "'4 Mar 20'", "2020-03-04"),
        ("", "2020-03-04T10:00:00", "2020-03-04 10:00"),
    ],
)
def test_arff_dates_follow_their_format(read, form, text, instant):
    table = read(arff(f"date {form}", [text, "?", text])).table
    assert table.schema.columns[0].is_date
    np.testing.assert_array_equal(table.x[:2, 0], [pd.Timestamp(instant).timestamp(), np.nan])


def test_arff_types(read):
    assert read(arff("string", ["1", "2"] * 6)).summary["nominal"] == ["x"]
    assert read(arff("numeric", ["01", "02"] * 6)).summary["numeric"] == ["x"]
    with pytest.raises(BestkError, match="'x' is declared as a date"):
        read(arff("date yyyy", ["soon", "2020"]))


@pytest.mark.parametrize("row", ["1,a,{2.5}", "1,a, {3}", "{0 1, 1 b}, {2}"])
def test_arff_weights_are_named(read, row):
    with pytest.raises(BestkError, match="Line 7 ends in an instance weight"):
        read(arff("real", [1, 2]) + row)


def workbook(path, rows, merges, top=0, left=0):
    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1 + top):
        for place, cell in enumerate(row, 1 + left):
            book.active.cell(number, place, cell)
    for merge in map(openpyxl.worksheet.cell_range.CellRange, merges):
        merge.shift(left, top)
        book.active.merge_cells(merge.coord)
    book.save(path)
    return path


@pytest.mark.parametrize(("top", "left"), [(0, 0), (2, 1)])
def test_merged_cells_are_filled_but_titles_and_remarks_are_not(tmp_path, top, left):
    frame = survey().assign(kind=np.repeat(list("uvw"), 8))
    rows = [["A survey"], list(frame), *frame.to_numpy().tolist(), ["Source: our own survey"]]
    path = workbook(tmp_path / "t.xlsx", rows, ["A1:C1", "B3:B10", "B11:B18", "B19:B26", "A27:C27"], top, left)
    assert load(path).summary["digest"] == digest(frame)


@pytest.mark.parametrize(
    ("lower", "names"),
    [
        (["width", "height", "dry", "wet"], ["width", "height", "dry", "wet"]),
        (["min", "max", "min", "max"], ["size min", "size max", "mass min", "mass max"]),
    ],
)
def test_a_header_of_two_rows_keeps_its_names(tmp_path, lower, names):
    body = [[kind, x, x % 3, x % 4, x % 5, y] for x, kind, y in survey().to_numpy()]
    rows = [["kind", "size", None, "mass", None, "y"], [None, *lower, None], *body]
    summary = load(workbook(tmp_path / "t.xlsx", rows, ["A1:A2", "B1:C1", "D1:E1", "F1:F2"])).summary
    assert (summary["nominal"], summary["numeric"], summary["rows"]) == (["kind"], names, 24)


def test_a_hidden_or_huge_sheet_matters_only_when_it_is_chosen(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="openpyxl") as writer:
        survey().head(10).to_excel(writer, sheet_name="old", index=False)
        survey().to_excel(writer, sheet_name="new", index=False)
        writer.book["old"].sheet_state = "hidden"
        notes = writer.book.create_sheet("notes")
        notes["A1"] = notes["ZZ1000000"] = "a note"
    assert [load(tmp_path / "t.xlsx", sheet=sheet).summary["rows"] for sheet in (None, 1, 2)] == [24, 10, 24]
    with pytest.raises(BestkError, match="cells in sheet 'notes'"):
        load(tmp_path / "t.xlsx", sheet="notes")


def test_a_numeric_attribute_is_an_amount_as_the_target_too(read):
    content = arff("integer", [1, 2, 3, 3] * 6)
    assert read(content, target="x").summary["task"] == "regression"
    assert read(content, target="x", nominal=("x",)).summary["task"] == "classification"
