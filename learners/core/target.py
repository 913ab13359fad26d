"""What a model predicts. Whatever differs between classes and amounts is asked of the target."""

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

    @property
    def n_outputs(self) -> int:
        return len(self.labels)

    def as_outputs(self, y: NDArray[Any]) -> Floats:
        """(rows, n_outputs): what a model that is never wrong would give."""
        outputs: Floats = np.equal.outer(y, np.arange(self.n_outputs)).astype(np.float64)
        return outputs

    def strata(self, y: NDArray[Any]) -> Ints:
        """For each row, the kind (0 to n_outputs - 1) of which a fair split gives each side its share."""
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


Target = Classes | Amount


def target_named(name: str, labels: tuple[Label, ...] | list[Label] | None) -> Target:
    """An amount has no labels."""
    return Amount(name) if labels is None else Classes(name, tuple(labels))
