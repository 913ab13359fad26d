"""The first folds of a cross-validation: on a large table they hold rows enough."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np

from learners.core.sample import Sample
from runner.study.resampling.estimator import Split
from runner.study.resampling.kfold import KFold


@dataclass(frozen=True, kw_only=True)
class SomeFolds(KFold):
    scored: int

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        return islice(super().splits(sample, rng), self.scored)

    def n_splits(self, sample: Sample) -> int:
        return min(self.scored, self.folds)

    def within(self, part: Sample, inner_folds: int) -> Self:
        """With no more fits than `inner_folds`."""
        return replace(self, folds=min(self.folds if self.scored <= inner_folds else inner_folds, part.n_units))

    def describe(self, sample: Sample) -> str:
        whole = super().describe(sample)
        return whole if self.scored >= self.folds else f"{self.scored} of the folds of {whole}"
