"""What any `data` option hands to the rest of the runner."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Protocol

from learners.core.arrays import Floats, Ints
from learners.core.contract import ModelPath
from learners.core.loss import Loss
from learners.core.table import Table
from runner.data.fields import DataSummary, PopulationSummary


class Scorer(Protocol):
    """A score that compares rows, such as AUC, as an error. `y` holds class codes."""

    def errors(self, outputs: Floats, y: Ints, weights: Floats) -> Floats:
        """(k,), from outputs (rows, k, classes)."""

    def least(self, posterior: Floats, y: Ints, weights: Floats) -> float | None:
        """What no model can beat, if that is known."""


class Truth(Protocol):
    """What only a known population can tell."""

    def errors(self, path: ModelPath, loss: Loss, scorer: Scorer | None = None) -> Floats:
        """The true error of each member."""

    def summary(self, loss: Loss, path: ModelPath, scorer: Scorer | None = None) -> PopulationSummary: ...


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    summary: DataSummary
    warnings: tuple[str, ...] = ()
    # How the cells were spelt (decimal mark, date order), as JSON values, so that new rows are read the same way.
    spelling: dict[str, Any] | None = None
    truth: Truth | None = None
    # Identifiers that were left out though their values repeat, as a patient's number does. NaN where missing.
    repeating_keys: dict[str, Floats] = field(default_factory=dict)


class DataSource(ABC):
    """A frozen, hashable dataclass whose fields are the keys under `data`."""

    @abstractmethod
    def load(self, seed: int) -> Dataset:
        """The seed is for drawing rows: from a population, or from a table under `data.rows`."""

    @property
    def depends_on_seed(self) -> bool:
        return False

    @property
    def whole(self) -> "DataSource":
        """The source that this one takes its rows from, and that a sweep need read only once."""
        return self

    def part_of(self, whole: Dataset, seed: int) -> Dataset:
        """What `load` gives, from what `self.whole.load` gave."""
        return whole
