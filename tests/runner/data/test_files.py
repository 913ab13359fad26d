import bz2
import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn import datasets

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.formats import text
from runner.data.formats.built_in import COLUMNS
from runner.data.sources import BuiltIn, File

ROWS = [f"{row}.5,{row % 4},{'uvw'[row % 3]},{'ab'[row % 5 % 2]}" for row in range(12)]
BODY = "\n".join(ROWS) + "\n"
HEADER = "size,count,kind,y\n"
CLEAN = HEADER + BODY


@pytest.mark.parametrize(
    "content",
    [
        "Report on y\n\n" + CLEAN,
        '"A title\nthat wraps",,,\n' + CLEAN,
        "# made by a logger\n# on Monday, at noon\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Measures,,Other,\n" + CLEAN,
        HEADER + "(cm),(n),,\n" + BODY,
        HEADER + "----,-----,----,---\n" + BODY,
        "Sizes, by kind\n" + CLEAN.replace(",", " "),
        CLEAN + "Total,18,,\n",
        CLEAN + "Total (12 rows),18,,\nAverage,1.5,,\n",
        CLEAN + "72,18,,\n",
        bz2.compress(CLEAN.encode()),
        CLEAN + "\nSource: the 2024 survey\n",
        CLEAN + "Source: the 2024 survey,,,\n",
        HEADER + "\n".join([*ROWS[:5], HEADER.strip(), "  ", ",,,", *ROWS[5:]]),
        HEADER + BODY.replace("\n", ",\n"),
        HEADER + BODY.replace("\n", ",,\n", 3),
        HEADER.replace("\n", ",\n") + BODY,
        CLEAN.replace(",", ", ").replace(" u,", ' "u",'),
        CLEAN.replace(",", "   "),
    ],
)
def test_what_surrounds_a_table_changes_nothing(read, content):
    summary = read(content).summary
    assert summary["digest"] == read(CLEAN).summary["digest"]
    assert (summary["ignored"], summary["unlabelled_rows"]) == ({}, 0)


SHOPS = "shop,staff,y\n" + "".join(f"{'pqr'[row % 3]},{row},{row % 5 + 0.5}\n" for row in range(10))


@pytest.mark.parametrize("footer", ["All shops,45,25", ",45,25", "Mean,4.5,2.5", "Total,45,25\nAverage,4.5,2.5"])
def test_totals_of_an_amount_are_no_rows(read, footer):
    assert read(f"{SHOPS}{footer}\n").summary["digest"] == read(SHOPS).summary["digest"]


@pytest.mark.parametrize(
    "content",
    [
        SHOPS + "Total,7,1.5\n",
        SHOPS + "Average,7,1.5\n",
        SHOPS + "big,450,25\n",
        SHOPS.replace("y\n", "y\nnew,<5,<0.1\n", 1),
        "size,y\n" + "".join(f"{2**power},{3 * 2**power + power % 3}\n" for power in range(16)),
    ],
)
def test_rows_that_resemble_totals_or_units_are_data(read, content):
    summary = read(content).summary
    assert summary["rows"] + summary["unlabelled_rows"] == content.count("\n") - 1


@pytest.mark.parametrize("name", ["clean.xls", "clean.ods"])
def test_other_kinds_of_workbook(read, name):
    content = (Path(__file__).parent / "workbooks" / name).read_bytes()
    assert read(content).summary["digest"] == read(CLEAN).summary["digest"]


def test_two_stray_quotes_hide_no_rows(read):
    with pytest.raises(BestkError, match="Line 3 has a quote that is closed only in a later row"):
        read(CLEAN.replace(",v,", ',",', 2))
    assert read(CLEAN.replace(",v,", ',"Flat 1, Mill Lane,\nEast End,\nYork, UK",', 2)).summary["rows"] == 12


def test_a_no_break_space_makes_no_new_category(read):
    content = CLEAN.replace(",u,", ",u v,")
    assert read(content.replace(" ", "\xa0", 1)).summary["digest"] == read(content).summary["digest"]


def test_columns_listed_without_brackets(read):
    with pytest.raises(BestkError, match=r"data.ignore=\[size,kind\]"):
        read(CLEAN, ignore=("size,kind",))


def test_headers_that_are_hard_to_tell(read):
    assert read("2019,2020,kind,y\n" + BODY).summary["numeric"] == ["2019", "2020"]
    assert read("0,1,2,3\n" + BODY, target="3").summary["rows"] == 12
    assert read("size,count,kind,a\n" + BODY, target="a").summary["rows"] == 12
    assert read("?,?,u,b\n" + BODY, target="col4").summary["rows"] == 13
    assert read("col1,col2,col3,col4\n" + BODY, target="col4").summary["rows"] == 12
    assert read("1,2,u,y\n" + BODY, target="col4", header=False).summary["rows"] == 13
    assert read("size,size,kind,y\n" + BODY).summary["numeric"] == ["size", "size_2"]


def test_row_names_with_no_heading(read):
    content = HEADER + "".join(f'"{number}",{row}\n' for number, row in enumerate(ROWS, 1))
    assert read(content).summary["digest"] == read(CLEAN).summary["digest"]


def test_aligned_cells_may_hold_a_space(read):
    dataset = read("unit price   y\n" + "1.5          not fire\n2.25         fire\n3            fire\n" * 2)
    assert (dataset.summary["numeric"], dataset.summary["classes"]) == (["unit price"], {"fire": 4, "not fire": 2})


def test_an_accent_far_down_decides_the_encoding(read):
    content = HEADER + BODY * 10_000 + "1,1,café,a\n"
    assert read(content.encode("cp1252")).table.schema.columns[2].levels[-1] == "café"


def test_other_encodings_and_separators_can_be_named(read):
    content = CLEAN.replace(",", ":").replace("kind", "вид").encode("cp1251")
    assert read(content, encoding="cp1251", separator=":").summary["nominal"] == ["вид"]


def test_sparse_arff(read):
    content = (
        "@relation r\n@attribute a real\n@attribute b {1,2}\n@attribute y {no,yes}\n@data\n{0 1.5, 2 yes}\n{1 2}\n"
    )
    dataset = read(content)
    assert dataset.table.x.tolist() == [[1.5, 0], [0, 1]]
    assert (dataset.summary["nominal"], dataset.summary["classes"]) == (["b"], {"no": 1, "yes": 1})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        (CLEAN + "1,2,a\n" + BODY, "Line 14 has 3 fields"),
        (CLEAN + "1,5,2,u,a\n" + BODY, "Line 14 has 5 fields"),
        (CLEAN + "1.5\n" + BODY, "Line 14 has 1 field"),
        (CLEAN + '1,2,u,"a\n' + BODY, "Line 14 has a quote that is not closed"),
        (gzip.compress(CLEAN.encode())[:-20], "cannot be read"),
        (b"PAR1 and no more", "cannot be read"),
        (b"PK\x03\x04 and no more", "workbook"),
        (bytes(range(256)) * 4, "data.encoding"),
        (CLEAN.encode("utf-16-le"), "utf-16-le"),
        ("y\na\nb\n", "the only column"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_broken_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(BestkError, match=message):
        read(content)


def test_a_missing_file_gets_the_nearest_name(tmp_path):
    (tmp_path / "patients.csv").touch()
    with pytest.raises(BestkError, match=r"No such file.*Did you mean 'patients\.csv'"):
        File(path=str(tmp_path / "patient.csv"), target="y").load(0)


def test_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"Read me": ["first", "of all"], "by": ["us", "too"]}).to_excel(writer, sheet_name="Notes")
        for name, n_rows in ("2023", 4), ("Latest", 6):
            frame = pd.DataFrame({"x": np.arange(n_rows) + 1.125, "y": ["a", "b"] * (n_rows // 2)})
            frame.to_excel(writer, sheet_name=name, index=False)
    for sheet, n_rows in (None, 4), ("latest", 6), (3, 6), (2023, 4):
        assert File(path=str(path), target="y", sheet=sheet).load(0).summary["rows"] == n_rows
    with pytest.raises(BestkError, match=r"no sheet 'Lates'\. Did you mean 'Latest'"):
        File(path=str(path), target="y", sheet="Lates").load(0)


@pytest.mark.parametrize("limit", ["MAX_CELLS", "MAX_ROWS", "MAX_COLUMNS", "MAX_UNPACKED_BYTES"])
def test_each_limit_is_enforced(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(BestkError, match=r"more than 3 .* the limit"):
        read(CLEAN)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_tables_past_a_limit_are_refused_in_little_memory(tmp_path):
    for name, line in ("cells", b"0," * 999 + b"0\n"), ("rows", b"0,1\n"), ("line", b"0"):
        member = gzip.compress(line * (2**23 // len(line)), 1)
        (tmp_path / f"{name}.csv.gz").write_bytes(member * 128)  # 1 GB when unpacked
    (tmp_path / "columns.csv").write_text(("0," * 200_000 + "0\n") * 3)
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(tmp_path / "sheet.xlsx")
    script = """if True:
        import pathlib, resource, psutil, pyarrow.csv, python_calamine
        import runner.data.assemble
        from learners.core.errors import BestkError
        from runner.data.sources import File
        resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 2**28,) * 2)
        for path in pathlib.Path().iterdir():
            try:
                File(path=str(path), target="y").load(0)
            except BestkError as error:
                print(error)
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.count("which is the limit") == 5, done.stdout


@pytest.mark.parametrize("name", COLUMNS)
def test_built_in_tables_are_scikit_learns(name):
    theirs = getattr(datasets, f"load_{name}")(**({"scaled": False} if name == "diabetes" else {}))
    table = BuiltIn(name=name, target=COLUMNS[name][-1]).load(0).table
    np.testing.assert_array_equal(table.x, theirs.data)
    if table.schema.target.labels:
        assert [table.schema.target.labels[code] for code in table.y] == theirs.target_names[theirs.target].tolist()
    else:
        np.testing.assert_array_equal(table.y, theirs.target)
    assert table.groups is None


def test_published_files_are_read_as_expected(shared_data):
    for name, expected in json.loads((shared_data / "wild" / "EXPECTED.json").read_text("utf-8"))["files"].items():
        dataset = File(path=str(shared_data / "wild" / name), target=expected["target"]).load(0)
        summary = dataset.summary
        assert [summary[key] for key in ("task", "numeric", "nominal", "classes")] == [
            expected[key] for key in ("task", "numeric", "nominal", "class_counts")
        ], name
        assert summary["rows"] + summary["unlabelled_rows"] == expected["rows"], name
        assert list(summary["ignored"]) == [column or "col1" for column in expected["identifiers"]], name
        if summary["unlabelled_rows"]:
            continue  # the expected sums and gaps include those rows
        assert summary["missing_cells"] == expected["missing_cells"], name
        for column, values in zip(dataset.table.schema.columns, dataset.table.x.T, strict=True):
            if column.is_nominal:
                assert len(column.levels) == expected["nominal_level_counts"][column.name], name
            else:
                assert np.nansum(values) == pytest.approx(expected["numeric_sums"][column.name]), name


@pytest.mark.parametrize("name", ['"car {}"', "car{}"])
def test_aligned_numbers_before_a_tab(read, name):
    content = "".join(f"{row + 10.5}   {row % 5}   {row % 7}00.\t{name.format(row % 4)}\n" for row in range(30))
    summary = read(content, target="col1").summary
    assert (summary["numeric"], summary["nominal"]) == (["col2", "col3"], ["col4"])


@pytest.mark.parametrize("cell", ['"so it begins', '"Yes" she said', '5" nail'])
@pytest.mark.parametrize("separator", "\t|")
def test_quotes_that_are_plain_characters(read, cell, separator):
    dataset = read(CLEAN.replace(",v,", f",{cell},").replace(",", separator))
    assert (dataset.summary["rows"], dataset.table.schema.columns[2].levels) == (12, ("u", cell, "w"))


def test_quotes_can_be_declared_plain(read):
    content = CLEAN.replace(",v,", ',"v,', 1)
    with pytest.raises(BestkError, match=r"data\.quotes=false"):
        read(content)
    assert read(content, quotes=False).summary["rows"] == 12


def test_cells_that_wrap_are_whole_wherever_a_block_ends(read, monkeypatch):
    content = HEADER + BODY.replace(",v,", ',"one,\n""two""\nthree",') * 30 + "\nSource: our survey\n"
    expected = read(content).summary
    for size in range(90, 130, 7):
        monkeypatch.setattr(limits, "MAX_LINE_BYTES", size)
        assert read(content).summary["digest"] == expected["digest"]
    assert expected["rows"] == 360


@pytest.mark.parametrize("word", ["\u22127 €", "é", "½", "°C", "\xa0x", "Größe"])
def test_one_odd_character_is_decoded_rightly(read, word):
    for encoding in {"utf-8", "utf-8-sig", "utf-16", *(["cp1252"] if "\u2212" not in word else [])}:
        assert (
            read(CLEAN.replace(",v,", f",{word},", 1).encode(encoding)).table.schema.columns[2].levels[1]
            == word.strip()
        )


def test_a_name_in_another_encoding_points_to_the_option(read):
    content = CLEAN.replace("y", "类别").encode("gbk")
    with pytest.raises(BestkError, match=r"data\.encoding"):
        read(content, target="类别")
    assert read(content, target="类别", encoding="gbk").summary["rows"] == 12


@pytest.mark.parametrize(("rows_above", "newline"), [(1, "\n"), (9000, "\n"), (1, "\r")])
def test_a_line_just_past_the_limit_is_refused_and_one_within_it_is_read(read, rows_above, newline):
    def with_line(n_bytes):
        return (HEADER + BODY * rows_above + f"1,1,{'u' * (n_bytes - 7)},a\n" + BODY).replace("\n", newline)

    with pytest.raises(BestkError, match="bytes in a line, which is the limit"):
        read(with_line(limits.MAX_LINE_BYTES + 1))
    assert read(with_line(limits.MAX_LINE_BYTES)).summary["rows"] == 12 * rows_above + 13


@pytest.mark.parametrize("kind", [str, Path])
@pytest.mark.parametrize("place", ["https://ann:hunter2@host/t.csv", "s3://host/t.csv?token=hunter2", "t?pwd=hunter2"])
def test_a_secret_in_a_path_is_not_shown(kind, place):
    with pytest.raises(BestkError, match="No such file") as refusal:
        File(path=kind(place), target="y").load(0)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.skipif(sys.platform == "win32", reason="no name holds a question mark there")
def test_a_secret_in_a_downloaded_files_name_is_not_stored(read):
    assert "hunter2" not in str(read(CLEAN, name="t.csv?token=hunter2").summary)


def test_a_plain_quote_far_down_and_quoted_cells_that_wrap(read):
    content = (HEADER + BODY * 50).replace(",", "\t")
    assert read(content + '1\t1\t"so\ta\n' + BODY.replace(",", "\t")).summary["rows"] == 613
    assert read(content.replace("\tv\t", '\t"v\n\nv"\t')).table.schema.columns[2].levels[1] == "v\n\nv"


def test_a_nul_in_a_cell(read):
    assert read(CLEAN.replace(",v,", ",v\0v,", 1)).summary["rows"] == 12


def test_a_character_across_two_scanned_blocks(read, monkeypatch):
    for size in range(30, 45):
        monkeypatch.setattr(text, "SCANNED_BYTES", size)
        assert read(CLEAN.replace(",v,", ",€€,")).table.schema.columns[2].levels[1] == "€€"
