"""A table as it was saved: named columns whose meaning is not yet known. Every format is read into this."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from learners.core.arrays import Flags, Ints
from learners.core.errors import BestkError, suggest
from runner.data.arrow import Array, where

# Stripped from both ends of every name and cell.
SPACES = " \t\r\n\0\x1a\xa0\u2009\u200b\u202f\u3000\ufeff"
LIST_KEYS = ("data.target", "data.ignore", "data.keep", "data.nominal", "data.numeric", "data.text")


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    unnamed: frozenset[str] = frozenset()  # the names that were made up: col1, col2, ...
    notes: tuple[str, ...] = ()
    doubt: str = ""  # why a name that is looked for may not be among them

    @classmethod
    def of(cls, written: Sequence[str], notes: Sequence[str] = ()) -> "Header":
        """Gives every column a name of its own."""
        tidied = [tidy_name(name) for name in written]
        taken, names, unnamed, renamed = set(tidied), {}, set(), []
        for position, name in enumerate(tidied, 1):
            unique = name
            if not name or name in names:
                unique = f"{name}_{position}" if name else f"col{position}"
                while unique in taken:
                    unique += "_"
                taken.add(unique)
                if name:
                    renamed.append(f"A second column is named '{name}': it is called '{unique}' here.")
                else:
                    unnamed.add(unique)
            names[unique] = position
        doubt = "" if any(tidied) else " No header row was found; data.header=true takes the first row."
        return cls(tuple(names), frozenset(unnamed), (*notes, *renamed), doubt)

    @property
    def is_absent(self) -> bool:
        return len(self.unnamed) == len(self.names)


@dataclass(frozen=True, eq=False)
class RawTable:
    """Each column is just as it was stored: Arrow text, unless its format has types."""

    header: Header
    columns: dict[str, Array]
    rows: Ints  # each row's number among the data rows, from 1
    lines: Ints | None = None  # each row's line in the file or sheet
    notes: list[str] = field(default_factory=list)
    # The rest is what the format declares.
    nominal: frozenset[str] = frozenset()
    numeric: frozenset[str] = frozenset()
    decoded: dict[str, Array] = field(default_factory=dict)  # the labels of codes, the instants of formatted dates
    is_typed: bool = False  # whether text is text on purpose, so that the label "1" is not the number 1
    # Whether the point in 1.234 is a decimal point. Semicolons come from places where it marks thousands.
    points: Literal["certain", "likely", "doubtful"] = "certain"

    @property
    def n_rows(self) -> int:
        return len(self.rows)

    @property
    def n_cells(self) -> int:
        return self.n_rows * len(self.columns)

    def where(self, kept: Flags) -> "RawTable":
        if kept.all():
            return self
        columns = {name: where(column, kept) for name, column in self.columns.items()}
        lines = None if self.lines is None else self.lines[kept]
        return replace(self, columns=columns, rows=self.rows[kept], lines=lines)

    def place(self, position: int) -> str:
        row = f"row {self.rows[position]}"
        return row if self.lines is None else f"{row} (line {self.lines[position]})"

    def lookup(self, name: object) -> str | None:
        """The column meant: by its exact name, or else by the only one that differs in case or spacing alone."""
        if (tidied := tidy_name(str(name))) in self.columns:
            return tidied
        alike = [column for column in self.columns if fold(column) == fold(tidied)]
        return alike[0] if len(alike) == 1 else None

    def find(self, name: object, key: str) -> str:
        if (found := self.lookup(name)) is None:
            parts = [part.strip() for part in str(name).split(",")]
            if key in LIST_KEYS and all(map(self.lookup, parts)):
                raise BestkError(f"{key}: several columns go in brackets, as in {key}=[{','.join(parts)}].")
            hints = suggest(str(name), self.columns) + self.header.doubt
            raise BestkError(f"{key}: there is no column '{name}'. {hints}")
        return found


def numbered(n_rows: int, first: int = 1) -> Ints:
    return np.arange(first, first + n_rows, dtype=np.int64)


def tidy_name(name: str) -> str:
    """A header that wraps inside its cell becomes one line."""
    return unicodedata.normalize("NFC", " ".join(name.strip(SPACES).splitlines()))


def fold(text: str) -> str:
    return " ".join(tidy_name(text).split()).casefold()
