"""Scores that no single row has, as errors that rows do have.

A row's loss is the error plus the row's influence on it: how far the error would move were the row given more weight.
The weighted mean of these losses is the error exactly, and their scatter gives its standard error.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Flags, Floats, Ints
from learners.core.contract import FEW_MEMBERS, ModelPath
from learners.core.loss import Loss
from learners.core.sample import Sample
from runner.study.metrics.answers import Answers
from runner.study.metrics.metric import Metric

HELD_CELLS = 2**24  # of the outputs that are held to be judged together
FEWEST_MEMBERS = 16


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
        if decisions is not None:
            return self._mean_of_lines(*self._by_line(answers, decisions)).T
        parts = map(self._merged, answers.by_members())
        return np.concatenate([self._mean_of_lines(*self._by_line(part, None))[:, places] for part, places in parts]).T

    def _merged(self, answers: Answers) -> tuple[Answers, Ints | slice]:
        """Merging costs about one ranking, so it pays only where there are several classes to rank."""
        return answers.merged() if len(self.sought) > 2 else (answers, slice(None))

    def row_losses(self, answers: Answers, loss: Loss) -> Floats:
        return self.losses(answers)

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
        scores = self._scores(self._merged(answers)[0]).reshape(-1, len(self.sought))
        is_judged = ~np.isnan(scores[0])
        return 1 - scores[:, is_judged].mean(axis=1) if is_judged.any() else np.full(len(scores), self.unjudged)

    def _mean_of_lines(self, losses: Floats, is_judged: Flags) -> Floats:
        by_class = losses.reshape(-1, len(self.sought), losses.shape[1])
        if not is_judged.any():
            return np.full_like(by_class[:, 0], self.unjudged)
        mean: Floats = by_class[:, 0] if len(is_judged) == 1 else by_class[:, is_judged].mean(axis=1)
        return mean


def losses_of_ratio(above: Floats, below: Floats, weights: Floats, counted: int = 1) -> Floats:
    """(lines, rows), where the error is the ratio of two weighted sums, in which each term is `counted` so often."""
    total = np.einsum("lr,r->l", below, weights)[:, None]
    total[total == 0] = np.inf
    error = np.einsum("lr,r->l", above, weights)[:, None] / total
    losses: Floats = (above - error * below) * (counted * weights.sum() / total) + error
    return losses
