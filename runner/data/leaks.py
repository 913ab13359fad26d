"""Columns that would give the answer away: identifiers, and copies of the target."""

import re

import numpy as np

from learners.core.arrays import Flags, Floats
from runner.data.matrix import has_fraction

FEWEST_ROWS = 8  # below this, anything may be chance
MANY_ROWS = 50
FIRST_ROWS = 512  # enough to clear most columns without a look at the rest
CODE_DECIMALS = 2  # 0.5 may be a code; 1e-8 was measured
ROUNDING = 1e-6  # how far the correlation of a copy falls short of 1
_HEAD_THEN_ALL = slice(FIRST_ROWS), slice(None)

ROW_NUMBERS = "identifier: row numbers"
COUNT = "identifier: a count, like row numbers"  # under a name that does not say so

# These match a name split into lower-case words.
_ID_NAME = re.compile(
    r"(?:.* )?(?:id|uid|uuid|guid|identifier|identifiant|rowid|rownames?|rownum)(?: no| number| \d+)?|id .*"
    r"|(?:customer|user|patient|client|order|record|case|subject|sample|employee|emp|student|account|member)id"
    r"|(?:cust|transaction|invoice|product|item|loan|person|participant|respondent|passenger)id|mrn|ssn"
    r"|unnamed \d+|index|idx|level 0"
)
_COUNTER_NAME = re.compile(r"row|obs")  # or a row of seats, or a count of sightings
_NUMBER_NAME = re.compile(r"(?:.* )?(?:no|nr|num|number|numero|nummer|code|key|ref|serial)|")
_MEASURE_NAME = re.compile(
    r"(?:[a-hj-mo-z]|feature|feat|var|value|input)(?: ?\d+)?"
    r"|(?:.* )?(?:time|timestamp|date|year|month|week|day|hour|minute|second|period|step|age|dose|size|rank|position"
    r"|score|count|level|length|weight|height|depth|distance|temperature|price|amount"
    r"|temp|speed|experience|tenure|concentration|quantity|load|pressure|voltage|volume|width|duration)s?(?: .*)?"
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
    is_named = not is_unnamed and any(kind.fullmatch(words) for kind in (_ID_NAME, _NUMBER_NAME, _COUNTER_NAME))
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
        return ROW_NUMBERS if is_named or is_unnamed or name == "X" else COUNT
    if _COUNTER_NAME.fullmatch(words) and least in (0, 1) and np.mean(np.diff(values) == 1) >= 0.9:
        return ROW_NUMBERS  # of several tables, one below the other
    unique = f"identifier: {n_distinct:,} different whole numbers in {len(values):,} rows"
    if is_named:
        is_unique = n_distinct >= 0.95 * len(values) and len(values) >= 2 * FEWEST_ROWS
        return unique if is_unique else _by_name(name, n_distinct, len(values))
    # With no name to go by: long serial numbers, mostly in the order in which they were handed out.
    are_serials = n_distinct >= max(50, 0.9 * len(values)) and least >= 10_000 and 0.65 <= rising < 1
    return unique if is_unnamed and is_first and are_serials else None


@np.errstate(all="ignore")
def copies_target(values: Floats, is_nominal: bool, y: Floats, is_regression: bool) -> bool:
    """Whether the column is the target, or the target recoded one to one.

    A column that merely separates the classes has several values for a class, or long fractions, as measurements do.
    """
    known = np.isfinite(values)
    if not is_regression and len(y) >= FEWEST_ROWS and _marks_one_class(values, known, y):
        return True
    # Amounts that seldom repeat can only be copied in their own order, which the first rows are enough to rule out.
    head = np.flatnonzero(known[:FIRST_ROWS])
    if (
        is_regression
        and not _is_sorted(y[head[np.argsort(values[head])]])
        and 2 * len(np.unique(y[known])) > known.sum()
    ):
        return False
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


def _marks_one_class(values: Floats, known: Flags, y: Floats) -> bool:
    """A tick for one of two classes, and a blank for the other."""
    if known.all() or not known.any() or np.ptp(values[known]):
        return False
    return bool(np.array_equal(known, y == y[known][0]) and not np.ptp(y[~known]))


def _restates(own: Floats, amounts: Floats) -> bool:
    """Whether one is the other in another unit or on another scale.

    Keeping its order is proof only over many rows that are not in that order themselves: two trends rise together,
    as does a smooth law with its input. Otherwise it takes a straight line, or one through the logarithms.
    """
    if not _is_sorted(amounts[np.argsort(own)]):
        return False
    if len(own) >= MANY_ROWS and not _is_sorted(amounts):
        return True
    scales = [(own, amounts)]
    scales += [pair for log in (np.log, np.log1p) for pair in ((log(own), amounts), (own, log(amounts)))]
    return any(1 - abs(np.corrcoef(*pair)[0, 1]) < ROUNDING for pair in scales)


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _by_name(name: str, n_distinct: int, n_filled: int) -> str | None:
    """A shop's id is a category; a patient's, with a few rows each, is something to memorise."""
    if is_named_like_identifier(name) and (n_distinct == n_filled or n_distinct >= max(10, n_filled / 10)):
        return f"identifier: {n_distinct:,} different values in {n_filled:,} rows"
    return None


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
