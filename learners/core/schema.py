"""What the numbers in a table stand for."""

from dataclasses import dataclass
from typing import Literal

Task = Literal["classification", "regression"]
Label = str | bool | int | float

MAX_LEVELS = 65_000  # a tree keeps each cell's code, and one code for "missing", in 16 bits


@dataclass(frozen=True)
class Column:
    """A predictor. A nominal cell holds its level's index; a date holds seconds since 1970."""

    name: str
    levels: tuple[str, ...] | None = None
    is_date: bool = False

    @property
    def is_nominal(self) -> bool:
        return self.levels is not None


@dataclass(frozen=True)
class Schema:
    """The predictors and the target. `classes` is in code order, which settles ties; sort it for display."""

    columns: tuple[Column, ...]
    target: str
    classes: tuple[Label, ...] | None

    @property
    def task(self) -> Task:
        return "regression" if self.classes is None else "classification"

    @property
    def n_outputs(self) -> int:
        """The width of a model's output: a probability for each class, or one value."""
        return 1 if self.classes is None else len(self.classes)
