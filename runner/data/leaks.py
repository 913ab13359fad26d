"""Columns that would give the answer away: identifiers, and copies of the target."""

import re

import numpy as np

from learners.core.arrays import Floats
from runner.data.matrix import has_fraction

FEWEST_ROWS = 8  # below this, anything may be chance
FIRST_ROWS = 512  # enough to clear most columns without a look at the rest

# These match a name split into lower-case words.
_ID_NAME = re.compile(
    r"(?:.* )?(?:id|uid|uuid|guid|identifier|identifiant|rowid|rownames?|rownum)(?: no| number| \d+)?|id .*"
    r"|(?:customer|user|patient|client|order|record|case|subject|sample|employee|emp|student|account|member)id"
    r"|unnamed \d+|index|idx|row|obs|level 0"
)
_NUMBER_NAME = re.compile(r"(?:.* )?(?:no|nr|num|number|numero|nummer|code|key|ref|serial)|")
_MEASURE_NAME = re.compile(
    r"(?:[a-hj-mo-z]|feature|feat|var|value|input)(?: ?\d+)?"
    r"|(?:.* )?(?:time|timestamp|date|year|month|week|day|hour|minute|second|period|step|age|dose|size|rank|position"
    r"|score|count|level|length|weight|height|depth|distance|temperature|price|amount)s?(?: .*)?"
)


def is_named_like_identifier(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(_words(name)))


def text_identifier(name: str, n_distinct: int, n_filled: int) -> str | None:
    """Why a nominal column tells rows apart rather than kinds of row, if it does."""
    if n_filled >= FEWEST_ROWS and n_distinct >= 0.9 * n_filled:
        return f"identifier: {n_distinct:,} different values in {n_filled:,} rows"
    return _by_name(name, n_distinct, n_filled)


@np.errstate(over="ignore")
def number_identifier(name: str, values: Floats, n_read: int, is_first: bool, is_unnamed: bool) -> str | None:
    """Being unique or sorted is not enough, since measurements can be both: the name or the place must agree.

    `n_read` counts the unlabelled rows too, which leave gaps in a run of row numbers.
    """
    words = "" if is_unnamed else _words(name)
    is_named = not is_unnamed and bool(_ID_NAME.fullmatch(words) or _NUMBER_NAME.fullmatch(words))
    if not is_named and name != "X" and _MEASURE_NAME.fullmatch(words):  # X is R's name for row numbers
        return None
    head = values[:FIRST_ROWS]
    if has_fraction(head) or not (is_named or is_first or (head[1:] > head[:-1]).all()):
        return None
    values = values[np.isfinite(values)]
    if len(values) < 3 or has_fraction(values):
        return None
    n_distinct, rising = len(np.unique(values)), np.mean(np.diff(values) > 0)
    least, span = values.min(), np.ptp(values)
    starts_a_count = least in (0, 1) or (least >= 100 and str(int(least)).removesuffix("1").rstrip("0") == "1")
    is_count = n_distinct == len(values) and span < n_read and (starts_a_count or least <= n_read - len(values) + 1)
    if is_count and least >= 0 and (is_named or (len(values) >= FEWEST_ROWS and (is_first or rising == 1))):
        return "identifier: row numbers"
    unique = f"identifier: {n_distinct:,} different whole numbers in {len(values):,} rows"
    if is_named:
        is_unique = n_distinct >= 0.95 * len(values) and len(values) >= 2 * FEWEST_ROWS
        return unique if is_unique else _by_name(name, n_distinct, len(values))
    # With no name to go by: long serial numbers, mostly in the order in which they were handed out.
    are_serials = n_distinct >= max(50, 0.9 * len(values)) and least >= 10_000 and 0.65 <= rising < 1
    return unique if is_unnamed and is_first and are_serials else None


@np.errstate(over="ignore")
def copies_target(values: Floats, is_nominal: bool, y: Floats, is_regression: bool) -> bool:
    """Whether the column is the target, or the target recoded one to one.

    A column that merely separates the classes has several values for a class, or has fractions, as measurements do.
    """
    for rows in slice(FIRST_ROWS), slice(None):
        known = np.isfinite(values[rows])
        own, labels = values[rows][known], y[rows][known]
        order = np.argsort(own)
        own_steps, label_steps = np.diff(own[order]) != 0, np.diff(labels[order])
        n_distinct = own_steps.sum() + 1
        if (own_steps != (label_steps != 0)).any() or (len(own) and n_distinct != len(np.unique(labels))):
            return False
    if n_distinct < 2 or 2 * len(own) < len(y):
        return False
    if np.array_equal(own, labels) and is_regression:
        return True
    if len(own) < FEWEST_ROWS:
        return False
    if is_regression and not is_nominal and ((label_steps >= 0).all() or (label_steps <= 0).all()):
        return True
    # Any two columns with no repeats match one to one.
    return bool(2 * n_distinct <= len(own) and (is_nominal or not has_fraction(own)))


def _by_name(name: str, n_distinct: int, n_filled: int) -> str | None:
    """A shop's id is a category; a patient's, with a few rows each, is something to memorise."""
    if is_named_like_identifier(name) and (n_distinct == n_filled or n_distinct >= max(10, n_filled / 10)):
        return f"identifier: {n_distinct:,} different values in {n_filled:,} rows"
    return None


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
