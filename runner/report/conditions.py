"""A branch's condition in parts, so that a long column name or list of levels never crowds out its test."""

import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from runner.common.text import shorten
from runner.report.rules import STAR
from runner.report.wording import NAME_WIDTH, list_some

Levels = Mapping[str, Collection[str]]  # of each column; empty for one that has none


@dataclass(frozen=True)
class Condition:
    column: str
    test: str  # such as "<= 5" or, before levels, "not in"
    levels: Sequence[str] = ()
    star: str = ""

    def text(self, column_room: int, test_room: int) -> str:
        """Each room is a number of letters."""
        return f"{shorten(self.column, column_room)} {self._test(test_room)}".strip()

    def lines(self, width: int, column_room: int, test_room: int) -> list[str]:
        """The test starts a line of its own unless it fits whole after the column."""
        *above, last = _wrapped(shorten(self.column, column_room), width) or [""]
        test = self._test(test_room)
        if len(joined := f"{last} {test}".strip()) <= width:
            return [*above, joined]
        return [*above, *filter(None, [last]), *_wrapped(test, width)]

    def _test(self, room: int) -> str:
        if not self.levels:
            return shorten(self.test, room) + self.star
        return f"{self.test} {{{list_some(self.levels, room, max(room // 2, NAME_WIDTH))}}}{self.star}"


def read_conditions(siblings: Sequence[str], levels: Levels) -> list[Condition]:
    """The branches of one split all begin with its column, which tells that from a name that only looks alike."""
    names = (name for name in levels if siblings[0].startswith(name))
    shared = (name for name in names if all(text.startswith(f"{name} ") for text in siblings))
    column = max(shared, key=len, default="")
    return [_read(text.removeprefix(column).lstrip(" "), column, levels.get(column, ())) for text in siblings]


def _read(marked_test: str, column: str, levels: Collection[str]) -> Condition:
    test = marked_test.removesuffix(STAR)
    star = marked_test[len(test) :]
    membership = re.fullmatch(r"((?:not )?in) \{(.*)\}", test, re.DOTALL)
    if membership and (listed := _split(membership[2], levels)):
        return Condition(column, membership[1], listed, star)
    return Condition(column, test, (), star)


def _split(listed: str, levels: Collection[str]) -> list[str]:
    """A level may hold a comma itself. Empty if these are not the column's levels."""
    found, pieces = [], []
    for piece in listed.split(", "):
        pieces.append(piece)
        if (level := ", ".join(pieces)) in levels:
            found.append(level)
            pieces = []
    return [] if pieces else found


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_on_hyphens=False)
