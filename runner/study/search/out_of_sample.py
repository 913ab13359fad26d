"""One model's answers for rows that it never saw. Diagnostics, paired tests and corrections all read these."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.core.arrays import Floats, Ints
from learners.core.cells import sums_by
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.table import Table
from runner.study.metrics.answers import Answers
from runner.study.metrics.f1 import F1
from runner.study.metrics.metric import Metric
from runner.study.metrics.score import Score
from runner.study.search.blocks import MOST_BLOCKS, Blocks
from runner.study.search.tally import Scores, SplitSums, Tally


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

    def answers(self, table: Table) -> Answers:
        return Answers.of(self.outputs[:, None], Sample.whole(table), self.rows, self.splits)

    def judged(self, table: Table, metric: Metric) -> "OutOfSample":
        """Under a score, a row's loss is known only once all the rows that it is compared with are here."""
        if not isinstance(metric, Score):
            return self
        return self._replace(losses=metric.losses(self.answers(table), self.decisions[:, None])[:, 0])

    def decided(self, table: Table, metric: Metric) -> "OutOfSample":
        """Judged, for models that had no thresholds yet: under F1, each row takes those that other rows choose."""
        decisions = metric.decide(self.answers(table))[:, 0] if isinstance(metric, F1) else self.decisions
        return self._replace(decisions=decisions).judged(table, metric)

    def weighed(self, table: Table, metric: Metric) -> Sample:
        return metric.weigh(Sample(table, np.bincount(self.rows, minlength=table.n_rows).astype(np.int32)))

    def scores(
        self, sample: Sample, metric: Metric, rng: np.random.Generator, most_blocks: int = MOST_BLOCKS
    ) -> Scores:
        """As the one member of a family, by blocks of `sample`, which holds these rows."""
        scored, blocks = self.weighed(sample.table, metric), Blocks(sample, most_blocks, rng)
        (touched, index), weights = blocks.place(self.rows), scored.weights[self.rows]
        sums = sums_by(index, (self.judged(sample.table, metric).losses * weights)[:, None], len(touched))
        tally = Tally(scored, blocks, n_members=1)
        tally.add_split(self.rows, touched, SplitSums.of(sums, sums_by(index, weights, len(touched)), np.ones(1, bool)))
        return tally.scores()
