"""Outputs with what is needed to judge them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from learners.core.cells import sums_by
from learners.core.sample import Sample
from runner.study.metrics.ranking import Ranking, Weights

RANKED_CELLS = 2**17  # at once


class Answers(NamedTuple):
    """What the members of a family said of some rows, split after split."""

    outputs: Floats  # (rows, k, n_outputs)
    rows: Ints
    y: NDArray[Any]
    weights: Floats
    splits: Ints

    @classmethod
    def of(cls, outputs: Floats, scored: Sample, rows: Ints, splits: Ints | int = 0) -> "Answers":
        return cls(outputs, rows, scored.table.y[rows], scored.weights[rows], np.broadcast_to(splits, len(rows)))

    def by_members(self) -> Iterator["Answers"]:
        n_rows, n_members, n_outputs = self.outputs.shape
        step = max(1, RANKED_CELLS // (n_rows * n_outputs))
        return (self._replace(outputs=self.outputs[:, start : start + step]) for start in range(0, n_members, step))

    def merged(self) -> tuple["Answers", Ints]:
        """Rows alike in split, truth and outputs as one heavier row, with each row's place. A tree leaves few."""
        cells = np.column_stack([self.outputs.reshape(len(self.rows), -1), self.y, self.splits])
        # Any sum will do that brings equal rows together, since neighbours are then compared in full.
        order = np.lexsort((np.einsum("rc,c->r", cells, np.sin(1.0 + np.arange(cells.shape[1]))), self.splits))
        cells = cells.take(order, axis=0)
        is_first = np.append(True, (cells[1:] != cells[:-1]).any(axis=1))
        places = np.empty_like(order)
        places[order] = is_first.cumsum() - 1
        firsts = Answers._make(each[order[is_first]] for each in self)
        return firsts._replace(weights=sums_by(places, self.weights)), places

    def by_split(self) -> list[slice]:
        ends = [0, *(np.flatnonzero(np.diff(self.splits)) + 1).tolist(), len(self.splits)]
        return list(map(slice, ends, ends[1:]))

    def ranking(self, sought: tuple[int, ...], among: slice = slice(None)) -> Ranking:
        """With a line for each member and, within that, for each of `sought`."""
        scores = np.moveaxis(self.outputs[among][..., sought], 0, -1)
        is_own = np.tile(has_class(self.y[among], sought), (len(scores), 1))
        return Ranking.of(np.ascontiguousarray(scores).reshape(is_own.shape), is_own)

    def steps_by_split(self, sought: tuple[int, ...]) -> list[Weights]:
        return [self.ranking(sought, split).weights(self.weights[split]) for split in self.by_split()]


def has_class(y: NDArray[Any], sought: tuple[int, ...]) -> Flags:
    """(sought, ...), from classes (...) or from flags (..., labels)."""
    return np.moveaxis(y[..., sought], -1, 0) if y.dtype == np.bool_ else np.equal.outer(sought, y)
