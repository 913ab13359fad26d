"""What the numbers in a table stand for."""

from dataclasses import dataclass
from typing import Literal

from learners.core.target import Target

MAX_LEVELS = 65_000  # a tree keeps each cell's code, and one code for "missing", in 16 bits

DatePart = Literal["weekday", "month", "hour"]


@dataclass(frozen=True)
class Column:
    """A predictor. A nominal cell holds its level's index; a date holds seconds since 1970."""

    name: str
    levels: tuple[str, ...] | None = None
    is_date: bool = False
    # For a column that the reader derives: the user's column of dates, and what this one takes from it.
    date_column: str | None = None
    date_part: DatePart | None = None

    @property
    def is_nominal(self) -> bool:
        return self.levels is not None


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    target: Target
    texts: tuple[str, ...] = ()  # the columns of free text, which are not among `columns`

    @property
    def names(self) -> list[str]:
        """Of all the predictors, in the order of a model's importances."""
        return [*(column.name for column in self.columns), *self.texts]

    @property
    def needed_names(self) -> list[str]:
        """Of the columns that new rows must have."""
        return [*dict.fromkeys(column.date_column or column.name for column in self.columns), *self.texts]

    @property
    def n_outputs(self) -> int:
        """The width of a model's output: a probability for each class or label, or one value."""
        return self.target.n_outputs
