"""The target column: the task, the labels, and which rows have one."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from learners.core.errors import BestkError, suggest
from learners.core.target import Amount, Classes, Label, Target
from runner.data import limits
from runner.data.arrow import is_text, matches
from runner.data.checks.copies import change_together
from runner.data.checks.identifiers import FIRST_ROWS, is_sorted
from runner.data.matrix import has_fraction
from runner.data.options import Options
from runner.data.phrases import listing, quote
from runner.data.raw_table import RawTable, tidy_name
from runner.data.types.categories import Categories
from runner.data.types.columns import Amounts, infer, read_as
from runner.data.types.levels import Levels
from runner.data.types.missing import ANSWERS, is_missing
from runner.data.types.numerals import MANY_VALUES
from runner.data.types.spelling import Spelling
from runner.data.types.stored import EXACT_FLOATS

# Whole numbers are class codes up to this many values; up to the second, where the predictors show no order in them.
FEW_CODES = 12
MANY_CODES = 100
INFINITE = r"(?i)[-+]?inf(?:inity)?"
LARGEST_VALUE = 1e150  # its square, summed over the rows, is still finite


@dataclass(frozen=True, eq=False)
class TargetColumn:
    """`values` holds an index into `classes` or the amount itself, and NaN where a row has no label."""

    name: str
    values: Floats
    classes: list[Label] | None
    note: str | None = None
    warning: str | None = None
    may_be_codes: bool = False  # though they are taken for amounts so far

    @property
    def numbers(self) -> Floats:
        """Of the labelled rows: the amounts or the classes' own numbers, and NaN for a class that is text."""
        if self.classes is None:
            return self.values
        by_class = np.array([np.nan if isinstance(label, str) else label for label in self.classes], float)
        return by_class[self.values.astype(np.intp)]

    @cached_property
    def y(self) -> NDArray[Any]:
        """Of the labelled rows, as a table takes it."""
        return self.values if self.classes is None else self.values.astype(np.intp)

    def class_sizes(self, rows: Flags | slice) -> Ints:
        return np.bincount(self.y[rows], minlength=len(self.classes or ()))

    def may_be_copied_by(self, values: Floats) -> list[Floats]:
        """The targets that a column of these values must not restate, but for those that its first rows rule out."""
        if self._first_rows_in_order is None:
            return [self.values] if change_together(values, self.values) else []
        own = values[self._first_rows_in_order]
        return [self.values] if is_sorted(own[np.isfinite(own)]) else []

    @cached_property
    def _first_rows_in_order(self) -> Ints | None:
        """For amounts that seldom repeat, which can only be copied in their own order."""
        if self.classes is not None or 2 * len(np.unique(self.values)) <= len(self.values):
            return None
        return np.argsort(self.values[:FIRST_ROWS])

    def described(self, positive: str | None) -> Target:
        """`positive` is a class as the user typed it: Yes for yes, or 1.0 for 1, will do if only one class fits."""
        if self.classes is None:
            if positive is not None:
                raise BestkError(
                    f"data.positive names a class, but '{self.name}' is read as a number to predict. "
                    "Leave it out, or set data.task=classification if the numbers are labels."
                )
            return Amount(self.name)
        if positive is None:
            return Classes(self.name, tuple(self.classes))
        written = tuple(map(str, self.classes))
        code = Categories(written, ignores_case=True).code(tidy_name(positive))
        if np.isnan(code):
            raise BestkError(f"data.positive: '{self.name}' has no class '{positive}'. {suggest(positive, written)}")
        return Classes(self.name, tuple(self.classes), self.classes[int(code)])

    def as_classes(self, as_integers: bool = True) -> "TargetColumn":
        """In order of first appearance, as text labels are, so that recoding the classes changes nothing."""
        is_labelled = np.isfinite(self.values)
        distinct, first, codes = np.unique(self.values[is_labelled], return_index=True, return_inverse=True)
        order, values = np.argsort(first), np.full(len(self.values), np.nan)
        values[is_labelled] = np.argsort(order)[codes]
        classes = distinct[order].astype(np.int64 if as_integers else np.float64).tolist()
        note = f"The target's {len(classes)} whole numbers are classes. For amounts, set data.task=regression."
        return TargetColumn(self.name, values, classes, note if len(classes) > 2 else None, self.warning)


def read_target(raw: RawTable, name: str, options: Options, spelling: Spelling) -> TargetColumn:
    if name in raw.nominal and options.task == "auto":
        target = _classes(raw, name, Levels.of(raw.columns[name]), options)
    elif options.task == "regression" or (name in raw.numeric and options.task == "auto"):
        target = _amounts(name, read_as("number", raw, name, spelling))
    else:
        target = _inferred(raw, name, options, spelling)
    _check(target, options)
    return target


def _inferred(raw: RawTable, name: str, options: Options, spelling: Spelling) -> TargetColumn:
    column = raw.columns[name]
    amounts = infer(raw, name, spelling, with_dates=False)
    if isinstance(amounts, Levels) or amounts.kind == "date":
        return _classes(raw, name, amounts if isinstance(amounts, Levels) else Levels.of(column), options)
    finite = amounts.values[np.isfinite(amounts.values)]
    distinct = np.unique(finite)
    is_whole, recur = not has_fraction(distinct), 2 * len(distinct) <= len(finite)
    if options.task == "auto" and len(distinct) > 2 and not (is_whole and recur and len(distinct) <= FEW_CODES):
        if is_text(column) and recur and len(distinct) < MANY_VALUES and (pair := _same_number(Levels.of(column))):
            raise BestkError(
                f"The target '{name}' has both {quote(pair[0])} and {quote(pair[1])}. Set data.task=classification "
                "if they are two labels, or data.task=regression if they are one amount."
            )
        if not is_whole or len(distinct) > MANY_CODES:
            return _amounts(name, amounts)
        note = f"The target's {len(distinct)} whole numbers are amounts. For classes, set data.task=classification."
        return replace(_amounts(name, amounts), note=note, may_be_codes=recur)
    is_exact = np.abs(distinct).max(initial=0) < EXACT_FLOATS
    if is_text(column) or not is_exact:
        levels = Levels.of(column)
        is_gap = levels.is_missing_word & ~matches(levels.texts, ANSWERS) | matches(levels.texts, INFINITE)
        levels = levels.without(is_gap)
        # Among a few codes, a word is one more class.
        has_words = not matches(levels.texts, r"[-+]?[.,]?\d[-+\d.,eE]*").all()
        if raw.is_typed or has_words or not is_exact or _same_number(levels):
            return _classes(raw, name, levels, options)
    target = _amounts(name, amounts).as_classes(is_whole and not pa.types.is_floating(column.type))
    return target if options.task == "auto" else replace(target, note=None)


def _same_number(levels: Levels) -> tuple[str, str] | None:
    """Two labels such as the sections 1.1 and 1.10. No program writes one amount in both ways."""
    first: dict[str, str] = {}
    for name in levels.names:
        if re.fullmatch(r"\d+[.,]0*[1-9]\d*", name) and (other := first.setdefault(name.rstrip("0"), name)) != name:
            return other, name
    return None


def _amounts(name: str, amounts: Amounts) -> TargetColumn:
    values = np.where(np.isfinite(amounts.values), amounts.values + 0.0, np.nan)
    if amounts.n_odd > np.isfinite(values).sum():
        cure = "If it holds classes, use data.task=classification and a loss for classes."
        raise BestkError(f"Regression needs numbers, but '{name}' has {amounts.odd_cells}. {cure}")
    if (np.abs(values) > LARGEST_VALUE).any():
        raise BestkError(f"The target '{name}' holds values beyond {LARGEST_VALUE:g}. Rescale it.")
    warning = f"The target '{name}' has {amounts.odd_cells}; such rows are left out." if amounts.n_odd else None
    return TargetColumn(name, values, None, warning=warning)


def _classes(raw: RawTable, name: str, levels: Levels, options: Options) -> TargetColumn:
    _check_class_count(name, len(levels))
    if options.case == "merge":
        levels = levels.case_merged()
    elif options.case == "auto" and (clash := levels.case_clash()):
        raise BestkError(
            f"The target '{name}' has labels that differ only by case or punctuation, such as {quote(clash[0])} and "
            f"{quote(clash[1])}. Set data.case=merge if they are one class, or data.case=distinct if they are two."
        )
    words = [text for text in levels.names if len(text) > 1]  # - is a label beside +
    doubtful = [quote(word) for word in words if is_missing(word) and not re.fullmatch(ANSWERS, word)]
    note = f"{listing(doubtful)} counts as a class. If it means that no label is known, name it in data.missing."
    return TargetColumn(
        name, levels.values.astype(np.float64), typed_labels(raw, name, levels.names), note if doubtful else None
    )


def typed_labels(raw: RawTable, name: str, texts: list[str]) -> list[Label]:
    """The labels in the type that their column has, or that their text would be read as."""
    kind = raw.columns[name].type
    is_untyped = not raw.is_typed
    if pa.types.is_boolean(kind) or (is_untyped and set(texts) <= {"True", "False"}):
        return [text == "True" for text in texts]
    if pa.types.is_integer(kind) or (is_untyped and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", t) for t in texts)):
        return [int(text) for text in texts]
    return [float(text) for text in texts] if pa.types.is_floating(kind) else list(texts)


def _check_class_count(name: str, count: int) -> None:
    if count > limits.MAX_CLASSES:
        raise BestkError(
            f"The target '{name}' has {count:,} classes, and the limit is {limits.MAX_CLASSES:,}. "
            "If it holds amounts, set data.task=regression; otherwise merge the rare classes."
        )


def _check(target: TargetColumn, options: Options) -> None:
    name, values = target.name, target.values[~np.isnan(target.values)]
    if not len(values):
        raise BestkError(f"The target '{name}' is empty in every row. Set data.target to the column to predict.")
    if values.min() == values.max():
        only = f"one class, {quote(target.classes[0])}" if target.classes else f"one value, {values[0]:g}"
        raise BestkError(
            f"The target '{name}' has only {only}, so there is nothing to learn. "
            "Add rows with another outcome, or set data.target to another column."
        )
    if target.classes is not None:
        _check_class_count(name, len(target.classes))
        if options.task == "auto" and len(target.classes) > max(FEW_CODES, 0.9 * len(values)):
            raise BestkError(
                f"The target '{name}' has {len(target.classes):,} different labels in {len(values):,} rows, like an "
                "identifier. Set data.target to another column, or data.task=classification to go on."
            )
