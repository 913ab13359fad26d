"""Test rows with the model's answers, held in memory that stops growing once there are many."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from learners.core.cells import row_hashes, scrambled
from learners.core.schema import Schema
from learners.core.table import Table
from learners.core.target import Amount, Classes, Target
from runner.study.metrics.f1 import F1
from runner.study.metrics.metric import Metric
from runner.study.metrics.score import Score
from runner.study.search.out_of_sample import OutOfSample
from runner.testing.hashes import Hashes

MOST_ROWS, MOST_OUTPUTS = 200_000, 2_000_000
BLOCKS = 4096
STRETCHES_OF_TIME = 100  # in the rows that fill the memory first


class Answered(NamedTuple):
    """An entry for each row, or for each set of rows that were merged."""

    numbers: Ints  # in the file
    groups: Hashes
    time: Floats
    y: NDArray[Any]
    weights: Floats
    squared_weights: Floats
    is_copy: Flags
    outputs: Floats
    decisions: NDArray[Any]
    losses: Floats

    @classmethod
    def joined(cls, parts: Iterable["Answered"]) -> "Answered":
        return cls._make(np.concatenate(arrays) for arrays in zip(*parts, strict=True))

    def where(self, kept: Flags | Ints) -> "Answered":
        return Answered._make(array[kept] for array in self)

    def table(self, target: Target) -> Table:
        """With no columns, since they have done their work."""
        distinct, groups = np.unique(self.groups, return_inverse=True)
        return Table(
            Schema((), target),
            np.empty((len(self.y), 0)),
            self.y,
            groups=None if len(distinct) == len(groups) else groups,
            time=None if np.isnan(self.time).any() else self.time,
            weights=None if (self.weights == 1).all() else self.weights,
        )

    def out_of_sample(self) -> OutOfSample:
        n_rows = len(self.y)
        return OutOfSample(np.arange(n_rows), np.zeros(n_rows, np.int32), self.outputs, self.decisions, self.losses)


class HeldAnswers:
    """Past `most` rows, two things are kept in their place: sums by block, which give the error exactly, and a sample.

    A score that ranks the rows needs them all.
    """

    def __init__(self, target: Target, metric: Metric) -> None:
        self.target, self.metric = target, metric
        self._most = min(MOST_ROWS, MOST_OUTPUTS // target.n_outputs)
        self._rows: list[Answered] = []
        self._merged: list[Answered] = []
        self._sample: list[Answered] = []
        self._weight_of_kind = Counter[float]()

    @property
    def are_merged(self) -> bool:
        return bool(self._merged)

    def add(self, rows: Answered) -> None:
        self._rows.append(rows)
        needs_all = isinstance(self.metric, Score) and not isinstance(self.metric, F1)
        if not needs_all and sum(len(part.y) for part in self._rows) > self._most:
            self._shrink()

    def for_error(self) -> Answered:
        return self._settled(self._merged)

    def for_scores(self) -> Answered:
        """A sample is weighted so that each kind of answer has its whole weight. Counts of mistakes stay exact."""
        sample = self._settled(self._sample)
        if not self.are_merged:
            return sample
        kinds, index = np.unique(self._kinds(sample), return_inverse=True)
        totals = np.array([self._weight_of_kind[kind] for kind in kinds.tolist()])
        return sample._replace(weights=sample.weights * (totals / np.bincount(index, sample.weights))[index])

    def _settled(self, shrunk: list[Answered]) -> Answered:
        if not self.are_merged:
            self._rows[:] = [Answered.joined(self._rows)]
            return self._rows[0]
        if self._rows:
            self._shrink()
        return shrunk[0]

    def _shrink(self) -> None:
        rows, self._rows = Answered.joined(self._rows), []
        kinds, index = np.unique(self._kinds(rows), return_inverse=True)
        self._weight_of_kind.update(dict(zip(kinds.tolist(), np.bincount(index, rows.weights).tolist(), strict=True)))
        self._merged[:] = [self._merge(Answered.joined([*self._merged, self._in_blocks(rows)]))]
        self._sample[:] = [self._thinned(Answered.joined([*self._sample, rows]))]

    def _in_blocks(self, rows: Answered) -> Answered:
        """Where there is a time, errors come in runs, so blocks are stretches of the file."""
        stretches = (rows.numbers * STRETCHES_OF_TIME // self._most).astype(np.uint64)
        blocks = np.where(np.isnan(rows.time), scrambled(rows.groups), stretches) % np.uint64(BLOCKS)
        return rows._replace(groups=blocks, time=np.full(len(blocks), np.nan), outputs=rows.outputs[:, :0])

    def _merge(self, rows: Answered) -> Answered:
        """Rows of one block become one, but for what the metric must still tell apart."""
        told_apart = {"balanced": [rows.y], "f1": [rows.y, rows.decisions]}.get(self.metric.name, [])
        keys = row_hashes(np.column_stack([rows.groups, rows.is_copy, *told_apart]).astype(np.float64))
        _, first, index = np.unique(keys, return_index=True, return_inverse=True)
        weights, squared_weights, losses = (
            np.bincount(index, each).astype(np.float64)
            for each in (rows.weights, rows.squared_weights, rows.weights * rows.losses)
        )
        return rows.where(first)._replace(weights=weights, squared_weights=squared_weights, losses=losses / weights)

    def _thinned(self, rows: Answered) -> Answered:
        """Of each kind, the rows that drew the lowest lots. So a rare class or a rare, large miss loses no row."""
        kinds = self._kinds(rows)
        order = np.lexsort([scrambled(rows.numbers.astype(np.uint64)), kinds])
        places = np.arange(len(order)) - kinds[order].searchsorted(kinds[order])
        return rows.where(order[places <= self._most // len(self._weight_of_kind)])

    def _kinds(self, rows: Answered) -> NDArray[Any]:
        """Of answer: a cell of the confusion matrix, the size of a miss, or how many labels are had and missed."""
        n_outputs = self.target.n_outputs
        if isinstance(self.target, Amount):
            return np.asarray(np.frexp(rows.y - rows.decisions)[1])
        if isinstance(self.target, Classes):
            return np.asarray(rows.y * n_outputs + rows.decisions)
        return np.asarray(rows.y.sum(axis=1) * (n_outputs + 1) + (rows.y != rows.decisions).sum(axis=1))
