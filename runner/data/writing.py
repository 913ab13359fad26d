"""Writing a table a chunk at a time, as CSV, TSV, Excel or Parquet. Text stays text, never a formula."""

import contextlib
import csv
import gzip
import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from learners.core.errors import BestkError
from runner.data.arrow import Array, matches
from runner.data.levels import as_text
from runner.report.text import printable, spreadsheet_text

Columns = dict[str, Array]

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
UNWRITTEN = (".xls", ".xlsb", ".xlsm", ".ods", ".arff", ".json", ".zip", ".bz2", ".xz")
# What a spreadsheet would hand back unchanged: so not 007, nor a card number.
_EXACT_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")


def write_table(chunks: Iterable[Columns], path: Path | None) -> None:
    """In the format that the name says; with no path, as CSV on standard output. A failure leaves no file."""
    if path is None:
        _write_text(chunks, sys.stdout, ",")
        return
    name = path.name.lower()
    if name.endswith(UNWRITTEN):
        raise BestkError(
            f"{path.suffix} files cannot be written. End the name in .csv, .tsv, .csv.gz, .xlsx or .parquet."
        )
    with _replacing(path) as draft:
        if name.endswith(".xlsx"):
            _write_workbook(chunks, draft)
        elif name.endswith(".parquet"):
            _write_parquet(chunks, draft)
        else:
            opener: Any = gzip.open if name.endswith(".gz") else open
            with opener(draft, "wt", encoding="utf-8", newline="") as stream:
                _write_text(chunks, stream, "\t" if name.removesuffix(".gz").endswith(".tsv") else ",")


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    try:
        if path.exists() and not path.is_file():  # a device or a pipe is written to, never replaced
            yield path
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".bestk-{os.getpid()}.part")
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BestkError(f"{path} cannot be written: {error.strerror or error}. Name another file.") from None


def _write_text(chunks: Iterable[Columns], stream: IO[str], separator: str) -> None:
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    is_terminal = stream.isatty()
    for number, columns in enumerate(chunks):
        rows: Iterable[Iterable[Any]] = zip(*map(_harmless, columns.values()), strict=True)
        if number == 0:
            rows = itertools.chain([map(spreadsheet_text, columns)], rows)
        if is_terminal:
            rows = ([printable(cell or "") for cell in row] for row in rows)
        writer.writerows(rows)


def _harmless(column: Array) -> list[str | None]:
    texts = as_text(column)
    cells: list[Any] = texts.to_pylist()
    for place in np.flatnonzero(~matches(texts, r"-?\d+(?:\.\d+)?|[\pL\d<>][^\r]*")).tolist():
        # The writer quotes a line feed but not a lone carriage return, which would end the row.
        cells[place] = cells[place] and re.sub("\r(?!\n)", "\n", spreadsheet_text(cells[place]))
    return cells


def _write_parquet(chunks: Iterable[Columns], path: Path) -> None:
    import pyarrow.parquet

    tables = map(pa.table, chunks)
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(path, first.schema) as writer:
        for table in itertools.chain([first], tables):
            writer.write_table(table)


def _write_workbook(chunks: Iterable[Columns], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("predictions")

    def text_cell(text: str) -> Any:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(lambda found: printable(found[0]), text))
        cell.data_type = "s"  # openpyxl takes whatever starts with = for a formula
        return cell

    def cells(column: Array) -> list[Any]:
        if pa.types.is_boolean(column.type) or pa.types.is_date(column.type):
            return list(column.to_pylist())
        is_float = pa.types.is_floating(column.type)
        texts = as_text(column).to_pylist()
        numbers = [text and (_EXACT_NUMBER.fullmatch(text) or (is_float and "inf" not in text)) for text in texts]
        return [float(t) if number else text_cell(t) if t else None for t, number in zip(texts, numbers, strict=True)]

    n_rows = 1
    try:
        for number, columns in enumerate(chunks):
            n_rows += len(next(iter(columns.values())))
            if n_rows > SHEET_ROWS or len(columns) > SHEET_COLUMNS:
                raise BestkError(
                    f"A sheet holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} cells. Write .csv or .parquet."
                )
            if number == 0:
                sheet.append([text_cell(name) for name in columns])
            for row in zip(*map(cells, columns.values()), strict=True):
                sheet.append(row)
    except BaseException:
        sheet.close()  # or openpyxl complains when the sheet is collected
        raise
    workbook.save(path)
