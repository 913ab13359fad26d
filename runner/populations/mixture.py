"""A finite distribution, as a mixture of cases within each of which the columns and the target are independent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import CHUNK_CELLS

# The most (description, outcome) pairs that are listed one by one.
MOST_CELLS = 50_000


@dataclass(frozen=True, eq=False)
class Variable:
    """A column or the target: its rising values (or level codes), and their chances as (cases, values)."""

    values: Floats
    chances: Floats

    @property
    def informs(self) -> bool:
        """False for noise: a column that is distributed alike in every case."""
        return bool((self.chances != self.chances[0]).any())

    def draw(self, cases: Ints, rng: np.random.Generator) -> Ints:
        """An index into `values` for each of the cases."""
        uniform = rng.random(len(cases))
        drawn = np.zeros(len(cases), np.intp)
        for bound in self.chances.cumsum(axis=1).T[:-1]:
            drawn += uniform >= bound[cases]
        return drawn


@dataclass(frozen=True, eq=False)
class Cells:
    """Every possible row once, with its outcome as an index into the target's values."""

    x: Floats
    outcomes: Ints
    probabilities: Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    shares: Floats
    columns: tuple[Variable, ...]
    target: Variable

    def draw(self, cases: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
        x = np.empty((len(cases), len(self.columns)))
        for index, column in enumerate(self.columns):
            x[:, index] = column.values[column.draw(cases, rng)]
        return x, self.target.draw(cases, rng)

    def posterior(self, x: Floats) -> Floats:
        """(rows, outcomes)"""
        n_chunks = 1 + len(x) * len(self.shares) // CHUNK_CELLS
        return np.concatenate([self._posterior(chunk) for chunk in np.array_split(x, n_chunks)])

    def _posterior(self, x: Floats) -> Floats:
        weights = np.tile(self.shares, (len(x), 1))
        for cells, column in zip(x.T, self.columns, strict=True):
            weights *= column.chances.T[np.searchsorted(column.values, cells)]
            weights /= weights.sum(axis=1, keepdims=True)  # at each step, lest many columns underflow
        return weights @ self.target.chances

    def keeping(self, columns: list[int]) -> "Mixture":
        return Mixture(self.shares, tuple(self.columns[index] for index in columns), self.target)

    @cached_property
    def cells(self) -> Cells | None:
        """None where they are too many to list."""
        variables = (*self.columns, self.target)
        widths = [np.count_nonzero(variable.chances, axis=1) for variable in variables]
        if np.exp(np.minimum(np.log(widths).sum(axis=0), 50)).round().sum() > max(MOST_CELLS, len(self.shares)):
            return None
        cases, probabilities = np.arange(len(self.shares)), self.shares
        codes = np.empty((len(cases), 0), np.intp)
        for variable in variables:
            grown_from, code = np.nonzero(variable.chances[cases])
            cases, codes = cases[grown_from], np.column_stack([codes[grown_from], code])
            probabilities = probabilities[grown_from] * variable.chances[cases, code]
        codes, cell = np.unique(codes, axis=0, return_inverse=True)
        x = np.empty((len(codes), len(self.columns)))
        for index, column in enumerate(self.columns):
            x[:, index] = column.values[codes[:, index]]
        return Cells(x, codes[:, -1], np.bincount(cell, probabilities).astype(np.float64))
