"""The splits that all candidates share. They are drawn anew from the seed at each use, so none is held in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Ints
from learners.core.sample import Sample
from runner.study.metrics.metric import Metric
from runner.study.resampling.estimator import Estimator
from runner.study.search.blocks import Blocks
from runner.study.seeds import Purpose, Seeds


class NumberedSplit(NamedTuple):
    number: int
    train: Ints  # a count for each row of the table, as is `scored`
    scored: Ints
    rows: Ints  # those scored
    fresh: Ints  # those that it is the first to hold out


@dataclass(frozen=True, eq=False)
class SharedSplits:
    estimator: Estimator
    sample: Sample
    metric: Metric
    seeds: Seeds
    blocks: Blocks

    def __iter__(self) -> Iterator[NumberedSplit]:
        is_fresh = np.ones(self.sample.table.n_rows, np.bool_)
        for number, (train, scored) in enumerate(self.estimator.splits(self.sample, self.seeds.rng(Purpose.SPLITS))):
            rows = (scored > 0).nonzero()[0]
            fresh = rows[is_fresh[rows] & (train[rows] == 0)]
            is_fresh[fresh] = False
            yield NumberedSplit(number, train, scored, rows, fresh)

    @cached_property
    def count(self) -> int:
        return self.estimator.n_splits(self.sample)

    @cached_property
    def n_scored(self) -> int:
        """Rows, once for each split that scores them."""
        return sum(len(split.rows) for split in self)

    @cached_property
    def weighed(self) -> Sample:
        """The sample, under the weights that the metric gives to the rows that get scored, such as the latest."""
        if self.metric.weigh(self.sample) is self.sample:
            return self.sample
        is_scored = np.zeros(self.sample.table.n_rows, np.bool_)
        for split in self:
            is_scored[split.rows] = True
        return self.sample.weighted(self.metric.weigh(self.sample.where(is_scored)).table.weights)
