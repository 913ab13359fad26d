"""Splits that are judged together, under a score that a few rows cannot give."""

from dataclasses import dataclass, field

import numpy as np

from learners.core.arrays import Flags, Floats
from learners.core.cells import sums_by
from learners.core.sample import Sample
from runner.study.metrics.answers import Answers, has_class
from runner.study.metrics.score import HELD_CELLS, Score
from runner.study.search.blocks import Placed
from runner.study.search.splits import NumberedSplit, SharedSplits
from runner.study.search.tally import SplitSums, Tally

ROWS_TO_JUDGE_A_CLASS = 200


@dataclass(eq=False)
class Pooled:
    score: Score
    splits: SharedSplits
    held: list[tuple[Answers, Placed, Flags]] = field(default_factory=list)

    @classmethod
    def of(cls, splits: SharedSplits, n_members: int) -> "Pooled | None":
        """None where each split has rows enough to be judged alone, or the outputs are too many to hold."""
        score, sample = splits.metric, splits.sample
        if not isinstance(score, Score):
            return None
        shares = has_class(sample.table.y[sample.rows], score.sought).mean(axis=1)
        is_small = np.minimum(shares, 1 - shares).min() * splits.n_scored / splits.count < ROWS_TO_JUDGE_A_CLASS
        fits = splits.n_scored * n_members * sample.table.schema.n_outputs <= HELD_CELLS
        return cls(score, splits) if is_small and fits else None

    def add(self, split: NumberedSplit, placed: Placed, outputs: Floats, fitted: Flags, tally: Tally) -> None:
        """The tally hears of all the splits once the last has come."""
        scored = Sample(self.splits.sample.table, split.scored)
        self.held.append((Answers.of(outputs, scored, split.rows, split.number), placed, fitted))
        if len(self.held) < self.splits.count:
            return
        held, self.held = self.held, []
        pooled = Answers._make(map(np.concatenate, zip(*(answers for answers, _, _ in held), strict=True)))
        losses = self.score.losses(pooled)
        for rows, (answers, placed, fitted) in zip(pooled.by_split(), held, strict=True):
            tally.add_split(answers.rows, placed.touched, sums_of(losses[rows], answers.weights, placed, fitted))


def sums_of(losses: Floats, weights: Floats, placed: Placed, fitted: Flags) -> SplitSums:
    """From one split's `losses` (rows, k)."""
    n_blocks = len(placed.touched)
    sums = sums_by(placed.within, losses * weights[:, None], n_blocks)
    return SplitSums.of(sums, sums_by(placed.within, weights, n_blocks), fitted)
