"""A training part as points, in which distances are measured."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.cells import row_keys
from learners.core.loss import DistanceLoss, Loss
from learners.core.sample import Sample
from learners.core.schema import MAX_LEVELS, Schema
from learners.core.table import Table
from learners.core.target import Amount
from learners.fitting.encoding import Encoding
from learners.fitting.targets import class_counts, imaginary_row
from learners.store.parts import Part, check_array, check_indices

# What two different levels add to a squared distance: as much as under one-hot coding, and as much as
# a z-scored column adds on average.
MISMATCH = 2.0


@dataclass(frozen=True, eq=False)
class Points(Part):
    """The distinct rows of a sample, in an order that their content fixes: by target, then by cells."""

    kind: ClassVar[str] = "points"

    encoding: Encoding
    coordinates: Floats
    y: NDArray[Any]
    copies: Floats  # the weight of the rows at each point
    imaginary: Floats  # the row that log loss adds to every vote; its length is the number of outputs
    summary: str  # what the neighbours' targets are reduced to: "shares", "mean" or "median"
    level: float = 0.5  # another quantile in place of the median

    @classmethod
    def of(cls, sample: Sample, loss: Loss) -> "Points":
        table, encoding = sample.table, Encoding.of(sample, MAX_LEVELS)
        examples, example_of_row = table.shared(_distinct_examples)
        copies = np.bincount(example_of_row, sample.weights).astype(np.float64)
        rows = examples[copies > 0]
        summary = ("median" if loss.quantile else "mean") if isinstance(loss, DistanceLoss) else "shares"
        imaginary = imaginary_row(class_counts(sample), loss) if summary == "shares" else np.zeros(1)
        coordinates, level = _place(encoding, table.x[rows]), loss.level if isinstance(loss, DistanceLoss) else 0.5
        return cls(encoding, coordinates, table.y[rows], copies[copies > 0], imaginary, summary, level)

    def place(self, x: Floats) -> Floats:
        return _place(self.encoding, x)

    @cached_property
    def caps(self) -> Floats:
        """The most that each coordinate can add to a squared distance."""
        return np.where(np.arange(self.coordinates.shape[1]) < self.encoding.n_numbers, np.inf, MISMATCH)

    def check(self, schema: Schema) -> None:
        self.encoding.check(schema)
        check_array("copies", self.copies, (None,))
        check_array("coordinates", self.coordinates, (len(self.copies), max(self.encoding.n_columns, 1)))
        check_array("imaginary", self.imaginary, (schema.n_outputs,))
        if isinstance(schema.target, Amount):
            check_array("y", self.y, self.copies.shape)
        else:
            check_indices("y", self.y, self.copies.shape, schema.n_outputs)
        summaries = ("mean", "median") if isinstance(schema.target, Amount) else ("shares",)
        if self.summary not in summaries or not 0 < self.level < 1:
            raise ValueError("the stored rows do not fit the task")
        if self.copies.min() <= 0 or np.abs(self.coordinates).max(initial=0) > 1e15:
            raise ValueError("the stored rows are out of range")


def _place(encoding: Encoding, x: Floats) -> Floats:
    """Slots lie far enough apart for any two of them to reach the cap. If no column varies, all rows lie at 0."""
    if not encoding.n_columns:
        return np.zeros((len(x), 1))
    scores = encoding.scaled(x)
    if encoding.n_columns == len(encoding.numeric):
        return scores
    return np.hstack([scores, encoding.level_effects(x), MISMATCH * encoding.slots(x)])


def _distinct_examples(table: Table) -> tuple[Ints, Ints]:
    """One row for each distinct pair of cells and target; and each row's place among those."""
    target_rank = np.unique(table.y, return_inverse=True)[1]
    cells_rank = np.unique(row_keys(table.x), return_inverse=True)[1]
    _, examples, places = np.unique(target_rank * table.n_rows + cells_rank, return_index=True, return_inverse=True)
    return examples, places
