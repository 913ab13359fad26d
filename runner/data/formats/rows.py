"""From the rows below a header to a raw table, without the rows that are not data."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.core.arrays import Flags, Ints
from learners.core.errors import BestkError
from runner.data.arrow import Array, first_bytes, flags, parts_of, text_array, where, with_nulls
from runner.data.formats.footer import FOOTER_ROWS, footer_of
from runner.data.formats.layout import Row
from runner.data.phrases import counted, quote
from runner.data.raw_table import SPACES, Header, RawTable, numbered

CHUNK_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Chunk:
    columns: list[Array]  # of text
    lines: Ints
    remarks: dict[int, str] = field(default_factory=dict)  # by line: text that has no separator


def chunks_of(numbered_rows: Iterator[tuple[int, Row]], width: int) -> Iterator[Chunk]:
    while batch := list(itertools.islice(numbered_rows, max(1, CHUNK_CELLS // width))):
        lines, rows = zip(*batch, strict=True)
        columns = map(text_array, zip(*rows, strict=True))
        yield Chunk([with_nulls(column, first_bytes(column) == 0) for column in columns], np.array(lines))


def tables_of(chunks: Iterator[Chunk], header: Header, whole: bool, has_footer: bool = True) -> Iterator[RawTable]:
    """At least one, even where there are no rows; exactly one if `whole`."""
    chunks = iter([_joined(list(chunks), len(header.names))]) if whole else chunks
    chunk: Chunk | None = next(chunks, None) or _joined([], len(header.names))
    named = {name: name for name in header.names if name not in header.unnamed}
    remarks: dict[int, str] = {}
    notes: list[str] = []
    n_done = n_blank = 0
    while chunk is not None:
        raw = RawTable(header, dict(zip(header.names, chunk.columns, strict=True)), chunk.lines, chunk.lines, notes)
        is_skipped = _rows_reading(raw, dict.fromkeys(header.names, ""))
        n_blank += int(is_skipped.sum())
        if len(named) > 1 and (repeats := _rows_reading(raw, named)).any():  # as where exports were joined
            notes.append(f"Skipped {counted(repeats.sum(), 'repeat')} of the header.")
            is_skipped |= repeats
        raw = raw.where(~is_skipped)
        remarks |= chunk.remarks
        if remarks and (len(remarks) > FOOTER_ROWS or (raw.rows > min(remarks)).any()):
            raise misfit(min(remarks), 1, header, f"it begins {quote(remarks[min(remarks)])}")
        if (chunk := next(chunks, None)) is None:
            notes += [f"Skipped line {line}, below the table: {quote(text)}." for line, text in remarks.items()]
            if has_footer:
                footer, footer_notes = footer_of(raw, with_remarks=whole)
                raw = raw.where(~np.isin(np.arange(raw.n_rows), footer))
                notes += footer_notes
            if n_blank and not whole:  # the answers no longer line up with the file's rows
                notes.append(f"Skipped {counted(n_blank, 'blank row')}.")
        yield replace(raw, rows=numbered(raw.n_rows, n_done + 1))
        n_done += raw.n_rows


def misfit(line: int, n_fields: int, header: Header, sign: str) -> BestkError:
    width = len(header.names)
    cure = "Put quotes around a cell that holds the separator" if n_fields > width else "Complete or remove the line"
    return BestkError(
        f"Line {line} has {counted(n_fields, 'field')} where the table has {counted(width, 'column')}; {sign}. "
        f"{cure}, or name another separator."
    )


def _rows_reading(raw: RawTable, texts: dict[str, str]) -> Flags:
    """The rows that hold just these texts in these columns, stray spaces aside."""
    found = np.ones(raw.n_rows, np.bool_)
    for number, (name, text) in enumerate(texts.items()):
        column = raw.columns[name]
        if number == 0:  # most rows are cleared by one byte
            first = first_bytes(column)
            found = (first <= ord(" ")) | (first > ord("~")) | (first == (text.encode() or b" ")[0])
        if not found.any():
            break
        trimmed = pc.utf8_trim(where(column, found), SPACES)
        found[found] = flags(pc.is_in(trimmed, text_array([text]))) | (flags(trimmed.is_null()) & (not text))
    return found


def _joined(chunks: list[Chunk], width: int) -> Chunk:
    chunks = chunks or [Chunk([text_array([])] * width, numbered(0))]
    pieces = zip(*(chunk.columns for chunk in chunks), strict=True)
    columns = [pa.chunked_array([part for piece in own for part in parts_of(piece)], pa.string()) for own in pieces]
    remarks = {line: text for chunk in chunks for line, text in chunk.remarks.items()}
    return Chunk(columns, np.concatenate([chunk.lines for chunk in chunks]), remarks)
