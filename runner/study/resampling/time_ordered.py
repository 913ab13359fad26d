"""Splits that never train on the future."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge

from learners.core.arrays import Floats
from learners.core.errors import BestkError
from learners.core.sample import Sample
from runner.study.resampling.estimator import FEWEST_FOLDS_TO_JUDGE, Estimator, Fraction, Split, by_group


@dataclass(frozen=True, kw_only=True)
class TimeOrdered(Estimator):
    """The later rows are cut into windows, and each is scored by a model fitted to all that came before it."""

    option: ClassVar[str] = "time_ordered"
    respects_time: ClassVar[bool] = True

    folds: Annotated[int, Ge(1)] = 10
    test_fraction: Fraction = 0.5

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        cuts = self._cuts(sample)
        for cut, end in zip(cuts, [*cuts[1:], np.inf], strict=False):
            past, window = sample.past_and_next(cut, end, rng)
            # Early on, all rows may belong to one group.
            if past.size and window.size:
                yield Split(past.counts, window.counts)

    def n_splits(self, sample: Sample) -> int:
        return len(self._cuts(sample))

    def describe(self, sample: Sample) -> str:
        windows = self.n_splits(sample)
        return f"{windows} time-ordered window{'s' * (windows > 1)}{by_group(sample)}, trained on the past"

    @property
    def judges_full_fit(self) -> bool:
        return self.folds >= FEWEST_FOLDS_TO_JUDGE

    def check(self, sample: Sample) -> None:
        if sample.table.time is None:
            raise BestkError("estimator=time_ordered needs the column that orders the rows. Add data.time=COLUMN.")
        super().check(sample)

    def _cuts(self, sample: Sample) -> Floats:
        folds = min(self.folds, len(sample.rows))
        return sample.cuts_in_time(np.linspace(1 - self.test_fraction, 1, folds, endpoint=False))
