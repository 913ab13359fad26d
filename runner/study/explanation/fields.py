"""The explanation's part of result.json."""

from typing import Literal

from typing_extensions import TypedDict


class Importance(TypedDict):
    """How much the run's error rises when a column's cells come from other rows, with a 95% interval."""

    column: str
    rise: float
    low: float
    high: float


class Effect(TypedDict):
    """The mean answer with a column at each of `values`, and the other columns as they are."""

    column: str
    kind: Literal["number", "date", "level", "word"]
    label: str | None  # the class or label whose probability is the answer; null for an amount
    values: list[float | str | None]  # null stands for a missing cell; a date is seconds since 1970
    answers: list[float]
    mean: float  # the answer over all rows


class Explanation(TypedDict):
    rows: int  # held out, on which it was measured
    error: float  # on those rows as they are
    importances: list[Importance]  # the greatest first. A column that the model hardly uses may be left out
    effects: list[Effect]


class RootSplit(TypedDict):
    """A column as the first test of a tree, by entropy."""

    column: str
    gain: float  # in bits
    gain_ratio: float
    threshold: float | None  # null where there is a branch for each level
    is_date: bool


class RootSplits(TypedDict):
    rows: int
    entropy: float  # of the classes, in bits
    columns: list[RootSplit]  # the greatest gain first
