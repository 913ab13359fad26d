"""CSV, TSV and aligned text. Arrow parses the rows below the header, a block at a time."""

import csv
import io
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.arrow import flags, from_numpy, has_character, where
from runner.data.formats.dialect import SURVEYED_CHARACTERS, Dialect
from runner.data.formats.layout import SURVEYED_ROWS, Layout, find_layout
from runner.data.formats.rows import Chunk, misfit, tables_of
from runner.data.formats.text import TextFile
from runner.data.matrix import map_threaded
from runner.data.options import FileOptions
from runner.data.phrases import quote
from runner.data.raw_table import SPACES, RawTable, numbered

FEWEST_HIDDEN_CELLS = 4  # an address that wraps may hold as many separators as a narrow table's row
QUOTE_CURE = "Mend the line, or set data.quotes=false if the file's quotes are plain characters."

csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.MAX_LINE_BYTES))


def read(file: TextFile, options: FileOptions, expected: Sequence[str], whole: bool) -> Iterator[RawTable]:
    with file.open() as stream:
        lines = list(itertools.islice(stream, SURVEYED_ROWS))
        if "".join(lines[:5]).count("\0") * 4 > len("".join(lines[:5])):
            raise BestkError("The file is not plain text. If it is UTF-16 without a mark, set data.encoding=utf-16-le.")
        more = stream.read(min(SURVEYED_CHARACTERS, limits.MAX_LINE_BYTES))
        dialect = Dialect.of(lines, more, options, expected)
        blocks = _blocks(stream, "".join(lines) + more, dialect)
        layout, body = _below_header(next(blocks, ""), dialect, expected, options)
        header = layout.header
        if options.encoding == "auto" and file.encoding == "cp1252":  # almost any bytes are valid in it
            doubt = " The text was read as cp1252; if it looks garbled, set data.encoding."
            header = replace(header, notes=(*header.notes, doubt.strip()), doubt=header.doubt + doubt)
        if whole:
            limits.check_shape(0 if '"' in body else file.n_lines - layout.first_row, len(header.names))
        # New rows are handed back as they came, and there a word for missing is no category anyway.
        gaps = dialect.bare_gaps(body) if whole else []
        parser, n_cells = _Parser(dialect, layout, gaps), file.n_lines * layout.n_fields
        blocks = filter(None, itertools.chain([body], blocks))
        parsed = map_threaded(parser.parse, blocks, n_cells) if whole else map(parser.parse, blocks)
        for raw in tables_of(parser.chunks(iter(parsed)), header, whole):
            yield replace(raw, points="doubtful" if dialect.separator == ";" else "likely")


def _blocks(stream: IO[str], top: str, dialect: Dialect) -> Iterator[str]:
    """Runs of whole rows, unless a quote stays open for longer than a line may be."""
    while block := top + stream.read(limits.MAX_LINE_BYTES) + stream.readline():
        top, rest = "", []
        if dialect.ends_in_quotes(block):
            n_quotes, room = 1, limits.MAX_LINE_BYTES
            while n_quotes % 2 and room > 0 and (line := stream.readline()):
                rest.append(line)
                n_quotes, room = n_quotes + line.count('"'), room - len(line)
        yield dialect.strict(block + "".join(rest))


def _below_header(block: str, dialect: Dialect, expected: Sequence[str], options: FileOptions) -> tuple[Layout, str]:
    """Titles and names have any number of fields, so the top of the file is surveyed as ragged rows."""
    stream = io.StringIO(block, newline="")
    rows = csv.reader(stream, delimiter=dialect.separator, quotechar='"' if dialect.has_quotes else None)
    top, starts = [], [0]
    for row in itertools.islice(rows, SURVEYED_ROWS):
        top.append(row)
        starts.append(stream.tell())
    layout = find_layout(top, expected, options.header)
    return layout, block[starts[layout.first_row] :]


@dataclass(frozen=True)
class _Parsed:
    table: Any
    uneven: list[Any]  # Arrow's account of each row that has too few fields or too many
    is_cut_short: bool  # by a quote that is not closed
    has_quotes: bool


@dataclass(frozen=True)
class _Parser:
    dialect: Dialect
    layout: Layout
    gaps: list[str]

    @property
    def n_fields(self) -> int:
        return max(self.layout.n_fields, len(self.layout.header.names))

    def parse(self, block: str) -> _Parsed:
        names, uneven, data = [str(place) for place in range(self.n_fields)], [], block.encode()
        gaps = [word for word in self.gaps if word in block]

        def set_aside(row: Any) -> str:
            uneven.append(row)
            return "skip"

        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            # With threads of its own, Arrow would not number the uneven rows.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(
                delimiter=self.dialect.separator,
                quote_char=self.dialect.has_quotes and '"',
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=["", *gaps],
                strings_can_be_null=True,
                quoted_strings_can_be_null=not gaps,
            ),
        )
        return _Parsed(table, uneven, self.dialect.ends_in_quotes(block), '"' in block)

    def chunks(self, blocks: Iterator[_Parsed]) -> Iterator[Chunk]:
        above, width = self.layout.first_row, len(self.layout.header.names)
        for block in blocks:
            table, n_lines = block.table, len(block.table) + len(block.uneven)
            if block.is_cut_short:
                raise BestkError(f"Line {above + n_lines} has a quote that is not closed. {QUOTE_CURE}")
            lines = np.delete(numbered(n_lines, above + 1), [row.number - 1 for row in block.uneven])
            mended, remarks = self._mended(block.uneven, above)
            if mended:
                lines = np.append(lines, list(mended))
                table = pa.concat_tables([table, self.parse("\n".join(mended.values()) + "\n").table])
                table, lines = table.take(from_numpy(np.argsort(lines))), np.sort(lines)
            self._check(Chunk(table.columns, lines), block.has_quotes)
            yield Chunk(table.columns[:width], lines, remarks)
            above += n_lines

    def _mended(self, uneven: list[Any], above: int) -> tuple[dict[int, str], dict[int, str]]:
        """By line: the rows that differ only in trailing separators, and the remarks. Elsewhere a cell has slipped."""
        separator, header = self.dialect.separator, self.layout.header
        mended, remarks = {}, {}
        for row in uneven:
            line, filled = above + row.number, row.text.rstrip(separator + SPACES)
            n_filled = row.actual_columns - row.text.count(separator, len(filled))
            if not filled or (row.actual_columns < len(header.names) and filled.startswith(("#", "```"))):
                continue
            if row.actual_columns == 1:
                remarks[line] = filled
            elif n_filled <= len(header.names) and header.unnamed.issuperset(header.names[row.actual_columns :]):
                mended[line] = filled + separator * (self.n_fields - n_filled)
            else:
                raise misfit(line, row.actual_columns, header, f"it begins {quote(filled.split(separator)[0])}")
        return mended, remarks

    def _check(self, chunk: Chunk, has_quotes: bool) -> None:
        for place, column in enumerate(chunk.columns):
            if place >= len(self.layout.header.names):
                filled = flags(pc.match_substring_regex(column, f"[^{SPACES}]"))
                if filled.any():
                    first = quote(where(column, filled)[0].as_py())
                    raise misfit(chunk.lines[filled][0], self.n_fields, self.layout.header, f"{first} is left over")
            elif has_quotes and has_character(column, "\n"):
                wraps = flags(pc.match_substring(column, "\n"))
                if all(self._holds_rows(cell.as_py(), place) for cell in where(column, wraps)):
                    raise BestkError(
                        f"Line {chunk.lines[wraps][0]} has a quote that is closed only in a later row, which hides "
                        f"the rows between. {QUOTE_CURE}"
                    )

    def _holds_rows(self, cell: str, place: int) -> bool:
        """Two stray quotes in a column make one valid cell of all the rows between them. Real text is less regular."""
        counts, most = [line.count(self.dialect.separator) for line in cell.split("\n")], self.n_fields - 1
        return sum(counts) >= FEWEST_HIDDEN_CELLS and counts == [most - place, *[most] * (len(counts) - 2), place]
