"""Two halves, each scored by a fit to the other."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge

from learners.core.sample import Sample
from runner.study.resampling.estimator import Estimator, Split, by_group
from runner.study.resampling.kfold import KFold


@dataclass(frozen=True, kw_only=True)
class SplitHalf(Estimator):
    option: ClassVar[str] = "split_half"

    repeats: Annotated[int, Ge(1)] = 1

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        return KFold(folds=2, repeats=self.repeats).splits(sample, rng)

    def n_splits(self, sample: Sample) -> int:
        return 2 * self.repeats

    def describe(self, sample: Sample) -> str:
        return f"{f'{self.repeats} x ' if self.repeats > 1 else ''}two halves, swapped{by_group(sample)}"
