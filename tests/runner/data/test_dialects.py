"""A random table, saved in any way that people save tables, reads back as it was."""

import csv
import gzip
import io
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.data.sources import File, Frame

WORDS = ["red", "None", "NA", "São Paulo", "a, b", "x;y", 'the "best"', "it's", "Zürich", "5 €/h max", "a|b", "<=50K"]
NAMES = ["height", "Größe", "unit price", "a,b", "rate (%)", "kind"]
KINDS = ["whole", "fraction", "large", "word", "date", "truth"]


@st.composite
def tables(draw, words=WORDS, names=NAMES):
    kinds = draw(st.lists(st.sampled_from(KINDS), min_size=2, max_size=len(names)))
    n_rows, gaps = draw(st.integers(24, 130)), draw(st.sampled_from([0, 0.1]))
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    makers = {
        "whole": lambda: rng.integers(-20, 900, n_rows).astype(float),
        "fraction": lambda: rng.normal(0, 30, n_rows).round(rng.integers(1, 6)),
        "large": lambda: rng.uniform(1e3, 1e8, n_rows).round(2),
        "word": lambda: rng.choice(rng.choice(words, 4, replace=False), n_rows),
        "date": lambda: pd.to_datetime(rng.integers(0, 20_000, n_rows), unit="D"),
        "truth": lambda: rng.random(n_rows) < 0.5,
    }
    frame = pd.DataFrame({name: makers[kind]() for name, kind in zip(rng.permutation(names), kinds, strict=False)})
    for name in frame.columns[1:]:
        if frame[name].dtype != bool:
            frame[name] = frame[name].mask(rng.random(n_rows) < gaps)
    frame.insert(rng.integers(len(kinds) + 1), "y", rng.choice(rng.choice(words, 3, replace=False), n_rows))
    return frame


@dataclass
class Dialect:
    separator: str
    decimal: str
    thousands: str
    encoding: str
    newline: str
    quoting: int
    missing: str
    dates: str
    title: list
    padding: str
    has_trailing_separator: bool
    has_blank_rows: bool
    is_packed: bool

    def cell(self, value, is_number):
        if pd.isna(value):
            return self.missing if is_number else ""
        if isinstance(value, pd.Timestamp):
            return value.strftime(self.dates)
        if not is_number:
            return f"{self.padding}{value}{self.padding}"
        marks = {",": self.thousands.replace("mark", "." if self.decimal == "," else ","), ".": self.decimal}
        return f"{value:,}".removesuffix(".0").translate(str.maketrans(marks))

    def save(self, frame):
        are_numbers = [frame[name].dtype == float for name in frame]
        rows = [list(map(self.cell, row, are_numbers)) for row in frame.itertuples(index=False)]
        rows = [[*row, *[""] * self.has_trailing_separator] for row in [list(frame), *rows]]
        if self.has_blank_rows:
            rows[5:5] = [[], [""] * len(rows[0])]
        stream = io.StringIO()
        writer = csv.writer(stream, delimiter=self.separator, lineterminator=self.newline, quoting=self.quoting)
        writer.writerows([*self.title, *rows])
        content = stream.getvalue().encode(self.encoding)
        return gzip.compress(content) if self.is_packed else content


dialects = st.builds(
    Dialect,
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    thousands=st.sampled_from(["", "mark", "\xa0", "'"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    missing=st.sampled_from(["", "?", "NA", " ", "n/a", "NaN"]),
    dates=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
    title=st.sampled_from([[], [["Survey of 2024"]], [["Sales, by region"], ["Exported by", "Ann"], []]]),
    padding=st.sampled_from(["", " "]),
    has_trailing_separator=st.booleans(),
    has_blank_rows=st.booleans(),
    is_packed=st.booleans(),
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("dialects")


def assert_reads_as(path, frame, **options):
    """Against the frame's own cells, and against the digest of the frame as read."""
    dataset = File(path=str(path), **{"target": "y", **options}).load(0)
    table = dataset.table
    assert [table.schema.target.labels[code] for code in table.y] == frame[dataset.summary["target"]].tolist()
    assert table.schema.needed_names == list(frame.columns.drop(table.schema.target.name))
    for column, values in zip(table.schema.columns, table.x.T, strict=True):
        if column.date_part:
            continue
        cells = frame[column.name]
        if column.is_nominal:
            assert [column.levels[int(code)] for code in values[~np.isnan(values)]] == list(map(str, cells.dropna()))
        else:
            expected = (cells - pd.Timestamp(0)).dt.total_seconds() if column.is_date else cells
            np.testing.assert_array_equal(values, expected)
    assert dataset.summary["digest"] == Frame(frame, target=table.schema.target.name).load(0).summary["digest"]


@pytest.mark.slow
@settings(max_examples=100)
@given(tables(), dialects)
def test_delimited_text(folder, frame, dialect):
    (folder / "table.csv").write_bytes(dialect.save(frame))
    assert_reads_as(folder / "table.csv", frame, target="Y")


@settings(max_examples=25)
@given(tables(), dialects)
def test_text_with_no_header(folder, frame, dialect):
    target = f"col{list(frame).index('y') + 1}"
    frame.columns = [f"col{place}" for place in range(1, frame.shape[1] + 1)]
    frame.to_csv(folder / "table.data", header=False, index=False, sep=dialect.separator, decimal=dialect.decimal)
    assert_reads_as(folder / "table.data", frame, target=target)


@settings(max_examples=20)
@given(tables(words=["red", "NA", "Zürich", "<=50K", "None"], names=["height", "Größe", "kind", "rate"]))
def test_aligned_text(folder, frame):
    (folder / "table.txt").write_text(frame.astype(str).mask(frame.isna(), "?").to_string(index=False), "utf-8")
    assert_reads_as(folder / "table.txt", frame)


@settings(max_examples=15)
@given(tables(), st.integers(0, 3), st.integers(0, 2))
def test_workbook(folder, frame, top, left):
    frame.to_excel(folder / "table.xlsx", index=False, startrow=top, startcol=left)
    assert_reads_as(folder / "table.xlsx", frame)


@settings(max_examples=15)
@given(tables(), st.booleans())
def test_parquet(folder, frame, is_nullable):
    saved = frame.convert_dtypes() if is_nullable else frame
    saved.set_axis(np.arange(len(frame))[::-1] ** 2).to_parquet(folder / "table.parquet")
    assert_reads_as(folder / "table.parquet", frame)


@settings(max_examples=15)
@given(tables())
def test_arff(folder, frame):
    def quoted(text):
        return "'" + str(text).replace("'", "\\'") + "'"

    lines = ["% A comment", "@RELATION table"]
    for name, cells in frame.items():
        levels = "{" + ", ".join(map(quoted, cells.dropna().unique())) + "}"
        lines.append(f"@attribute {quoted(name)} { {'f': 'numeric', 'M': 'date'}.get(cells.dtype.kind, levels) }")
    rows = [",".join("?" if pd.isna(cell) else quoted(cell) for cell in row) for row in frame.itertuples(index=False)]
    (folder / "table.arff").write_text("\n".join([*lines, "@data", *rows, "% The end"]), "utf-8")
    assert_reads_as(folder / "table.arff", frame)


@settings(max_examples=15)
@given(tables(words=["Наби", "讹桓", "é", "😀 ok", "two\nlines", "ﬁn"]))
def test_any_script_and_decomposed_accents(folder, frame):
    (folder / "table.csv").write_bytes(unicodedata.normalize("NFD", frame.to_csv(index=False)).encode())
    assert_reads_as(folder / "table.csv", frame)
