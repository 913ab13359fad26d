"""Writing a table a chunk at a time, as CSV, TSV, Excel or Parquet. Text stays text, never a formula."""

import csv
import gzip
import itertools
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.core.errors import BestkError
from runner.common.atomic import writing_file
from runner.common.text import printable, spreadsheet_text
from runner.data.arrow import Array, matches
from runner.data.types.stored import as_text, cell_text, plain, texts_of

Columns = dict[str, Array]

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
UNWRITTEN = (".xls", ".xlsb", ".xlsm", ".ods", ".arff", ".json", ".zip", ".bz2", ".xz")
SHEET_DIGITS = 15
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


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
    try:
        with writing_file(path) as draft:
            if name.endswith(".xlsx"):
                _write_workbook(chunks, draft)
            elif name.endswith(".parquet"):
                _write_parquet(chunks, draft)
            else:
                opener: Any = gzip.open if name.endswith(".gz") else open
                with opener(draft, "wt", encoding="utf-8", newline="") as stream:
                    _write_text(chunks, stream, "\t" if name.removesuffix(".gz").endswith(".tsv") else ",")
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BestkError(f"{path} cannot be written: {error.strerror or error}. Name another file.") from None


def _as_written(column: Array) -> Array:
    """With the digits that are stored: no float lies between a decimal and its text, nor a double after a single."""
    if pa.types.is_decimal(column.type) or pa.types.is_float32(column.type):
        return pc.replace_substring_regex(column.cast(pa.string()), "^nan$", "")
    return texts_of(column.to_pylist()) if pa.types.is_duration(column.type) else as_text(plain(column))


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
    texts = _as_written(column)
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
        kind = column.type
        if pa.types.is_boolean(kind) or pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and not kind.tz):
            return list(column.to_pylist())
        texts = [text or "" for text in _as_written(column).to_pylist()]
        if pa.types.is_floating(kind):
            numbers = {text for text in texts if text and "inf" not in text}
        else:
            numbers = set(filter(_NUMBER.fullmatch, texts))
            if not all(_survives_as_number(text, pa.types.is_decimal(kind)) for text in numbers):
                numbers = set()
        return [float(text) if text in numbers else text_cell(text) if text else None for text in texts]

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


def _survives_as_number(text: str, is_amount: bool) -> bool:
    """Whether a spreadsheet would hand it back unchanged: so not 007, the section 1.10, nor a card number."""
    shortest = text.rstrip("0").removesuffix(".") if is_amount and "." in text else text.removesuffix(".0")
    return cell_text(float(text)) == shortest and len(text.partition(".")[0]) <= SHEET_DIGITS
