"""Scores that no single row has, as errors that rows do have.

A row's loss is the error plus the row's influence on it: how far the error would move were the row given more weight.
The weighted mean of these losses is the error exactly, and their scatter gives its standard error.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from learners.core.contract import FEW_MEMBERS, ModelPath
from learners.core.loss import Loss
from learners.core.sample import Sample
from runner.study.metrics.metric import Metric
from runner.study.metrics.ranking import Ranking, Weights

# Outputs that are held to be judged together, and those that are ranked at once.
HELD_CELLS, RANKED_CELLS = 2**24, 2**17
FEWEST_MEMBERS = 16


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


@dataclass(frozen=True, eq=False)
class Score(Metric, ABC):
    """The mean over the `sought` classes or labels, each against the rest. Models are fitted by log loss."""

    compares_rows: ClassVar[bool] = True
    # The error where the rows hold no class that could be judged.
    unjudged: ClassVar[float] = 1.0

    sought: tuple[int, ...]

    @abstractmethod
    def _scores(self, answers: Answers) -> Floats:
        """(k x sought,), and NaN where these rows cannot judge the class."""

    @abstractmethod
    def _by_line(self, answers: Answers, decisions: NDArray[Any] | None) -> tuple[Floats, Flags]:
        """Losses (k x sought, rows), and for each of `sought` whether these rows can judge it."""

    @property
    def most_members(self) -> int:
        """Each costs a ranking of the rows for every class."""
        return max(FEWEST_MEMBERS, min(FEW_MEMBERS, 2 * FEW_MEMBERS // len(self.sought)))

    @property
    def worst(self) -> float:
        return 1.0

    def worst_row(self, sample: Sample) -> float:
        return 1.0

    def losses(self, answers: Answers, decisions: NDArray[Any] | None = None) -> Floats:
        """(rows, k). Without `decisions`, a score that needs them makes its own."""
        parts = answers.by_members() if decisions is None else [answers]
        return np.concatenate([self._mean_of_lines(*self._by_line(part, decisions)) for part in parts]).T

    def sums(self, path: ModelPath, loss: Loss, scored: Sample, blocks: Ints, n_blocks: int) -> Floats:
        """Rows too many to hold are judged in interleaved parts."""
        table, sums = scored.table, np.zeros((len(path.grid), n_blocks))
        n_parts = 1 + len(scored.rows) * len(path.grid) * table.schema.n_outputs // HELD_CELLS
        for part in range(min(n_parts, len(scored.rows))):
            rows = scored.rows[part::n_parts]
            answers = Answers.of(path.predict_inputs(table.inputs(rows)), scored, rows)
            if n_blocks == 1:
                sums[:, 0] += (
                    np.concatenate([self._errors(each) for each in answers.by_members()]) * answers.weights.sum()
                )
                continue
            for member, losses in enumerate(self.losses(answers).T):
                sums[member] += np.bincount(blocks[part::n_parts], losses * answers.weights, n_blocks)
        return sums.T

    def _errors(self, answers: Answers) -> Floats:
        """(k,), which takes less work than the rows' losses do."""
        scores = self._scores(answers).reshape(-1, len(self.sought))
        is_judged = ~np.isnan(scores[0])
        return 1 - scores[:, is_judged].mean(axis=1) if is_judged.any() else np.full(len(scores), self.unjudged)

    def _mean_of_lines(self, losses: Floats, is_judged: Flags) -> Floats:
        by_class = losses.reshape(-1, len(self.sought), losses.shape[1])
        if not is_judged.any():
            return np.full_like(by_class[:, 0], self.unjudged)
        mean: Floats = by_class[:, 0] if len(is_judged) == 1 else by_class[:, is_judged].mean(axis=1)
        return mean


def has_class(y: NDArray[Any], sought: tuple[int, ...]) -> Flags:
    """(sought, ...), from classes (...) or from flags (..., labels)."""
    return np.moveaxis(y[..., sought], -1, 0) if y.dtype == np.bool_ else np.equal.outer(sought, y)


def losses_of_ratio(above: Floats, below: Floats, weights: Floats, counted: int = 1) -> Floats:
    """(lines, rows), where the error is the ratio of two weighted sums, in which each term is `counted` so often."""
    total = np.einsum("lr,r->l", below, weights)[:, None]
    total[total == 0] = np.inf
    error = np.einsum("lr,r->l", above, weights)[:, None] / total
    losses: Floats = (above - error * below) * (counted * weights.sum() / total) + error
    return losses
