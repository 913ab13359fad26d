"""One test set."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from learners.core.sample import Sample
from runner.study.resampling.estimator import Estimator, Fraction, Split, by_group


@dataclass(frozen=True, kw_only=True)
class Holdout(Estimator):
    option: ClassVar[str] = "holdout"
    respects_time: ClassVar[bool] = True

    test_fraction: Fraction = 1 / 3

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        train, held_out = sample.holdout(self.test_fraction, rng)
        yield Split(train.counts, held_out.counts)

    def n_splits(self, sample: Sample) -> int:
        return 1

    def describe(self, sample: Sample) -> str:
        if sample.table.time is not None:
            return f"a holdout of the latest {self.test_fraction:.0%} of the rows{by_group(sample)}"
        return f"a holdout of {self.test_fraction:.0%} of the {sample.unit_name}"
