"""Splits that never train on the future."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge

from learners.core.arrays import Floats
from learners.core.errors import BestkError
from learners.core.sample import Sample
from learners.core.table import Table
from runner.study.resampling.estimator import FEWEST_FOLDS_TO_JUDGE, Estimator, Fraction, Split, by_group
from runner.study.resampling.gap import Gap, check_room_for_gap, gap_in_words, table_with_gap


@dataclass(frozen=True, kw_only=True)
class TimeOrdered(Estimator):
    """The later rows are cut into windows, and each is scored by a model fitted to all that came before it."""

    option: ClassVar[str] = "time_ordered"
    respects_time: ClassVar[bool] = True

    folds: Annotated[int, Ge(1)] = 10
    test_fraction: Fraction = 0.5
    gap: Gap = field(default=0, repr=False)  # `identity` adds it only where there is one

    def with_gap(self, table: Table) -> Table:
        return table_with_gap(table, self.gap)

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
        count = self.n_splits(sample)
        windows = f"{count} time-ordered window{'s' * (count > 1)}"
        return f"{windows}{by_group(sample)}, trained on the past{gap_in_words(self.gap)}"

    @property
    def judges_full_fit(self) -> bool:
        return self.folds >= FEWEST_FOLDS_TO_JUDGE

    def check(self, sample: Sample) -> None:
        if sample.table.time is None:
            raise BestkError("estimator=time_ordered needs the column that orders the rows. Add data.time=COLUMN.")
        check_room_for_gap(sample, self.test_fraction)
        super().check(sample)

    def _cuts(self, sample: Sample) -> Floats:
        folds = min(self.folds, len(sample.rows))
        return sample.cuts_in_time(np.linspace(1 - self.test_fraction, 1, folds, endpoint=False))
