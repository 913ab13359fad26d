"""A source of rows whose distribution is known, so that true errors can be shown."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import NDArray

from learners.core.arrays import Floats
from learners.core.errors import BestkError
from learners.core.schema import Column, Schema
from learners.core.table import make_table
from learners.core.target import Label, target_named
from runner.data.dataset import Dataset, DataSource, Truth
from runner.data.summary import summarise
from runner.populations.rules import Joint
from runner.populations.truth import FRESH_ROWS, SampledTruth

Rows = Annotated[int, Ge(2), Le(10_000_000)]

# Streams of random numbers apart from each other, and from those that split the rows under the same seed.
_SAMPLE_STREAM, _FRESH_STREAM = 0x706F70, 0x6E6577


@dataclass(frozen=True, kw_only=True)
class Population(DataSource):
    """A subclass gives `name`, `classes` and `draw`. With `posterior` too, its Bayes error is known."""

    name: str = "population"
    target: str = "class"
    rows: Rows = 200

    @property
    @abstractmethod
    def classes(self) -> tuple[Label, ...] | None:
        """None for regression."""

    @abstractmethod
    def draw(self, n_rows: int, rng: np.random.Generator) -> tuple[Floats, NDArray[Any]]:
        """Independent rows: the cells, and each row's index into `classes` (or its value)."""

    def posterior(self, x: Floats) -> Floats | None:
        """(rows, classes): the probability of each class given the row."""
        return None

    def columns(self, width: int) -> tuple[Column, ...]:
        return tuple(Column(f"x{number}") for number in range(1, width + 1))

    @property
    def depends_on_seed(self) -> bool:
        return True

    def load(self, seed: int) -> Dataset:
        x, y = self.draw(self.rows, np.random.default_rng([_SAMPLE_STREAM, seed]))
        if (y == y[0]).all():
            raise BestkError(
                f"All {self.rows} rows drawn from {self.name} have the same {self.target}, so there is nothing to "
                "learn. Raise data.rows or change the seed."
            )
        # The table keeps a class that the draw missed: the model must be charged for it.
        table = make_table(x, y, self.columns(x.shape[1]), target_named(self.target, self.classes))
        summary = summarise(table, self.name, notes=[f"drawn from a known population with seed {seed}"])
        absent = [label for label, count in (summary["classes"] or {}).items() if not count]
        warning = f"No row of class {', '.join(absent)} was drawn; the true error still counts it. Raise data.rows."
        return Dataset(table, summary, (warning,) if absent else (), truth=self.truth(table.schema))

    def truth(self, schema: Schema) -> Truth:
        return SampledTruth(self, schema)

    def draw_fresh(self, n_rows: int, rng: np.random.Generator) -> tuple[Floats, NDArray[Any]]:
        """Rows to measure true errors on. Unlike `draw`, free to spread them more evenly than chance would."""
        return self.draw(n_rows, rng)

    def fresh(self, n_rows: int) -> tuple[Floats, NDArray[Any]]:
        """The same rows for every seed and learner, so that their true errors differ by the models alone."""
        return _fresh(self, n_rows)

    def joint(self) -> Joint | None:
        return _measured_joint(self)


@lru_cache(maxsize=2)
def _fresh(population: Population, n_rows: int) -> tuple[Floats, NDArray[Any]]:
    x, y = population.draw_fresh(n_rows, np.random.default_rng([_FRESH_STREAM, n_rows]))
    return np.require(x, np.float64, ["C", "W"]), y


@lru_cache(maxsize=2)
def _measured_joint(population: Population) -> Joint | None:
    posterior = population.posterior(population.fresh(FRESH_ROWS)[0])
    return None if posterior is None else Joint(posterior / len(posterior))
