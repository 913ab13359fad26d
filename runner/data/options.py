"""The keys under `data` that every table takes."""

import codecs
from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge

from learners.core.errors import BestkError

ARGUMENT = "the argument {}="  # how an option is written in Python
SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How the table was saved. Each key settles what the file itself leaves open."""

    sheet: str | int | None = None
    header: bool | Literal["auto"] = "auto"
    separator: str = "auto"
    quotes: bool | Literal["auto"] = "auto"
    encoding: str = "auto"
    decimal: Literal["auto", "point", "comma"] = "auto"
    dates: Literal["auto", "day_first", "month_first"] = "auto"

    def __post_init__(self) -> None:
        is_character = len(self.separator.encode()) == 1 and self.separator not in '"\r\n\0'
        if not is_character and self.separator not in {"auto", *SEPARATOR_NAMES}:
            raise BestkError(
                f"'{self.separator}' is no separator. Give comma, semicolon, tab, pipe, space or one character."
            )
        try:
            if self.encoding != "auto":
                "".encode(codecs.lookup(self.encoding).name)
        except LookupError:
            raise BestkError(f"'{self.encoding}' is no encoding. Try utf-8, cp1252, cp1251 or shift_jis.") from None


@dataclass(frozen=True, kw_only=True)
class Options(FileOptions):
    """What each column is for."""

    target: str | tuple[str, ...] | None = None
    task: Literal["auto", "classification", "regression"] = "auto"
    positive: str | None = None
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    date_parts: bool = True
    missing: tuple[str | int | float, ...] = ()
    group: str | None = None
    time: str | None = None
    weight: str | None = None
    rows: Annotated[int, Ge(2)] | None = None
    duplicates: Literal["auto", "together", "independent"] = "auto"
    case: Literal["auto", "merge", "distinct"] = "auto"

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.target,) if isinstance(self.target, str) else self.target or ()

    @property
    def named_columns(self) -> tuple[str, ...]:
        """The columns that the table must have, the target first."""
        lists = (*self.ignore, *self.keep, *self.nominal, *self.numeric, *self.text)
        return tuple(name for name in (*self.targets, self.group, self.time, self.weight, *lists) if name is not None)
