"""CSV, TSV and aligned text, packed or not."""

import bz2
import csv
import gzip
import io
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.arrow import flags, has_character, where
from runner.data.cells import Cells, fold, numbered
from runner.data.formats.layout import SURVEYED_ROWS, Layout, Row, find_layout
from runner.data.formats.rows import Body, Chunk
from runner.data.options import SEPARATOR_NAMES, Saving

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = [",", ";", "\t", "|"]
PACKINGS = {b"\x1f\x8b\x08": "gzip", b"BZh": "bz2"}
OPENERS: dict[str | None, Any] = {"gzip": gzip.open, "bz2": bz2.open, None: open}
SCANNED_BYTES = 2**20
SNIFFED_LINES = 50
SNIFFED_CHARACTERS = 2000  # of each line
FEWEST_HIDDEN_CELLS = 4  # an address that wraps may hold as many separators as a narrow table's row
NO_SEPARATOR = "\x1f"

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    n_quotes: int
    n_lines: int

    @classmethod
    def scan(cls, path: Path, encoding: str, whole: bool) -> "TextFile":
        """One quick pass in little memory, which meets a limit before the table is built."""
        n_bytes = n_quotes = n_lines = 0
        separator_share = 0.0
        sample = b""
        with unpacked(path) as stream:
            while block := stream.read(SCANNED_BYTES):
                if b"\r" not in block or b"\n" in block:
                    block += (rest := stream.readline(limits.MAX_LINE_BYTES + 1))
                    limits.check_limit("bytes in a line", len(rest), limits.MAX_LINE_BYTES, "Is it a table?")
                if not n_bytes:
                    separator_share = max(block.count(separator.encode()) for separator in SEPARATORS) / len(block)
                sample = sample or (b"" if block.isascii() else block)
                n_bytes += len(block)
                n_lines += _count(block, b"\n")
                n_quotes += _count(block, b'"')
                if whole:
                    limits.check_limit("bytes when unpacked", n_bytes, limits.MAX_UNPACKED_BYTES)
                    limits.check_limit("rows", n_lines - SURVEYED_ROWS, limits.MAX_ROWS)
                    limits.check_limit("cells", int(separator_share * n_bytes), limits.MAX_CELLS)
        return cls(path, _encoding_of(sample) if encoding == "auto" else encoding, n_quotes, n_lines)

    def open(self) -> IO[str]:
        encoding = "utf_8_sig" if self.is_utf_8 else self.encoding
        return io.TextIOWrapper(unpacked(self.path), encoding, newline="")

    @property
    def is_utf_8(self) -> bool:
        return self.encoding.lower().replace("-", "_") in ("utf_8", "utf8", "utf_8_sig")


def unpacked(path: Path) -> IO[bytes]:
    opened: IO[bytes] = OPENERS[_packing(path)](path, "rb")
    return opened


def _packing(path: Path) -> str | None:
    with path.open("rb") as stream:
        return PACKINGS.get(stream.read(3))


def read_text(file: TextFile, saving: Saving, expected: Sequence[str], whole: bool) -> Iterator[Cells]:
    with file.open() as stream:
        lines = list(itertools.islice(stream, SURVEYED_ROWS))
    if "".join(lines[:5]).count("\0") * 4 > len("".join(lines[:5])):
        raise BestkError("The file is not plain text. If it is UTF-16 without a mark, set data.encoding=utf-16-le.")
    separator = SEPARATOR_NAMES.get(saving.separator, saving.separator)
    dialect = _Dialect.of(lines, _separator_of(lines, expected) if separator == "auto" else separator)
    with file.open() as stream:
        top = list(itertools.islice(dialect.rows(stream, strict=False), SURVEYED_ROWS))
    layout = find_layout(top, expected, saving.header)
    if whole:
        limits.check_shape(0 if file.n_quotes else file.n_lines - layout.first_row, len(layout.header.names))
    body = Body(layout, {"points": "doubtful" if dialect.separator == ";" else "likely"})
    chunks = _chunks(file, dialect, body, top, whole)
    return body.cells(_checked_for_stray_quotes(chunks, dialect.separator) if file.n_quotes else chunks, whole)


@dataclass(frozen=True)
class _Dialect:
    separator: str
    is_padded: bool  # spaces stand between the separator and a quote, which Arrow does not expect
    gap: re.Pattern[str] | None = None  # for aligned text whose cells hold single spaces

    @classmethod
    def of(cls, lines: list[str], separator: str) -> "_Dialect":
        if separator != " ":
            return cls(separator, any(f'{separator} "' in line for line in lines))
        body = [line.strip() for line in lines[len(lines) // 3 :] if line.strip()]
        wide_gap = re.compile(r"\s{2,}|\t")
        by_wide_gaps = {len(wide_gap.split(line)) for line in body}
        has_wide_gaps = len(by_wide_gaps) == 1 and by_wide_gaps != {1} and not any('"' in line for line in body)
        is_uneven = len({len(line.split()) for line in [*body, *lines[:1]]}) > 1
        return cls(separator, True, wide_gap if has_wide_gaps and is_uneven else None)

    def rows(self, stream: IO[str], strict: bool) -> Iterator[Row]:
        if (gap := self.gap) is not None:
            return (gap.split(line.strip()) for line in stream)
        lines = (line.replace("\t", " ").strip() for line in stream) if self.separator == " " else stream
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.is_padded, strict=strict)


def _chunks(file: TextFile, dialect: _Dialect, body: Body, top: list[Row], whole: bool) -> Iterator[Chunk]:
    """Arrow reads regular files fast. Python takes over where it stops, to mend a line or to name it."""
    layout, done = body.layout, body.layout.first_row
    has_lone_quote = file.n_quotes % 2 == 1  # Arrow would take the rest of the file for one cell
    if not (dialect.is_padded or has_lone_quote) and layout.n_fields == len(layout.header.names):
        try:
            for columns in _arrow_columns(file, dialect, layout, top, whole):
                yield Chunk(columns, numbered(len(columns[0]), done + 1))
                done += len(columns[0])
            return
        except pa.ArrowInvalid:
            pass
    with file.open() as stream:
        lines = itertools.count(1)
        try:
            rows = zip(lines, dialect.rows(stream, strict=has_lone_quote), strict=False)
            yield from body.chunks_of(itertools.islice(rows, done, None))
        except csv.Error as error:
            raise BestkError(f"Line {next(lines) - 1} has a quote that is not closed ({error}). Mend it.") from None


def _checked_for_stray_quotes(chunks: Iterator[Chunk], separator: str) -> Iterator[Chunk]:
    """Two stray quotes in a column make one valid cell of all the rows between them. Real text is less regular."""
    for chunk in chunks:
        width = len(chunk.columns)
        for place, column in enumerate(chunk.columns):
            if not has_character(column, "\n"):
                continue
            wraps = flags(pc.match_substring(column, "\n"))
            if all(_holds_rows(cell.as_py(), separator, place, width) for cell in where(column, wraps)):
                raise BestkError(
                    f"Line {chunk.lines[wraps][0]} has a quote that is closed only in a later row, which hides the "
                    "rows between. Remove the quote, or double it inside a quoted cell."
                )
        yield chunk


def _holds_rows(cell: str, separator: str, place: int, width: int) -> bool:
    counts = [line.count(separator) for line in cell.split("\n")]
    return sum(counts) >= FEWEST_HIDDEN_CELLS and counts == [width - 1 - place, *[width - 1] * (len(counts) - 2), place]


def _arrow_columns(file: TextFile, dialect: _Dialect, layout: Layout, top: list[Row], whole: bool) -> Iterator[Any]:
    names = [str(place) for place in range(layout.n_fields)]
    # Arrow skips lines, and a title or a name may wrap inside its quotes.
    wraps = sum(len(re.findall(r"\r\n?|\n", cell)) for row in top[: layout.first_row] for cell in row)
    options = {
        "read_options": pyarrow.csv.ReadOptions(
            column_names=names,
            skip_rows=layout.first_row + wraps,
            block_size=limits.MAX_LINE_BYTES,
            encoding="utf8" if file.is_utf_8 else file.encoding,
        ),
        "parse_options": pyarrow.csv.ParseOptions(
            delimiter=dialect.separator, newlines_in_values=file.n_quotes > 0, ignore_empty_lines=False
        ),
        "convert_options": pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    }
    # Arrow closes the stream once its threads, which read ahead, are done with it.
    stream = pa.input_stream(pa.OSFile(os.fsencode(file.path)), _packing(file.path))
    if whole:
        yield pyarrow.csv.read_csv(stream, **options).columns
    else:
        yield from (batch.columns for batch in pyarrow.csv.open_csv(stream, **options))


def _count(block: bytes, byte: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == byte[0])) if byte in block else 0


def _encoding_of(sample: bytes) -> str:
    """`sample` is the first block of the file that is not ASCII."""
    if not sample:
        return ENCODINGS[0]
    from charset_normalizer import from_bytes

    even = sample + b"\n" * (len(sample) % 2)
    fitting = from_bytes(even, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    if not fitting:
        raise BestkError("The file is not UTF-8, UTF-16 or cp1252 text. If it is text, set data.encoding.")
    return min((match.encoding for match in fitting), key=ENCODINGS.index)


def _separator_of(lines: list[str], expected: Sequence[str]) -> str:
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?[,;]*\s*', lines[0], re.IGNORECASE)):
        return declared[1]
    filled = [line.rstrip("\r\n") for line in lines[:SNIFFED_LINES] if line.strip()]
    if not filled:
        return NO_SEPARATOR
    # Where there is nothing to choose from, CleverCSV is spared: it is slow to import.
    bordering = [separator for separator in SEPARATORS if expected and _borders(separator, expected[0], filled)]
    if len(bordering) == 1 or (not bordering and [fold(filled[0].strip('"'))] == list(map(fold, expected))):
        return (bordering or [NO_SEPARATOR])[0]
    import clevercsv

    sample = "".join(f"{line[:SNIFFED_CHARACTERS]}\n" for line in filled)
    candidates = bordering or [separator for separator in [*SEPARATORS, " "] if separator in sample]
    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    return dialect.delimiter if dialect is not None and dialect.delimiter in candidates else NO_SEPARATOR


def _borders(separator: str, name: str, lines: list[str]) -> bool:
    """Whether it sets this name apart in some line, as the file's separator does in the header."""
    edge = re.escape(separator)
    field = re.compile(rf'(?:^|{edge})[ "]*{re.escape(name)}[ "]*(?:{edge}|$)', re.IGNORECASE)
    return any(separator in line and field.search(line) for line in lines)
