"""Columns that tell rows apart rather than kinds of row. The values decide; a name can only mark a key."""

import re

import numpy as np

from learners.core.arrays import Floats
from runner.data.matrix import has_fraction
from runner.data.raw_table import RawTable

FEWEST_ROWS = 8  # below this, anything may be chance
MANY_ROWS = 50
FIRST_ROWS = 512  # enough to clear most columns without a look at the rest
NEARLY_ALL = 0.9
# Measurements that are this crowded would share a value in all but 1 table of 1,000.
EXPECTED_TIES = 7
TREND_CHI_SQUARE = 10.8  # which chance exceeds in 1 table of 1,000

ROW_NUMBERS = "identifier: row numbers"
# With nothing else to learn from, these two are no reason to refuse a table.
COUNT = "identifier: a count, like row numbers"
SORTS_TARGET = "identifier: whole numbers that all differ and put the target in order"

# It matches a name split into lower-case words. The last three are what pandas calls its row numbers.
_KEY_NAME = re.compile(r"(?:.* )?(?:id|uid|uuid|guid)(?: no| number| \d+)?|id .*|unnamed \d+|index|level 0")


def is_key_name(name: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return bool(_KEY_NAME.fullmatch(" ".join(re.findall(r"[^\W_]+", spaced.lower()))))


def among_texts(name: str, n_distinct: int, codes: Floats) -> str | None:
    n_filled = int(np.isfinite(codes).sum())
    if n_filled >= FEWEST_ROWS and n_distinct >= NEARLY_ALL * n_filled:
        return _described(n_distinct, n_filled)
    return _as_key(n_distinct, n_filled) if is_key_name(name) else None


@np.errstate(all="ignore")
def among_numbers(raw: RawTable, name: str, values: Floats, y: Floats, is_amount: bool) -> str | None:
    """Being unique or sorted is not enough, since measurements can be both."""
    if float(values[0]) % 1 > 0:  # most measurements are cleared by one cell
        return None
    is_first, is_unnamed = name == raw.header.names[0], name in raw.header.unnamed
    # One blank name in a header is what R and pandas give their row numbers.
    is_key = is_key_name(name) or (is_first and is_unnamed and not raw.header.is_absent)
    head = np.sort(values[:FIRST_ROWS])
    n_filled, n_repeats = np.count_nonzero(head == head), np.count_nonzero(head[1:] == head[:-1])
    if (not is_key and n_filled - n_repeats < NEARLY_ALL * n_filled) or has_fraction(head):
        return None
    known = np.isfinite(values)
    values, y, rows = values[known], y[known], raw.rows[known]
    if len(values) < 3 or has_fraction(values):
        return None
    n_rows, n_distinct = len(values), len(np.unique(values))
    is_count = n_distinct == n_rows and _is_count(values, int(rows[-1]))
    if is_key:
        return ROW_NUMBERS if is_count else _as_key(n_distinct, n_rows)
    if n_distinct < n_rows or n_rows < FEWEST_ROWS:
        # With no names at all: long serial numbers, mostly in the order in which they were handed out.
        are_long = n_distinct >= max(MANY_ROWS, NEARLY_ALL * n_rows) and values.min() >= 10_000
        are_serials = is_first and is_unnamed and are_long and 0.65 <= np.mean(np.diff(values) > 0) < 1
        return _described(n_distinct, n_rows) if are_serials else None
    if is_count and (is_first or is_sorted(values)):
        return None if is_amount and is_sorted(values) and _has_trend(y) else COUNT
    were_handed_out = n_rows * (n_rows - 1) / 2 >= EXPECTED_TIES * (np.ptp(values) + 1)
    # Even steps down the file are years or the settings of an experiment, and an amount may well rise with them.
    is_scale = np.ptp(np.diff(values) / np.diff(rows)) == 0
    # A few amounts may rise together, as two trends do. Classes that come in order are beyond chance much sooner.
    may_be_serials = were_handed_out or (is_first and (n_rows >= MANY_ROWS or not is_amount))
    if may_be_serials and not (is_scale and is_amount) and _sorts(y[np.argsort(values)], is_amount):
        return SORTS_TARGET
    return _described(n_distinct, n_rows) if is_first and were_handed_out and not is_scale else None


def is_sorted(values: Floats) -> bool:
    earlier, later = values[:-1], values[1:]
    return not (np.count_nonzero(earlier < later) and np.count_nonzero(earlier > later))


def _is_count(values: Floats, n_rows: int) -> bool:
    """From 0, 1 or a round start such as 1001. Some of the `n_rows` may have had no label."""
    least = values.min()
    is_round = least >= 100 and str(int(least)).removesuffix("1").rstrip("0") == "1"
    return bool(np.ptp(values) < n_rows and (is_round or 0 <= least <= n_rows - len(values) + 1))


def _has_trend(y: Floats) -> bool:
    """Whether an amount drifts down the rows with noise around it, as over weeks or trials.

    In a file that was sorted by it, in whole or in parts, nearly every step goes one way. In one that was sorted into
    batches, rows are like their neighbours for more than a straight line explains.
    """
    steps = np.diff(y)
    by_line, by_neighbours = np.corrcoef(np.arange(len(y)), y)[0, 1] ** 2, 1 - np.mean(steps**2) / (2 * y.var())
    is_noisy = min(np.mean(steps > 0), np.mean(steps < 0)) > 1 - NEARLY_ALL
    return bool(is_noisy and len(y) * by_line > TREND_CHI_SQUARE and 2 * by_line > by_neighbours)


def _sorts(y: Floats, is_amount: bool) -> bool:
    """Whether the target comes in order or in long runs, as when rows were numbered after they had been sorted."""
    if is_amount:
        return is_sorted(y)
    shares = np.bincount(y.astype(np.intp)) / len(y)
    n_changes, by_chance = int(np.count_nonzero(np.diff(y))), float(len(y) * (1 - shares @ shares))
    is_in_order = n_changes < np.count_nonzero(shares) and 3 * n_changes <= by_chance
    return n_changes > 0 and bool(is_in_order or 10 * n_changes <= by_chance)


def _as_key(n_distinct: int, n_filled: int) -> str | None:
    """A shop's id is a category; a patient's, with a few rows each, is something to memorise."""
    is_fine = n_distinct == n_filled or n_distinct >= max(10, n_filled / 10)
    return _described(n_distinct, n_filled) if is_fine else None


def _described(n_distinct: int, n_filled: int) -> str:
    return f"identifier: {n_distinct:,} different values in {n_filled:,} rows"
