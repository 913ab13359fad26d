"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.arrow import Array, from_numpy, with_nulls
from runner.data.formats.layout import Row
from runner.data.formats.rows import chunks_of, misfit, tables_of
from runner.data.formats.text import TextFile
from runner.data.phrases import quote
from runner.data.raw_table import Header, RawTable
from runner.data.types.levels import Levels

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_FIELD = re.compile(rf"((?:{_QUOTED}|[^,\t%])*)([,\t]\s*|%.*|$)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# Java's letters in a date's format, and Python's.
_DATE_LETTERS = dict(zip("yMdHhmsSaZXzD", "YmdHIMSfpzzZj", strict=True))
_DATE_WORDS = {"yy": "y", "MMM": "b", "MMMM": "B", "E": "a", "EEE": "a", "EEEE": "A"}


def is_arff(file: TextFile) -> bool:
    with file.open() as stream:
        first = next((line.strip() for line in stream if line.strip()[:1] not in ("", "%")), "")
    return first.lower().startswith("@relation")


def read(file: TextFile, whole: bool) -> Iterator[RawTable]:
    with file.open() as stream:
        lines = ((number, line.strip()) for number, line in enumerate(stream, 1) if line.strip()[:1] not in ("", "%"))
        names, declared = zip(*_attributes(lines), strict=True)
        header = Header.of(names)
        limits.check_shape(file.n_lines if whole else 0, len(names))
        kinds = dict(zip(header.names, declared, strict=True))
        nominal = frozenset(name for name, kind in kinds.items() if re.match(r"(?i)\{|string", kind))
        numeric = frozenset(name for name, kind in kinds.items() if re.match("(?i)numeric|real|integer", kind))
        forms = {name: _unquoted(_fields(kind[5:])[0]) for name, kind in kinds.items() if kind[:4].lower() == "date"}
        # A sparse row leaves out the zeros, and each nominal attribute's first level.
        omitted = [_unquoted(_fields(kind[1:].rpartition("}")[0])[0]) if kind[0] == "{" else "0" for kind in declared]
        rows = ((number, _row(number, line, header, omitted)) for number, line in lines)
        for raw in tables_of(chunks_of(rows, len(names)), header, whole, has_footer=False):
            dates = {name: _instants(name, raw.columns[name], form) for name, form in forms.items() if form}
            yield replace(raw, nominal=nominal, numeric=numeric, decoded=dates)


def _attributes(lines: Iterator[tuple[int, str]]) -> list[tuple[str, str]]:
    """The name and the type of each. Stops after @data."""
    attributes: list[tuple[str, str]] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if attribute := _ATTRIBUTE.fullmatch(line):
            if attribute[2].lower().startswith("relational"):
                raise BestkError(f"Line {number} declares a relational attribute. Flatten it into plain columns.")
            attributes.append((_unquoted(attribute[1]), attribute[2]))
    raise BestkError("An ARFF file needs @attribute lines, then @data.")


def _instants(name: str, texts: Array, java_format: str) -> Array:
    def translated(found: re.Match[str]) -> str:
        return found[1] or "%" + (_DATE_WORDS.get(found[0]) or _DATE_LETTERS.get(found[2], found[2]))

    levels, pattern = Levels.of(texts), re.sub(r"'([^']+)'|([A-Za-z])\2*", translated, java_format)
    try:
        moments = [datetime.strptime(text, pattern) for text in levels.names]
    except (ValueError, re.error) as error:
        raise BestkError(f"Attribute '{name}' is declared as a date in the format {java_format}: {error}.") from None
    ticks = np.array([round(at.replace(tzinfo=at.tzinfo or UTC).timestamp() * 1000) for at in moments], np.int64)
    return with_nulls(from_numpy(levels.spread(ticks, 0)), levels.codes < 0).cast(pa.timestamp("ms"))


def _row(number: int, line: str, header: Header, omitted: Row) -> Row:
    if re.search(r"[,}\s]\{\s*[-+.\deE]+\s*\}$", line):
        raise BestkError(f"Line {number} ends in an instance weight. Remove the weights, or make them an attribute.")
    if not line.startswith("{"):
        row = [_unquoted(cell) for cell in _fields(line)]
        if len(row) < len(omitted) or any(row[len(omitted) :]):
            raise misfit(number, len(row), header, f"it begins {quote(row[0])}")
        return row[: len(omitted)]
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
