"""The columns that the options name, and the two that shape the splits: group and time."""

from dataclasses import dataclass, replace

import numpy as np

from learners.core.arrays import Ints
from learners.core.errors import BestkError, suggest
from runner.data.options import Options
from runner.data.phrases import counted, quote
from runner.data.raw_table import RawTable
from runner.data.types.columns import Amounts, infer, read_as
from runner.data.types.levels import Levels
from runner.data.types.spelling import Spelling


@dataclass(frozen=True)
class Roles:
    """The options' names, as the table spells them."""

    targets: tuple[str, ...]
    group: str | None
    time: str | None
    weight: str | None
    ignore: frozenset[str]
    keep: frozenset[str]
    nominal: frozenset[str]
    numeric: frozenset[str]
    text: frozenset[str]

    @classmethod
    def of(cls, raw: RawTable, options: Options) -> "Roles":
        if not options.targets:
            columns = suggest("", raw.columns).replace("Choices:", "The columns:", 1)
            raise BestkError(f"Name the column to predict with data.target=NAME. {columns}")

        def one(key: str) -> str | None:
            name = getattr(options, key)
            return None if name is None else raw.find(name, f"data.{key}")

        def several(key: str) -> frozenset[str]:
            return frozenset(raw.find(name, f"data.{key}") for name in getattr(options, key))

        targets = tuple(raw.find(_unbracketed(name, raw), "data.target") for name in options.targets)
        lists = map(several, ("ignore", "keep", "nominal", "numeric", "text"))
        return cls(targets, one("group"), one("time"), one("weight"), *lists)

    def __post_init__(self) -> None:
        targets = set(self.targets)
        if len(targets) < len(self.targets):
            raise BestkError(f"data.target names '{max(self.targets, key=self.targets.count)}' twice. Take one out.")
        clashes = {
            "data.target and data.ignore": self.ignore & targets,
            "data.target and data.keep": self.keep & targets,
            "data.target and data.group": {self.group} & targets,
            "data.target and data.time": {self.time} & targets,
            "data.target and data.weight": {self.weight} & targets,
            "data.target and data.text": self.text & targets,
            "data.text and data.nominal": self.text & self.nominal,
            "data.text and data.numeric": self.text & self.numeric,
            "data.ignore and data.keep": self.ignore & self.keep,
            "data.nominal and data.numeric": self.nominal & self.numeric,
        }
        for keys, names in clashes.items():
            if names:
                raise BestkError(f"Column '{min(map(str, names))}' is named by both {keys}. Take it out of one.")

    def overrule(self, raw: RawTable) -> RawTable:
        """The options have the last word over what the format declares."""
        nominal = raw.nominal - self.numeric | self.nominal | self.text
        return replace(raw, nominal=nominal, numeric=raw.numeric - nominal | self.numeric)

    def reason_to_skip(self, name: str) -> str | None:
        if name in self.ignore:
            return "named in data.ignore"
        if name in self.keep:
            return None
        return {self.weight: "weights the rows", self.time: "orders the rows", self.group: "groups the rows"}.get(name)


def _unbracketed(name: str, raw: RawTable) -> str:
    """Only the table can tell the list [a] from the name [mg/l]."""
    return name[1:-1] if name[:1] + name[-1:] == "[]" and raw.lookup(name) is None else name


def read_groups(raw: RawTable, name: str) -> Ints:
    """A row with no group is a group by itself."""
    levels = Levels.of(raw.columns[name])
    if not len(levels):
        raise BestkError(f"data.group: column '{name}' is empty. Name a column that tells the groups apart.")
    return np.where(levels.codes < 0, len(levels) + np.arange(raw.n_rows), levels.codes)


def read_time(raw: RawTable, name: str, spelling: Spelling) -> Amounts:
    amounts = infer(raw, name, spelling)
    if not isinstance(amounts, Amounts) and all(text.isdecimal() for text in amounts.names) and len(amounts):
        amounts = read_as("number", raw, name, spelling)  # 01, 02, ... are in order, though they look like codes
    if not isinstance(amounts, Amounts):
        example = f"text such as {quote(amounts.texts[0].as_py())}" if len(amounts) else "nothing"
        raise BestkError(f"data.time: column '{name}' holds {example}. It needs numbers, or dates like 2024-01-31.")
    unknown = np.flatnonzero(~np.isfinite(amounts.values))
    if len(unknown):
        raise BestkError(
            f"data.time: column '{name}' has no time in {counted(len(unknown), 'row')}, the first being "
            f"{raw.place(unknown[0])}. Fill them in or remove them: they could lie in the future."
        )
    return amounts
