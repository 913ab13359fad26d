"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.cells import Cells, Header, quote
from runner.data.formats.layout import Layout, Row
from runner.data.formats.rows import Body
from runner.data.formats.text import TextFile

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_FIELD = re.compile(rf"((?:{_QUOTED}|[^,\t%])*)([,\t]\s*|%.*|$)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def is_arff(file: TextFile) -> bool:
    with file.open() as stream:
        first = next((line.strip() for line in stream if line.strip()[:1] not in ("", "%")), "")
    return first.lower().startswith("@relation")


def read_arff(file: TextFile, whole: bool) -> Iterator[Cells]:
    with file.open() as stream:
        lines = ((number, line.strip()) for number, line in enumerate(stream, 1) if line.strip()[:1] not in ("", "%"))
        names, first_levels = _attributes(lines)
        header = Header.of(names)
        limits.check_shape(file.n_lines if whole else 0, len(names))
        nominal = frozenset(name for name, level in zip(header.names, first_levels, strict=True) if level is not None)
        body = Body(Layout(header, 0, len(names)), {"nominal": nominal})
        omitted = ["0" if level is None else level for level in first_levels]
        rows = ((number, _row(number, line, omitted)) for number, line in lines)
        yield from body.cells(body.chunks_of(rows), whole)


def _attributes(lines: Iterator[tuple[int, str]]) -> tuple[list[str], list[str | None]]:
    """The names, and the first level of each nominal attribute. Stops after @data."""
    names: list[str] = []
    first_levels: list[str | None] = []
    for number, line in lines:
        if line.lower().startswith("@data") and names:
            return names, first_levels
        if attribute := _ATTRIBUTE.fullmatch(line):
            kind = attribute[2]
            if kind.lower().startswith("relational"):
                raise BestkError(f"Line {number} declares a relational attribute. Flatten it into plain columns.")
            names.append(_unquoted(attribute[1]))
            first_levels.append(_unquoted(_fields(kind[1:].rpartition("}")[0])[0]) if kind[0] == "{" else None)
    raise BestkError("An ARFF file needs @attribute lines, then @data.")


def _row(number: int, line: str, omitted: Row) -> Row:
    if not line.startswith("{"):
        return [_unquoted(cell) for cell in _fields(line)]
    row = list(omitted)
    for entry in filter(str.strip, _fields(line[1:].rpartition("}")[0])):
        place, _, cell = entry.strip().partition(" ")
        if not place.isdecimal() or int(place) >= len(row):
            raise BestkError(f"Line {number} has {quote(entry)} where an attribute's number and a value belong.")
        row[int(place)] = _unquoted(cell)
    return row


def _fields(line: str) -> Row:
    fields = []
    for field in _FIELD.finditer(line):
        fields.append(field[1])
        if field[2][:1] not in (",", "\t"):
            break
    return fields


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) < 2 or cell[0] not in "'\"" or cell[0] != cell[-1]:
        return "" if cell == "?" else cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
