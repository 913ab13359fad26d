"""Each other column on its way to being a predictor, or to being left out with a reason."""

from dataclasses import dataclass, field

import numpy as np

from learners.core.arrays import Flags, Floats
from learners.core.errors import BestkError
from learners.core.schema import MAX_LEVELS, Column
from runner.data.checks import copies, identifiers
from runner.data.options import Options
from runner.data.phrases import counted, listing, quote
from runner.data.raw_table import Header, RawTable
from runner.data.roles.named import Roles
from runner.data.roles.target import TargetColumn
from runner.data.types.columns import Amounts, infer, read_as
from runner.data.types.date_parts import recurring_parts
from runner.data.types.free_text import is_free_text
from runner.data.types.levels import Levels
from runner.data.types.missing import is_missing
from runner.data.types.spelling import Spelling

EMPTY = "empty"
COPY = "a copy of the target"
ONE_CLASS = "filled for one class only"
# With nothing else to learn from, the user can only have meant such a column.
DOUBTS: dict[str | None, str] = {
    COPY: "matches the target one to one",
    ONE_CLASS: "is filled for one class only",
    identifiers.COUNT: "counts up as row numbers do",
    identifiers.SORTS_TARGET: "puts the target in order, as row numbers may",
}


@dataclass(eq=False)
class InputColumn:
    column: Column
    values: Floats | None = None  # None where the column cannot be used at all. For free text, a code for each cell
    left_out: str | None = None
    warnings: list[str] = field(default_factory=list)  # if it is used
    text: Levels | None = None  # the cells, if they are free text
    date_parts: dict[Column, Floats] = field(default_factory=dict)

    @property
    def is_used(self) -> bool:
        """The column that orders the rows is left out, since its values never recur. Its parts do."""
        return self.left_out is None or (self.values is None and bool(self.date_parts))


@dataclass(frozen=True, eq=False)
class Predictors:
    """`raw` holds the labelled rows only."""

    raw: RawTable
    roles: Roles
    options: Options
    spelling: Spelling
    time: Amounts | None

    def read(self, name: str) -> InputColumn:
        raw = self.raw
        if reason := self.roles.reason_to_skip(name):
            time = self.time if name == self.roles.time and name not in self.roles.ignore else None
            return InputColumn(Column(name), left_out=reason, date_parts=self._parts(name, time) if time else {})
        if name in self.roles.text:
            return _text(name, Levels.of(raw.columns[name]))
        if name in raw.numeric:
            return self._amounts(name, read_as("number", raw, name, self.spelling))
        read = Levels.of(raw.columns[name]) if name in raw.nominal else infer(raw, name, self.spelling)
        if isinstance(read, Amounts):
            return self._amounts(name, read)
        return _text(name, read) if name not in self.roles.nominal and is_free_text(read) else self._levels(name, read)

    def leak(self, read: InputColumn, target: TargetColumn) -> str | None:
        """Why the column would give the answer away, if it would."""
        column, values, is_amount = read.column, read.values, target.classes is None
        if values is None or column.name in self.roles.keep:
            return None
        are_codes = column.is_nominal or read.text is not None
        if any(copies.copies_target(values, are_codes, y, is_amount) for y in target.may_be_copied_by(values)):
            return COPY
        if not is_amount and copies.marks_one_class(_are_filled(column, values), target.class_sizes):
            return ONE_CLASS
        if column.levels is not None:
            is_declared = column.name in self.roles.nominal and not identifiers.is_key_name(column.name)
            return None if is_declared else identifiers.among_texts(column.name, len(column.levels), values)
        if column.is_date or read.text is not None or column.name in self.roles.numeric:
            return None
        return identifiers.among_numbers(self.raw, column.name, values, target.values, is_amount)

    def _amounts(self, name: str, amounts: Amounts) -> InputColumn:
        column, values = Column(name, is_date=amounts.kind == "date"), amounts.values
        n_finite = np.count_nonzero(np.isfinite(values))
        if not n_finite:
            return InputColumn(column, left_out="no numbers" if amounts.n_odd else EMPTY)
        warnings = []
        if amounts.n_odd:
            warnings.append(
                f"Column '{name}' has {amounts.odd_cells}, read as missing. "
                "If it holds categories, name it in data.nominal."
            )
        if n_finite < len(values) and len(infinite := np.flatnonzero(np.isinf(values))):
            warnings.append(
                f"Column '{name}' has {counted(len(infinite), 'infinite value')}, read as missing; "
                f"the first is in {self.raw.place(infinite[0])}."
            )
        return InputColumn(column, values, warnings=warnings, date_parts=self._parts(name, amounts))

    def _parts(self, name: str, amounts: Amounts) -> dict[Column, Floats]:
        parts = recurring_parts(name, amounts.clock) if amounts.kind == "date" and self.options.date_parts else {}
        return {part: values for part, values in parts.items() if part.name not in self.raw.columns}

    def _levels(self, name: str, levels: Levels) -> InputColumn:
        if not len(levels) or (len(levels) == 1 and levels.is_missing_word.all()):
            return InputColumn(Column(name), left_out=EMPTY)
        if len(levels) > MAX_LEVELS:
            too_many = f"{len(levels):,} categories, where the limit is {MAX_LEVELS:,}"
            if name in self.roles.keep or name in self.roles.nominal:
                raise BestkError(f"Column '{name}' has {too_many}. Merge the rare ones, or name it in data.ignore.")
            identifier = identifiers.among_texts(name, len(levels), levels.values)
            return InputColumn(Column(name), left_out=identifier or too_many)
        levels, warnings = levels.canonical(), []
        if self.options.case == "merge":
            levels = levels.case_merged()
        elif self.options.case == "auto" and (clash := levels.case_clash()):
            warnings.append(
                f"Column '{name}' has values that differ only by case or punctuation, such as {quote(clash[0])} and "
                f"{quote(clash[1])}. They are kept apart; data.case=merge joins them."
            )
        return InputColumn(Column(name, tuple(levels.names)), levels.values, warnings=warnings)


def used_columns(inputs: list[InputColumn], target: str) -> list[InputColumn]:
    if used := [read for read in inputs if read.is_used]:
        return used
    usable = [read for read in inputs if read.values is not None]
    if len(usable) == 1 and usable[0].left_out in DOUBTS:
        (only,) = usable
        only.warnings.append(f"The only predictor, '{only.column.name}', {DOUBTS[only.left_out]}.")
        only.left_out = None
        return usable
    if not inputs:
        raise BestkError(f"'{target}' is the only column, so nothing can predict it. Is data.separator needed?")
    reasons = listing(f"'{read.column.name}' ({read.left_out})" for read in inputs)
    cure = "data.keep=[NAME] brings one back, and data.text=[NAME] reads one as free text."
    raise BestkError(f"No column is left to predict '{target}' from: {reasons}. {cure}")


def ignored_columns(inputs: list[InputColumn], header: Header) -> dict[str, str]:
    """Each with its reason. A column with neither name nor cells is only a stray separator."""
    reasons = {read.column.name: read.left_out for read in inputs if read.left_out}
    return {
        name: f"{reason} (the column has no name)" if name in header.unnamed and not header.is_absent else reason
        for name, reason in reasons.items()
        if not (reason == EMPTY and name in header.unnamed)
    }


def _text(name: str, levels: Levels) -> InputColumn:
    levels = levels.without(levels.is_missing_word)
    if not len(levels):
        return InputColumn(Column(name), left_out=EMPTY)
    return InputColumn(Column(name), levels.values, text=levels)


def _are_filled(column: Column, values: Floats) -> Flags:
    gaps = [code for code, level in enumerate(column.levels or ()) if is_missing(level)]
    return np.isfinite(values) & ~np.isin(values, gaps) if gaps else np.isfinite(values)
