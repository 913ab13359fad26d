"""Each other column on its way to being a predictor, or to being left out with a reason."""

from dataclasses import dataclass, field

import numpy as np

from learners.core.arrays import Flags, Floats
from learners.core.errors import BestkError
from learners.core.schema import MAX_LEVELS, Column
from runner.data.arrow import text_array
from runner.data.checks import copies, identifiers
from runner.data.options import Options
from runner.data.phrases import counted, quote
from runner.data.raw_table import RawTable
from runner.data.roles.named import Roles
from runner.data.roles.target import TargetColumn
from runner.data.types.columns import Amounts, infer, read_as
from runner.data.types.levels import Levels
from runner.data.types.missing import are_missing
from runner.data.types.spelling import Spelling

EMPTY = "empty"
COPY = "a copy of the target"
ONE_CLASS = "filled for one class only"


@dataclass(eq=False)
class InputColumn:
    column: Column
    values: Floats | None = None  # None where the column cannot be used at all
    left_out: str | None = None
    warnings: list[str] = field(default_factory=list)  # if it is used


@dataclass(frozen=True, eq=False)
class Predictors:
    """`raw` holds the labelled rows only."""

    raw: RawTable
    roles: Roles
    options: Options
    spelling: Spelling

    def read(self, name: str) -> InputColumn:
        raw = self.raw
        if reason := self.roles.reason_to_skip(name):
            return InputColumn(Column(name), left_out=reason)
        if name in raw.numeric:
            return self._amounts(name, read_as("number", raw, name, self.spelling))
        read = Levels.of(raw.columns[name]) if name in raw.nominal else infer(raw, name, self.spelling)
        return self._amounts(name, read) if isinstance(read, Amounts) else self._levels(name, read)

    def leak(self, read: InputColumn, target: TargetColumn) -> str | None:
        """Why the column would give the answer away, if it would."""
        column, values, y, is_amount = read.column, read.values, target.values, target.classes is None
        if values is None or column.name in self.roles.keep:
            return None
        if any(
            copies.copies_target(values, column.is_nominal, own, is_amount) for own in target.may_be_copied_by(values)
        ):
            return COPY
        if not is_amount and copies.marks_one_class(_are_filled(column, values), target.class_sizes):
            return ONE_CLASS
        if column.levels is not None:
            is_declared = column.name in self.roles.nominal and not identifiers.is_key_name(column.name)
            return None if is_declared else identifiers.among_texts(column.name, len(column.levels), values)
        if column.is_date or column.name in self.roles.numeric:
            return None
        return identifiers.among_numbers(self.raw, column.name, values, y, is_amount)

    def _amounts(self, name: str, amounts: Amounts) -> InputColumn:
        column, values = Column(name, is_date=amounts.kind == "date"), amounts.values
        finite = np.isfinite(values)
        if not finite.any():
            return InputColumn(column, left_out="no numbers" if amounts.n_odd else EMPTY)
        warnings = []
        if amounts.n_odd:
            warnings.append(
                f"Column '{name}' has {amounts.odd_cells}, read as missing. "
                "If it holds categories, name it in data.nominal."
            )
        if not finite.all() and len(infinite := np.flatnonzero(np.isinf(values))):
            warnings.append(
                f"Column '{name}' has {counted(len(infinite), 'infinite value')}, read as missing; "
                f"the first is in {self.raw.place(infinite[0])}."
            )
        return InputColumn(column, values, warnings=warnings)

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


def _are_filled(column: Column, values: Floats) -> Flags:
    if column.levels is None:
        return np.isfinite(values)
    return np.isfinite(values) & ~np.isin(values, np.flatnonzero(are_missing(text_array(column.levels))))
