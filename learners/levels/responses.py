"""The target as a few numbers for each row, on which the rows of a level may agree."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.schema import Schema
from learners.core.table import Table
from learners.core.target import Amount


@dataclass(frozen=True, eq=False)
class Responses:
    """They are of about the size of 1, whatever the target's units."""

    table: Table
    width: int
    centre: float = 0.0
    scale: float = 1.0

    @classmethod
    def of(cls, table: Table, rows: Ints, most: int) -> "Responses":
        if not isinstance(table.schema.target, Amount):
            return cls(table, n_responses(table.schema, most))
        amounts = table.y.take(rows)
        low, high = amounts.min() / 2, amounts.max() / 2
        return cls(table, 1, low + high, (high - low) or 1.0)

    def __call__(self, rows: Ints) -> Floats:
        """(rows, width)"""
        schema, y = self.table.schema, self.table.y.take(rows)
        if isinstance(schema.target, Amount):
            amounts: Floats = (y[:, None] - self.centre) / self.scale
            return amounts
        return _projection(schema.n_outputs, self.width).take(y, axis=0)


def n_responses(schema: Schema, most: int) -> int:
    return 1 if schema.n_outputs <= 2 else min(schema.n_outputs, most)


def narrowed(values: Floats, width: int) -> Floats:
    """At most `width` columns that keep the distances between rows, roughly."""
    return values if values.shape[1] <= width else values @ _projection(values.shape[1], width)


@lru_cache(maxsize=8)
def _projection(n_columns: int, width: int) -> Floats:
    """(n_columns, width): fixed random numbers, where there is no room for each column to stay as it is."""
    return np.eye(width) if n_columns == width else np.random.default_rng(0).normal(size=(n_columns, width))
