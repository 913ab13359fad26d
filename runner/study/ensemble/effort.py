"""How much work `learner=auto` does. It follows from the table's shape alone, so a seed gives one model anywhere."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from learners.core.sample import Sample
from learners.text.as_columns import MOST_WORDS

Level = Literal["quick", "standard", "thorough"]

# What a row costs a booster besides its cells, in cells.
OVERHEAD = 10
# With this many rows a tenth of them is enough to score on, and the models gain from the rest.
ROWS_FOR_TEN_FOLDS = 25_000


@dataclass(frozen=True)
class Effort:
    scale: float  # multiplies each limit on rows
    folds: int
    most_scored: int  # of those folds
    cells: float = 5e6  # that one candidate's fits may cover in all, where that scores enough rows
    fewest_rows_scored: int = 2000
    unraced_cells: float = 100_000
    raced_rows: int = 15_000

    def folds_for(self, sample: Sample) -> tuple[int, int]:
        folds = min(max(self.folds, 10 * (sample.size >= ROWS_FOR_TEN_FOLDS)), sample.n_units)
        needed = math.ceil(self.scale * self.fewest_rows_scored * folds / sample.size)
        return folds, int(
            np.clip(max(self.scale * self.cells // _cells(sample), needed), 1, min(self.most_scored, folds))
        )

    def is_worth_racing(self, sample: Sample) -> bool:
        """On a small table it would save little, and a useful candidate may by luck get no vote on one fold."""
        return _cells(sample) > self.scale * self.unraced_cells

    def most_finalists(self, sample: Sample) -> int:
        """How many of those that a race finds useful are fitted to all the rows."""
        return max(int(8 * self.scale * self.cells // _cells(sample)), 2)


EFFORTS: dict[Level, Effort] = {
    "quick": Effort(scale=0.25, folds=5, most_scored=3),
    "standard": Effort(scale=1, folds=5, most_scored=5),
    "thorough": Effort(scale=8, folds=10, most_scored=10),
}


def _cells(sample: Sample) -> float:
    schema = sample.table.schema
    n_columns = min(len(schema.columns), max(sample.size, MOST_WORDS)) + MOST_WORDS * bool(schema.texts)
    return sample.size * (n_columns + OVERHEAD) * (schema.n_outputs if schema.n_outputs > 2 else 1)
