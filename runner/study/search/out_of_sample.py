"""One model's answers for rows that it never saw. Diagnostics, paired tests and corrections all read these."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.table import Table
from runner.study.metrics.metric import Metric
from runner.study.search.blocks import MOST_BLOCKS, Blocks
from runner.study.search.tally import Scores, SplitSums, Tally, summed_by


class OutOfSample(NamedTuple):
    """An entry for each row, which comes at most once."""

    rows: Ints
    splits: Ints  # outputs are comparable only within a split, where one model gave them
    outputs: Floats  # (rows, n_outputs)
    decisions: NDArray[Any]
    losses: Floats

    @classmethod
    def of(cls, table: Table, rows: Ints, outputs: Floats, loss: Loss, metric: Metric, split: int = 0) -> "OutOfSample":
        losses = loss.per_row(outputs, table.y[rows])
        return cls(rows, np.full(len(rows), split, np.int32), outputs, loss.decide(outputs), losses)

    @classmethod
    def joined(cls, parts: Iterable["OutOfSample"]) -> "OutOfSample":
        return cls._make(np.concatenate(arrays) for arrays in zip(*parts, strict=True))

    def weighed(self, table: Table, metric: Metric) -> Sample:
        return metric.weigh(Sample(table, np.bincount(self.rows, minlength=table.n_rows).astype(np.int32)))

    def scores(
        self, sample: Sample, metric: Metric, rng: np.random.Generator, most_blocks: int = MOST_BLOCKS
    ) -> Scores:
        """As the one member of a family, by blocks of `sample`, which holds these rows."""
        scored, blocks = self.weighed(sample.table, metric), Blocks(sample, most_blocks, rng)
        (touched, index), weights = blocks.place(self.rows), scored.weights[self.rows]
        sums = summed_by(index, (self.losses * weights)[:, None], len(touched))
        tally = Tally(scored, blocks, n_members=1)
        tally.add_split(
            self.rows, touched, SplitSums.of(sums, summed_by(index, weights, len(touched)), np.ones(1, bool))
        )
        return tally.scores()
