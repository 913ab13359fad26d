"""The schemes that bestk picks for itself."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from annotated_types import Ge

from learners.core.errors import BestkError
from learners.core.sample import Sample
from learners.core.table import Table
from runner.study.resampling.estimator import FEWEST_FOLDS_TO_JUDGE, Count, Estimator, EstimatorOption, Fraction
from runner.study.resampling.gap import NEEDS_TIME, Gap
from runner.study.resampling.kfold import KFold
from runner.study.resampling.some_folds import SomeFolds
from runner.study.resampling.time_ordered import TimeOrdered

# Of the cross-validations that bestk makes beside the user's own.
OWN_FOLDS = 10


@dataclass(frozen=True, kw_only=True)
class AutomaticEstimator(EstimatorOption):
    """Cross-validation or, where the rows have a time, time-ordered windows. Each key goes to the scheme in use."""

    folds: Annotated[int, Ge(2)] | Literal["auto"] = "auto"
    repeats: Count = "auto"
    stratified: bool = True
    test_fraction: Fraction | None = None
    gap: Gap = 0

    def for_table(self, table: Table) -> Estimator:
        folds = OWN_FOLDS if self.folds == "auto" else self.folds
        if table.time is not None:
            if self.repeats not in ("auto", 1):
                raise BestkError(
                    "estimator.repeats shuffles the rows again, so with data.time it would train on the future. "
                    "Leave out one of the two."
                )
            test_fraction = self.test_fraction or TimeOrdered.test_fraction
            return TimeOrdered(folds=folds, test_fraction=test_fraction, gap=self.gap)
        if self.gap:
            raise BestkError(NEEDS_TIME)
        if self.test_fraction is not None:
            raise BestkError(
                "estimator.test_fraction means nothing to cross-validation, which scores every row. "
                "Add estimator=holdout, or data.time=COLUMN."
            )
        return KFold(folds=folds, repeats=self.repeats, stratified=self.stratified)

    def within_budget(self, table: Table, folds: int, scored: int) -> Estimator:
        """For a learner that says how many fits it can afford. Keys that were given have the last word."""
        if self.folds != "auto":
            return replace(self, repeats=1 if self.repeats == "auto" else self.repeats).for_table(table)
        estimator = replace(self, folds=max(folds if table.time is None else scored, 2)).for_table(table)
        if isinstance(estimator, KFold) and self.repeats == "auto":
            return SomeFolds(folds=estimator.folds, repeats=1, stratified=self.stratified, scored=scored)
        return estimator


def one_pass(sample: Sample, folds: int) -> Estimator:
    """The splits that assessment draws for itself: each row is scored at most once, and never from its future.

    Stratified folds would all inherit the sample's lucky majority class. Classes of equal size have no such luck, and
    need strata: without them, the majority of each training part is the minority of its fold.
    """
    if sample.table.time is not None:
        return TimeOrdered(folds=folds)
    class_size = sample.units_in_each_class
    most = class_size if class_size >= FEWEST_FOLDS_TO_JUDGE else sample.n_units
    return KFold(folds=min(folds, most), repeats=1, stratified=class_size > 0)
