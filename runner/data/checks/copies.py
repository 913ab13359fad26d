"""Columns that restate the target."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from runner.data.checks.identifiers import FEWEST_ROWS, FIRST_ROWS, MANY_ROWS, is_sorted

CODE_DECIMALS = 2  # 0.5 may be a code; 1e-8 was measured
ROUNDING = 1e-6  # how far the correlation of a copy falls short of 1
BEYOND_CHANCE = 1e-6
STRAY_SHARE = 0.05  # real records have a few, such as cases that were opened again
_HEAD_THEN_ALL = slice(FIRST_ROWS), slice(None)


def marks_one_class(is_filled: Flags, class_sizes: Callable[[Flags | slice], Ints]) -> bool:
    """Whether most rows of one class have a value and hardly any other row has, as with the date a case was closed."""
    n_rows, n_filled = len(is_filled), np.count_nonzero(is_filled)
    if n_rows < FEWEST_ROWS or n_filled in (0, n_rows):
        return False
    sizes, own = class_sizes(slice(None)), class_sizes(is_filled)
    is_exact = (own == n_filled) & (own == sizes) & (sizes > 1)
    are_strays_few = n_filled - own <= STRAY_SHARE * np.minimum(own, n_rows - sizes)
    return bool((is_exact | are_strays_few & (2 * own > sizes) & ((sizes / n_rows) ** own < BEYOND_CHANCE)).any())


def change_together(values: Floats, y: NDArray[Any]) -> Flags:
    """For `y`, or each of its columns: whether the first rows differ from the very first just where the values do."""
    head = np.isfinite(values[:FIRST_ROWS]).nonzero()[0]
    own, outcomes = values[head], y[head]
    agree: Flags = ((own != own[:1]) == (outcomes != outcomes[:1]).T).all(axis=-1)
    return agree


@np.errstate(all="ignore")
def copies_target(values: Floats, is_nominal: bool, y: Floats, is_regression: bool) -> bool:
    """Whether the column is the target, or the target recoded one to one.

    A column that merely separates the classes has several values for a class, or long fractions, as measurements do.
    """
    known = np.isfinite(values)
    if not all(_match_one_to_one(values[rows][known[rows]], y[rows][known[rows]]) for rows in _HEAD_THEN_ALL):
        return False
    own, labels = values[known], y[known]
    n_distinct = len(np.unique(own))
    covers_target = len(own) >= MANY_ROWS and (is_regression or n_distinct == len(np.unique(y)))
    if n_distinct < 2 or not (covers_target or 2 * len(own) >= len(y)):
        return False
    if np.array_equal(own, labels) and is_regression:
        return True
    if len(own) < FEWEST_ROWS:
        return False
    if is_regression and not is_nominal and _restates(own, labels):
        return True
    # Any two columns with no repeats match one to one.
    return bool(2 * n_distinct <= len(own) and (is_nominal or np.array_equal(own.round(CODE_DECIMALS), own)))


def _match_one_to_one(own: Floats, labels: Floats) -> bool:
    order = np.argsort(own)
    steps = np.diff(own[order]) != 0
    return np.array_equal(steps, np.diff(labels[order]) != 0) and len(np.unique(labels)) == len(own[:1]) + steps.sum()


def _restates(own: Floats, amounts: Floats) -> bool:
    """Whether one is the other in another unit or on another scale.

    Keeping its order is proof only over many rows that are not in that order themselves: two trends rise together,
    as does a smooth law with its input. Otherwise it takes a straight line, or one through the logarithms.
    """
    if not is_sorted(amounts[np.argsort(own)]):
        return False
    if len(own) >= MANY_ROWS and not is_sorted(amounts):
        return True
    scales = [(own, amounts)]
    scales += [pair for log in (np.log, np.log1p) for pair in ((log(own), amounts), (own, log(amounts)))]
    return any(1 - abs(np.corrcoef(*pair)[0, 1]) < ROUNDING for pair in scales)
