"""Each column on its way to being a predictor, or to being left out with a reason."""

from dataclasses import dataclass, field

import numpy as np

from learners.core.arrays import Floats
from learners.core.errors import BestkError
from learners.core.schema import MAX_LEVELS, Column
from runner.data import leaks
from runner.data.cells import Cells, counted, quote
from runner.data.columns import Amounts, infer, read_as
from runner.data.levels import Levels
from runner.data.options import Options
from runner.data.roles import Roles
from runner.data.spelling import Spelling
from runner.data.target import Target

EMPTY = "empty"
COPY = "a copy of the target"


@dataclass(eq=False)
class Candidate:
    column: Column
    values: Floats | None = None  # None where the column cannot be used at all
    left_out: str | None = None
    warnings: list[str] = field(default_factory=list)  # if it is used
    advice: list[str] = field(default_factory=list)  # whether or not it is


@dataclass(frozen=True, eq=False)
class Screening:
    """`cells` and `target` hold the labelled rows only, of the `n_read` that there were."""

    cells: Cells
    target: Target
    roles: Roles
    options: Options
    spelling: Spelling
    n_read: int

    def candidate(self, name: str) -> Candidate:
        if reason := self.roles.reason_to_skip(name):
            return Candidate(Column(name), left_out=reason)
        read = self._read(name)
        candidate = self._amounts(name, read) if isinstance(read, Amounts) else self._levels(name, read)
        if candidate.values is None:
            return candidate
        if name in self.roles.keep:
            candidate.left_out = None
        elif leaks.copies_target(
            candidate.values, isinstance(read, Levels), self.target.values, not self.target.classes
        ):
            candidate.left_out = COPY
        elif self.roles.group is None and leaks.is_named_like_identifier(name):
            candidate.advice += _group_advice(name, candidate.values)
        return candidate

    def _read(self, name: str) -> Amounts | Levels:
        if name in self.roles.numeric:
            return read_as("number", self.cells, name, self.spelling)
        if name in self.roles.nominal or name in self.cells.nominal:
            return Levels.of(self.cells.columns[name])
        return infer(self.cells, name, self.spelling)

    def _amounts(self, name: str, amounts: Amounts) -> Candidate:
        column, values = Column(name, is_date=amounts.kind == "date"), amounts.values
        finite = np.isfinite(values)
        if not finite.any():
            return Candidate(column, left_out="no numbers" if amounts.strays else EMPTY)
        candidate = Candidate(column, values)
        if amounts.strays:
            candidate.warnings.append(
                f"Column '{name}' has {amounts.strays}, read as missing. "
                "If it holds categories, name it in data.nominal."
            )
        if not finite.all() and len(infinite := np.flatnonzero(np.isinf(values))):
            candidate.warnings.append(
                f"Column '{name}' has {counted(len(infinite), 'infinite value')}, read as missing; "
                f"the first is in {self.cells.place(infinite[0])}."
            )
        if not column.is_date and name not in self.roles.numeric:
            header = self.cells.header
            is_first = name == next(iter(self.cells.columns))
            # One blank name in a header is what R and pandas give their row numbers.
            is_index = is_first and name in header.unnamed and not header.is_absent
            candidate.left_out = leaks.number_identifier(
                "index" if is_index else name, values, self.n_read, is_first, header.is_absent
            )
        return candidate

    def _levels(self, name: str, levels: Levels) -> Candidate:
        if not len(levels) or (len(levels) == 1 and levels.is_missing_word.all()):
            return Candidate(Column(name), left_out=EMPTY)
        is_declared = name in self.roles.nominal and not leaks.is_named_like_identifier(name)
        identifier = None if is_declared else leaks.text_identifier(name, len(levels), int(levels.counts.sum()))
        if len(levels) > MAX_LEVELS:
            too_many = f"{len(levels):,} categories, where the limit is {MAX_LEVELS:,}"
            if name in self.roles.keep or name in self.roles.nominal:
                raise BestkError(f"Column '{name}' has {too_many}. Merge the rare ones, or name it in data.ignore.")
            return Candidate(Column(name), left_out=identifier or too_many)
        levels, warnings = levels.canonical(), []
        if self.options.case == "merge":
            levels = levels.case_merged()
        elif self.options.case == "auto" and (clash := levels.case_clash()):
            warnings.append(
                f"Column '{name}' has values that differ only by case or punctuation, such as {quote(clash[0])} and "
                f"{quote(clash[1])}. They are kept apart; data.case=merge joins them."
            )
        return Candidate(Column(name, tuple(levels.names)), levels.values, identifier, warnings)


def _group_advice(name: str, values: Floats) -> list[str]:
    known = values[np.isfinite(values)]
    if not 10 <= len(np.unique(known)) <= 0.8 * len(known):
        return []
    return [
        f"Values of '{name}' repeat. If rows that share one are not independent, the errors are too low: "
        f"name the column in data.group."
    ]
