"""What every scheme of splits has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from annotated_types import Ge, Gt, Lt

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.sample import Sample
from learners.core.table import Table

Count = Annotated[int, Ge(1)] | Literal["auto"]
Fraction = Annotated[float, Gt(0), Lt(1)]

# With fewer folds the models see so few of the rows that they say little about the one fitted to all.
FEWEST_FOLDS_TO_JUDGE = 5


class Split(NamedTuple):
    """A count for each row of the table."""

    train: Ints
    scored: Ints


@dataclass(frozen=True, kw_only=True)
class EstimatorOption(ABC):
    @abstractmethod
    def for_table(self, table: Table) -> "Estimator":
        """The scheme that these settings mean on this table."""


@dataclass(frozen=True, kw_only=True)
class Estimator(EstimatorOption):
    option: ClassVar[str]
    respects_time: ClassVar[bool] = False

    @abstractmethod
    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]: ...

    @abstractmethod
    def n_splits(self, sample: Sample) -> int: ...

    @abstractmethod
    def describe(self, sample: Sample) -> str: ...

    def for_table(self, table: Table) -> "Estimator":
        return self

    def with_gap(self, table: Table) -> Table:
        """The table carries a gap in time, so that the assessment's splits and the learners' own keep it too."""
        return table

    def identity(self, sample: Sample, seed: int) -> object:
        """With the rows and the number of splits, all that decides the splits. Stored runs are paired by its repr."""
        is_by_time_alone = sample.table.time is not None and sample.table.groups is None
        scheme = self if is_by_time_alone else (self, seed)
        return (scheme, sample.table.gap) if sample.table.gap else scheme

    def passes(self, sample: Sample) -> int:
        """How many times folds that judge the full fit score each row."""
        return 1

    def leaves_one_out(self, sample: Sample) -> bool:
        return False

    def within(self, part: Sample, inner_folds: int) -> Self:
        """These settings for a training part: no more folds than it has units, and the least that `auto` allows."""
        return self

    def combine(self, apparent: Floats, scored: Floats, no_information: Floats | None) -> Floats:
        """The estimated error, from the mean loss of the scored rows."""
        return scored

    @property
    def needs_no_information(self) -> bool:
        return False

    @property
    def is_optimistic(self) -> bool:
        return False

    @property
    def judges_full_fit(self) -> bool:
        """Whether models trained on nearly all rows are scored on unseen ones, so that assessment can reuse them."""
        return False

    def check(self, sample: Sample) -> None:
        if sample.table.time is not None and not self.respects_time:
            raise BestkError(
                f"estimator={self.option} shuffles the rows, so with data.time it would train on the future. "
                "Add estimator=auto, which then scores time-ordered windows, or estimator=holdout; or leave "
                "data.time out."
            )
        if sample.n_units < 2:
            raise BestkError(
                f"Estimating an error needs at least 2 {sample.unit_name}; there is {sample.n_units}."
                f"{source_of_groups(sample)}"
            )
        if sample.table.time is not None and not len(sample.cuts_in_time(np.array([0.5]))):
            raise BestkError("All rows have the same time, so none is later than another. Leave data.time out.")


def by_group(sample: Sample) -> str:
    return "" if sample.table.groups is None else " by group"


def source_of_groups(sample: Sample) -> str:
    if sample.table.groups is None:
        return ""
    return " Groups come from data.group, or from repeated rows (see data.duplicates)."
