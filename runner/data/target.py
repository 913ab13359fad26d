"""The target column: the task, the labels, and which rows have one."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from learners.core.arrays import Flags, Floats
from learners.core.errors import BestkError
from learners.core.target import Label
from runner.data import limits
from runner.data.arrow import is_text, matches
from runner.data.cells import Cells, listing, quote
from runner.data.columns import Amounts, infer, read_as
from runner.data.levels import Levels
from runner.data.matrix import has_fraction
from runner.data.options import Options
from runner.data.spelling import Spelling

# Whole numbers are class codes up to this many values; up to the second, where the column's name says so.
FEW_CODES = 12
MANY_CODES = 100
CLASS_NAME = re.compile(r"(?i)(?:.*[^a-z])?(?:class(?:es)?|label|category|cluster|type|species|digit|letter)(?:.?id)?")
ANSWERS = r"(?i)none|nil|unknown"  # gaps among amounts, but classes among codes
INFINITE = r"(?i)[-+]?inf(?:inity)?"
LARGEST_VALUE = 1e150  # its square, summed over the rows, is still finite


@dataclass(eq=False)
class Target:
    """`values` holds an index into `classes` or the amount itself, and NaN where a row has no label."""

    name: str
    values: Floats
    classes: list[Label] | None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def is_labelled(self) -> Flags:
        return ~np.isnan(self.values)


def read_target(cells: Cells, name: str, options: Options, spelling: Spelling, is_nominal: bool) -> Target:
    if is_nominal and options.task == "auto":
        target = _classes(cells, name, Levels.of(cells.columns[name]), options)
    elif options.task == "regression":
        target = _regression(name, read_as("number", cells, name, spelling))
    else:
        target = _inferred(cells, name, options, spelling)
    _check(target, options)
    return target


def _inferred(cells: Cells, name: str, options: Options, spelling: Spelling) -> Target:
    column = cells.columns[name]
    amounts = infer(cells, name, spelling, with_dates=False)
    if isinstance(amounts, Levels):
        return _classes(cells, name, amounts, options)
    if amounts.kind == "date":
        return _classes(cells, name, Levels.of(column), options)
    finite = np.isfinite(amounts.values)
    distinct = np.unique(amounts.values[finite])
    is_whole = not has_fraction(distinct)
    most = MANY_CODES if CLASS_NAME.fullmatch(name) else FEW_CODES
    are_codes = len(distinct) <= 2 or (is_whole and len(distinct) <= min(most, finite.sum() / 2))
    if options.task == "auto" and not are_codes:
        target = _regression(name, amounts)
        if is_whole and len(distinct) <= MANY_CODES:
            target.notes.append(
                f"The target's {len(distinct)} whole numbers are amounts. For classes, set data.task=classification."
            )
        return target
    is_exact = np.abs(distinct).max(initial=0) < 2**53
    if is_text(column) or not is_exact:
        levels = Levels.of(column)
        levels = levels.without(
            levels.is_missing_word & ~matches(levels.texts, ANSWERS) | matches(levels.texts, INFINITE)
        )
        # Among a few codes, a word is one more class.
        if cells.is_typed or not is_exact or not matches(levels.texts, r"[-+]?[.,]?\d[-+\d.,eE]*").all():
            return _classes(cells, name, levels, options)
    as_integers = is_whole and not pa.types.is_floating(column.type)
    codes = np.where(finite, np.searchsorted(distinct, amounts.values), np.nan)
    target = Target(name, codes, (distinct.astype(np.int64) if as_integers else distinct).tolist())
    target.warnings += _lost_rows(name, amounts)
    if options.task == "auto" and len(distinct) > 2:
        target.notes.append(
            f"The target's {len(distinct)} whole numbers are classes. For amounts, set data.task=regression."
        )
    return _in_order_of_appearance(target)


def _in_order_of_appearance(target: Target) -> Target:
    """As text labels are, so that recoding the classes changes nothing."""
    assert target.classes is not None
    if len(target.classes) <= limits.MAX_CLASSES:
        codes = target.values[target.is_labelled].astype(np.intp)
        first = np.empty(len(target.classes), np.intp)
        first[codes[::-1]] = np.arange(len(codes))[::-1]
        order = np.argsort(first)
        target.values[target.is_labelled] = np.argsort(order)[codes]
        target.classes = [target.classes[index] for index in order]
    return target


def _regression(name: str, amounts: Amounts) -> Target:
    values = np.where(np.isfinite(amounts.values), amounts.values + 0.0, np.nan)
    if amounts.strays and 2 * np.isnan(values).sum() > len(values):
        raise BestkError(f"Regression needs numbers, but '{name}' has {amounts.strays}. Try data.task=classification.")
    if (np.abs(values) > LARGEST_VALUE).any():
        raise BestkError(f"The target '{name}' holds values beyond {LARGEST_VALUE:g}. Rescale it.")
    return Target(name, values, None, warnings=_lost_rows(name, amounts))


def _lost_rows(name: str, amounts: Amounts) -> list[str]:
    return [f"The target '{name}' has {amounts.strays}; such rows are left out."] if amounts.strays else []


def _classes(cells: Cells, name: str, levels: Levels, options: Options) -> Target:
    _check_class_count(name, len(levels))
    if options.case == "merge":
        levels = levels.case_merged()
    elif options.case == "auto" and (clash := levels.case_clash()):
        raise BestkError(
            f"The target '{name}' has labels that differ only by case or punctuation, such as {quote(clash[0])} and "
            f"{quote(clash[1])}. Set data.case=merge if they are one class, or data.case=distinct if they are two."
        )
    target = Target(name, levels.values, _labels(cells, name, levels.names))
    if doubtful := [quote(text) for text in levels.names if text.casefold() in ("na", "n/a", "nan", "null")]:
        target.notes.append(
            f"{listing(doubtful)} counts as a class. Empty the cell if it means that no label is known."
        )
    return target


def _labels(cells: Cells, name: str, texts: list[str]) -> list[Label]:
    """The labels in the type that their column has, or that their text would be read as."""
    kind = cells.columns[name].type
    is_untyped = not cells.is_typed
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


def _check(target: Target, options: Options) -> None:
    name, values = target.name, target.values[target.is_labelled]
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
