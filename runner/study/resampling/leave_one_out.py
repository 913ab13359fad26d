"""A split for each row, or for each group."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from learners.core.sample import Sample
from runner.study.resampling.estimator import Estimator, Split


@dataclass(frozen=True, kw_only=True)
class LeaveOneOut(Estimator):
    option: ClassVar[str] = "loo"

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        for unit in range(sample.n_units):
            rows, scored = sample.rows[sample.units == unit], np.zeros_like(sample.counts)
            scored[rows] = sample.counts[rows]
            yield Split(sample.counts - scored, scored)

    def n_splits(self, sample: Sample) -> int:
        return sample.n_units

    def identity(self, sample: Sample, seed: int) -> object:
        return "loo"

    def leaves_one_out(self, sample: Sample) -> bool:
        return True

    def describe(self, sample: Sample) -> str:
        return "leave-one-out" if sample.table.groups is None else "leave-one-group-out"

    @property
    def judges_full_fit(self) -> bool:
        return True
