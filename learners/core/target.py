"""What a model predicts. Whatever differs between classes, amounts and several labels is asked of the target."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints

Task = Literal["classification", "regression"]
Label = str | bool | int | float


@dataclass(frozen=True)
class Classes:
    """One of `labels` for each row. `y` holds int32 codes. Code order settles ties, so sort the labels for display."""

    task: ClassVar[Task] = "classification"

    name: str
    labels: tuple[Label, ...]
    positive: Label | None = None  # the one of `labels` that the user is looking for, if they said

    @property
    def n_outputs(self) -> int:
        return len(self.labels)

    def as_outputs(self, y: NDArray[Any]) -> Floats:
        """(rows, n_outputs): what a model that is never wrong would give."""
        outputs: Floats = np.equal.outer(y, np.arange(self.n_outputs)).astype(np.float64)
        return outputs

    def strata(self, y: NDArray[Any]) -> Ints:
        """For each row, the kind (0 to n_outputs) of which a fair split gives each side its share."""
        return y

    def answer(self, decision: Any) -> Label:
        """A loss's decision in the user's terms."""
        return self.labels[int(decision)]


@dataclass(frozen=True)
class Amount:
    """A number for each row. `y` holds float64 values."""

    task: ClassVar[Task] = "regression"
    labels: ClassVar[tuple[Label, ...]] = ()
    n_outputs: ClassVar[int] = 1

    name: str

    def as_outputs(self, y: NDArray[Any]) -> Floats:
        return y[:, None]

    def strata(self, y: NDArray[Any]) -> Ints:
        return np.zeros(len(y), np.int32)

    def answer(self, decision: Any) -> Label:
        return float(decision)


@dataclass(frozen=True)
class Labels:
    """Any number of `labels` for each row, each from a yes-or-no column. `y` holds (rows, labels) flags."""

    task: ClassVar[Task] = "classification"

    labels: tuple[str, ...]  # the names of the columns
    spellings: tuple[tuple[Label, Label], ...]  # each column's values for no and for yes

    @property
    def name(self) -> str:
        return ", ".join(self.labels)

    @property
    def n_outputs(self) -> int:
        return len(self.labels)

    def as_outputs(self, y: NDArray[Any]) -> Floats:
        return y.astype(np.float64)

    def strata(self, y: NDArray[Any]) -> Ints:
        """The rarest label that each row has, since that is the one which a careless split would leave out."""
        frequency = np.where(y, y.sum(axis=0), len(y) + 1)
        return np.where(y.any(axis=1), frequency.argmin(axis=1), self.n_outputs)

    def answer(self, decision: Any) -> Label:
        return ", ".join(label for label, is_given in zip(self.labels, decision, strict=True) if is_given)


Target = Classes | Amount | Labels


def target_named(name: str, labels: tuple[Label, ...] | list[Label] | None) -> Target:
    """An amount has no labels."""
    return Amount(name) if labels is None else Classes(name, tuple(labels))
