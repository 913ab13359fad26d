"""From the rows below a header to cells, without the rows that are not data."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from learners.core.arrays import Flags, Ints
from learners.core.errors import BestkError
from runner.data.arrow import Array, first_bytes, flags, text_array, where
from runner.data.cells import SPACES, Cells, Header, counted, numbered, quote
from runner.data.formats.footer import FOOTER_ROWS, footer_of
from runner.data.formats.layout import Layout, Row

CHUNK_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Chunk:
    """Text columns, and the line of each row."""

    columns: list[Array]
    lines: Ints


@dataclass(eq=False)
class Body:
    """Turns the chunks of one file into cells."""

    layout: Layout
    traits: dict[str, Any] = field(default_factory=dict)  # the fields of `Cells` that the format decides
    notes: list[str] = field(default_factory=list)

    @property
    def header(self) -> Header:
        return self.layout.header

    def chunks_of(self, numbered_rows: Iterable[tuple[int, Row]]) -> Iterator[Chunk]:
        """For rows that were split in Python, and may have too few fields or too many."""
        fitting = self._fitting(numbered_rows)
        while batch := list(itertools.islice(fitting, max(1, CHUNK_CELLS // len(self.header.names)))):
            lines, rows = zip(*batch, strict=True)
            yield Chunk([_with_nulls(texts) for texts in zip(*rows, strict=True)], np.array(lines))

    def cells(self, chunks: Iterable[Chunk], whole: bool) -> Iterator[Cells]:
        """At least one, even where there are no rows; exactly one if `whole`."""
        chunks = iter([_joined(list(chunks), len(self.header.names))] if whole else chunks)
        chunk: Chunk | None = next(chunks, None) or _joined([], len(self.header.names))
        n_done = n_blank = 0
        while chunk is not None:
            columns = dict(zip(self.header.names, chunk.columns, strict=True))
            cells = Cells(self.header, columns, chunk.lines, chunk.lines, notes=self.notes, **self.traits)
            are_blank = _rows_reading(cells, dict.fromkeys(columns, ""))
            n_blank += int(are_blank.sum())
            cells = cells.where(~(are_blank | self._repeat_the_header(cells)))
            chunk = next(chunks, None)
            if chunk is None:
                cells = self._without_footer(cells, whole)
                if n_blank and not whole:  # the answers no longer line up with the file's rows
                    self.notes.append(f"Skipped {counted(n_blank, 'blank row')}.")
            yield replace(cells, rows=numbered(cells.n_rows, n_done + 1))
            n_done += cells.n_rows

    def _fitting(self, numbered_rows: Iterable[tuple[int, Row]]) -> Iterator[tuple[int, Row]]:
        """A short or long row is refused, since nothing tells which of its cells slipped. Remarks are passed over."""
        width = len(self.header.names)
        remarks: list[tuple[int, Row]] = []
        for line, row in numbered_rows:
            if len(row) != width:
                n_filled = max((place for place, cell in enumerate(row, 1) if cell.strip(SPACES)), default=0)
                if not n_filled or (len(row) < width and row[0].startswith(("#", "```"))):
                    continue
                if len(row) == 1:
                    remarks.append((line, row))
                    continue
                if n_filled > width or not self.header.unnamed.issuperset(self.header.names[len(row) :]):
                    raise self._misfit(line, row)
                row = row[:width] + [""] * (width - len(row))
            if remarks:
                raise self._misfit(*remarks[0])
            yield line, row
        if len(remarks) > FOOTER_ROWS:
            raise self._misfit(*remarks[0])
        self.notes += [f"Skipped line {line}, below the table: {quote(row[0])}." for line, row in remarks]

    def _misfit(self, line: int, row: Row) -> BestkError:
        width = len(self.header.names)
        cure = (
            "Put quotes around a cell that holds the separator" if len(row) > width else "Complete or remove the line"
        )
        return BestkError(
            f"Line {line} has {counted(len(row), 'field')} where the table has {counted(width, 'column')}; it begins "
            f"{quote(row[0])}. {cure}, or name another separator."
        )

    def _repeat_the_header(self, cells: Cells) -> Flags:
        """As where several exports were joined into one file."""
        named = {name: name for name in self.header.names if name not in self.header.unnamed}
        repeats = _rows_reading(cells, named) if len(named) > 1 else np.zeros(cells.n_rows, np.bool_)
        if repeats.any():
            self.notes.append(f"Skipped {counted(repeats.sum(), 'repeat')} of the header.")
        return repeats

    def _without_footer(self, cells: Cells, with_remarks: bool) -> Cells:
        footer, notes = footer_of(cells, with_remarks)
        self.notes += notes
        kept = np.ones(cells.n_rows, np.bool_)
        kept[footer] = False
        return cells.where(kept)


def _rows_reading(cells: Cells, texts: dict[str, str]) -> Flags:
    """The rows that hold just these texts in these columns, stray spaces aside."""
    found = np.ones(cells.n_rows, np.bool_)
    for number, (name, text) in enumerate(texts.items()):
        column = cells.columns[name]
        if number == 0:  # most rows are cleared by one byte
            first = first_bytes(column)
            found = (first <= ord(" ")) | (first > ord("~")) | (first == (text.encode() or b" ")[0])
        if not found.any():
            break
        trimmed = pc.utf8_trim(where(column, found), SPACES)
        found[found] = flags(pc.is_in(trimmed, text_array([text]))) | (flags(trimmed.is_null()) & (not text))
    return found


def _with_nulls(texts: Sequence[str]) -> Array:
    array = text_array(texts)
    if "" not in texts:
        return array
    valid = pa.py_buffer(np.packbits(np.fromiter(map(bool, texts), np.bool_), bitorder="little"))
    return pa.Array.from_buffers(pa.string(), len(array), [valid, *array.buffers()[1:]])


def _joined(chunks: list[Chunk], width: int) -> Chunk:
    if len(chunks) == 1:
        return chunks[0]
    chunks = chunks or [Chunk([text_array([])] * width, numbered(0))]
    columns = [pa.chunked_array([chunk.columns[place] for chunk in chunks]) for place in range(width)]
    return Chunk(columns, np.concatenate([chunk.lines for chunk in chunks]))
