"""Where the table lies among the rows of a file or a sheet: below titles, under a header or none, above totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median_high, mode
from typing import Literal

from learners.core.errors import BestkError
from runner.data import limits
from runner.data.phrases import counted, quote
from runner.data.raw_table import SPACES, Header, fold
from runner.data.types.missing import is_missing

Row = list[str]

SURVEYED_ROWS = 100
SURVEYED_COLUMNS = 200
DEEPEST_HEADER = 40

_VALUE = re.compile(r"[-+(\u2212$€£]* ?[.,]?\d[\d.,:/ '\xa0\u202f-]*(?:[eE][-+]?\d+)?[ %$€£)]*|\d{4}-\d\d-\d\d\W?T.*")
_BOUND_SIGNS = "<>≤≥~= "  # <0.5 is a reading, though no number
_RULE = re.compile(r"[-=:+|]{3,}")
_MADE_UP_NAME = re.compile(r"col\d+")


@dataclass(frozen=True)
class Layout:
    header: Header
    first_row: int  # how many rows lie above the data, blank ones included
    n_fields: int  # in most rows, which may be more than the header has names


def find_layout(top: Sequence[Row], expected: Sequence[str], header: bool | Literal["auto"]) -> Layout:
    """`top` is the first rows as written, and `expected` the names that the caller looks for."""
    rows = {index: [cell.strip(SPACES) for cell in row] for index, row in enumerate(top)}
    rows = {index: row for index, row in rows.items() if any(row)}
    if not rows:
        raise BestkError("The file is empty.")
    limits.check_shape(0, max(map(len, rows.values())))
    survey = _Survey(rows, {fold(name) for name in expected})
    start = survey.start()
    has_header = survey.is_header(start) if header == "auto" else header
    if not has_header:
        start = next(index for index in rows if index == start or not survey.is_title(index))
    above = [index for index in rows if index < start]
    notes = []
    if above:
        title = quote(next(filter(None, rows[above[0]])))
        notes.append(f"Skipped {counted(len(above), 'line')} above the table, from {title}.")
    body = [index for index in rows if index >= start + has_header]
    first_row = start + has_header
    if has_header and body and survey.is_units(body[0]):
        first_row = body.pop(0) + 1
        notes.append(f"Skipped line {first_row}, under the names: it holds no data.")
    n_fields = mode([len(rows[index]) for index in reversed(body)] or [len(rows[start])])
    if not has_header:
        notes.append(f"No header: the columns are col1 to col{n_fields}.")
        return Layout(Header.of([""] * n_fields, notes), first_row, n_fields)
    names = _names(rows[start], [rows[index] for index in body], n_fields)
    return Layout(Header.of(names, notes), first_row, n_fields)


def _names(written: Row, body: list[Row], n_fields: int) -> Row:
    names = list(written)
    while len(names) > n_fields and not names[-1]:
        names.pop()
    if len(names) + 1 == n_fields and all(len(row) == n_fields and row[-1] for row in body[:2]):
        first_cells = [row[0] for row in body]
        if len(body) > 1 and len(set(first_cells)) == len(body):
            return ["", *names]  # R's write.table gives the row names no heading
    return names


@dataclass(frozen=True, eq=False)
class _Survey:
    rows: dict[int, Row]  # those that are not blank
    expected: set[str]

    def start(self) -> int:
        """The row of names, or else the first row that is as full as the table's rows are."""
        top = list(self.rows)[:DEEPEST_HEADER]
        full = [index for index in top if 2 * self._filled(index) > self._usual_filled] or top
        hits = {index: len(self.expected & set(map(fold, self.rows[index]))) for index in full}
        named = [index for index in full if hits[index] and self.is_header(index)]
        if named:
            return max(named, key=lambda index: (hits[index], self._filled(index) >= self._usual_filled - 1))
        first = next((index for index in full if not self._stands_apart(index)), full[0])
        fullest = max(full, key=self._filled)
        return fullest if self._is_all_words(fullest) and not self._is_all_words(first) else first

    def is_header(self, index: int) -> bool:
        row = self.rows[index]
        if len(row) > 1 and all(cell == str(place) for place, cell in enumerate(row[: max(2, len(row) - 1)])):
            below = [other for other_index, other in self.rows.items() if other_index > index]
            if len(row) > 3 or not all(cell.isdecimal() for other in below for cell in other[:2]):
                return True  # pandas numbers the columns of an array
        for_header, for_data = self._votes(index)
        wanted = [place for place, cell in enumerate(row) if fold(cell) in self.expected]
        if any(not self._recurs(index, place) for place in wanted) or len(wanted) > 1:
            return True
        if for_header != for_data:
            return for_header > for_data
        return not self.expected or not all(_MADE_UP_NAME.fullmatch(name) for name in self.expected)

    def is_title(self, index: int) -> bool:
        """In a file with no header, where a row that is merely sparse is data."""
        is_lone = self._filled(index) == 1 and self._usual_filled > 1 and not _VALUE.fullmatch(self.rows[index][0])
        return is_lone or len(self.rows[index]) < self._usual_length

    def is_units(self, index: int) -> bool:
        """Or a rule drawn under the names."""
        if all(_RULE.fullmatch(cell) for cell in self.rows[index] if cell):
            return True
        cells = [cell for cell in self._under_values(index) if not is_missing(cell)]
        if not cells or any(_VALUE.fullmatch(cell.lstrip(_BOUND_SIGNS)) for cell in cells):
            return False
        if any(self._recurs(index, place) for place, cell in enumerate(self.rows[index]) if cell):
            return False
        return len(cells) > 1 or cells[0][0] in "([" or self._filled(index) == 1

    def _votes(self, index: int) -> tuple[int, int]:
        """A word above numbers, or a text unlike the categories below it, speaks for a header."""
        for_header = for_data = 0
        for place, cell in enumerate(self.rows[index][:SURVEYED_COLUMNS]):
            if is_missing(cell):
                continue
            if place in self._value_columns:
                is_data = bool(_VALUE.fullmatch(cell))
            elif self._recurs(index, place):
                is_data = True
            else:
                below = self._below(index, place)
                if not below or 2 * len(set(below)) > len(below):
                    continue
                is_data = False
            for_header, for_data = for_header + (not is_data), for_data + is_data
        return for_header, for_data

    def _stands_apart(self, index: int) -> bool:
        """Export details are shorter than the table's rows, or sparser and followed by a blank line."""
        is_short = len(self.rows[index]) < self._usual_length - 1
        return is_short or (self._filled(index) < self._usual_filled and index + 1 not in self.rows)

    def _is_all_words(self, index: int) -> bool:
        cells = self._under_values(index)
        return bool(cells) and not any(is_missing(cell) or _VALUE.fullmatch(cell) for cell in cells)

    def _under_values(self, index: int) -> list[str]:
        row = self.rows[index]
        return [row[place] if place < len(row) else "" for place in self._value_columns]

    def _recurs(self, index: int, place: int) -> bool:
        """A header that is repeated whole, as in files that were joined, does not count."""
        own = self.rows[index]
        full = (row for other, row in self.rows.items() if other > index or self._filled(other) >= self._usual_filled)
        return any(row[place : place + 1] == [own[place]] and row != own for row in full)

    def _below(self, index: int, place: int) -> list[str]:
        own = self.rows[index]
        return [row[place] for other, row in self.rows.items() if other > index and place < len(row) and row != own]

    def _filled(self, index: int) -> int:
        return len(self.rows[index]) - self.rows[index].count("")

    @cached_property
    def _lower(self) -> list[int]:
        indices = list(self.rows)
        return indices[len(indices) // 3 + 1 :] or indices

    @cached_property
    def _usual_filled(self) -> int:
        return median_high(map(self._filled, self._lower))

    @cached_property
    def _usual_length(self) -> int:
        return median_high(len(self.rows[index]) for index in self._lower)

    @cached_property
    def _value_columns(self) -> set[int]:
        """Those that hold numbers or dates."""
        places = set()
        for place in range(min(self._usual_length, SURVEYED_COLUMNS)):
            cells = [self.rows[index][place] for index in self._lower[-30:] if place < len(self.rows[index])]
            are_values = [bool(_VALUE.fullmatch(cell)) for cell in cells if not is_missing(cell)]
            if 2 * sum(are_values) > len(are_values):
                places.add(place)
        return places
