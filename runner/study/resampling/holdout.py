"""One test set."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from learners.core.sample import Sample
from learners.core.table import Table
from runner.study.resampling.estimator import Estimator, Fraction, Split, by_group
from runner.study.resampling.gap import Gap, check_room_for_gap, gap_in_words, table_with_gap


@dataclass(frozen=True, kw_only=True)
class Holdout(Estimator):
    option: ClassVar[str] = "holdout"
    respects_time: ClassVar[bool] = True

    test_fraction: Fraction = 1 / 3
    gap: Gap = field(default=0, repr=False)  # `identity` adds it only where there is one

    def with_gap(self, table: Table) -> Table:
        return table_with_gap(table, self.gap)

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        train, held_out = sample.holdout(self.test_fraction, rng)
        yield Split(train.counts, held_out.counts)

    def n_splits(self, sample: Sample) -> int:
        return 1

    def describe(self, sample: Sample) -> str:
        if sample.table.time is not None:
            latest = f"the latest {self.test_fraction:.0%} of the rows"
            return f"a holdout of {latest}{by_group(sample)}{gap_in_words(self.gap)}"
        return f"a holdout of {self.test_fraction:.0%} of the {sample.unit_name}"

    def check(self, sample: Sample) -> None:
        check_room_for_gap(sample, self.test_fraction)
        super().check(sample)
