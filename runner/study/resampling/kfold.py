"""Cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

import numpy as np
from annotated_types import Ge

from learners.core.errors import BestkError
from learners.core.sample import Sample
from runner.study.resampling.estimator import FEWEST_FOLDS_TO_JUDGE, Count, Estimator, Split, by_group, source_of_groups

# `auto` repeats until about this many rows have been dealt out.
REPEATED_ROWS, MOST_REPEATS = 10_000, 5


@dataclass(frozen=True, kw_only=True)
class KFold(Estimator):
    option: ClassVar[str] = "kfold"

    folds: Annotated[int, Ge(2)] = 10
    repeats: Count = "auto"
    stratified: bool = True

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        for _ in range(self.passes(sample)):
            fold_of_row = sample.folds(self.folds, rng, self.stratified)
            for fold in range(self.folds):
                scored = sample.counts * (fold_of_row == fold)
                yield Split(sample.counts - scored, scored)

    def n_splits(self, sample: Sample) -> int:
        return self.folds * self.passes(sample)

    def identity(self, sample: Sample, seed: int) -> object:
        return self.folds, self.stratified, seed

    def leaves_one_out(self, sample: Sample) -> bool:
        return self.folds == sample.n_units

    def describe(self, sample: Sample) -> str:
        repeats = self.passes(sample)
        return f"{f'{repeats} x ' if repeats > 1 else ''}{self.folds}-fold cross-validation{by_group(sample)}"

    def within(self, part: Sample, inner_folds: int) -> Self:
        if self.repeats == "auto":
            return replace(self, folds=min(self.folds, inner_folds, part.n_units), repeats=1)
        return replace(self, folds=min(self.folds, part.n_units))

    @property
    def judges_full_fit(self) -> bool:
        return self.folds >= FEWEST_FOLDS_TO_JUDGE

    def check(self, sample: Sample) -> None:
        super().check(sample)
        if self.folds > sample.n_units:
            raise BestkError(
                f"{self.folds} folds need at least {self.folds} {sample.unit_name}; there are {sample.n_units}. "
                f"Use estimator.folds={sample.n_units} or estimator=loo.{source_of_groups(sample)}"
            )

    def passes(self, sample: Sample) -> int:
        if self.repeats != "auto":
            return self.repeats
        # With a fold for each unit, every repeat would be the same.
        return 1 if self.leaves_one_out(sample) else min(max(REPEATED_ROWS // sample.size, 1), MOST_REPEATS)
