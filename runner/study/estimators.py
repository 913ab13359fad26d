"""Ways to split a sample again and again. Splits depend on the data, these settings and the seed alone."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from annotated_types import Ge, Gt, Lt

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.sample import Sample

Count = Annotated[int, Ge(1)] | Literal["auto"]
Fraction = Annotated[float, Gt(0), Lt(1)]

# `auto` repeats until about this many rows have been dealt out, within the limits below.
REPEATED_ROWS, MOST_REPEATS = 10_000, 5
RESAMPLED_ROWS, FEWEST_RESAMPLES, MOST_RESAMPLES = 50_000, 20, 100
# With fewer folds the models see so few of the rows that they say little about the one fitted to all.
FEWEST_FOLDS_TO_JUDGE = 5


class Split(NamedTuple):
    """A count for each row of the table."""

    train: Ints
    scored: Ints


@dataclass(frozen=True, kw_only=True)
class Estimator(ABC):
    option: ClassVar[str]
    respects_time: ClassVar[bool] = False

    @abstractmethod
    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]: ...

    @abstractmethod
    def n_splits(self, sample: Sample) -> int: ...

    @abstractmethod
    def describe(self, sample: Sample) -> str: ...

    def within(self, part: Sample, inner_folds: int) -> Self:
        """These settings for a training part: no more folds than it has units, and the least that `auto` allows."""
        return self

    def combine(self, apparent: Floats, scored: Floats, no_information: Floats | None) -> Floats:
        """The estimated error, from the mean loss of the scored rows."""
        return scored

    @property
    def needs_no_information(self) -> bool:
        return False

    @property
    def is_optimistic(self) -> bool:
        return False

    @property
    def judges_full_fit(self) -> bool:
        """Whether models trained on nearly all rows are scored on unseen ones, so that assessment can reuse them."""
        return False

    def check(self, sample: Sample) -> None:
        if sample.table.time is not None and not self.respects_time:
            raise BestkError(
                f"estimator={self.option} shuffles the rows, so with data.time it would train on the future. "
                "Use estimator=time_ordered or estimator=holdout, or leave data.time out."
            )
        if sample.n_units < 2:
            raise BestkError(
                f"Estimating an error needs at least 2 {sample.unit_name}; there is {sample.n_units}.{_ungroup(sample)}"
            )
        if sample.table.time is not None and not len(sample.cuts_in_time(np.array([0.5]))):
            raise BestkError("All rows have the same time, so none is later than another. Leave data.time out.")


@dataclass(frozen=True, kw_only=True)
class KFold(Estimator):
    option: ClassVar[str] = "kfold"

    folds: Annotated[int, Ge(2)] = 10
    repeats: Count = "auto"
    stratified: bool = True

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        for _ in range(self._repeats(sample)):
            fold_of_row = sample.folds(self.folds, rng, self.stratified)
            for fold in range(self.folds):
                scored = sample.counts * (fold_of_row == fold)
                yield Split(sample.counts - scored, scored)

    def n_splits(self, sample: Sample) -> int:
        return self.folds * self._repeats(sample)

    def describe(self, sample: Sample) -> str:
        repeats = self._repeats(sample)
        return f"{f'{repeats} x ' if repeats > 1 else ''}{self.folds}-fold cross-validation{_by_group(sample)}"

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
                f"Use estimator.folds={sample.n_units} or estimator=loo.{_ungroup(sample)}"
            )

    def _repeats(self, sample: Sample) -> int:
        if self.repeats != "auto":
            return self.repeats
        # With a fold for each unit, every repeat would be the same.
        return 1 if self.folds == sample.n_units else min(max(REPEATED_ROWS // sample.size, 1), MOST_REPEATS)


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
            return f"a holdout of the latest {self.test_fraction:.0%} of the rows{_by_group(sample)}"
        return f"a holdout of {self.test_fraction:.0%} of the {sample.unit_name}"


@dataclass(frozen=True, kw_only=True)
class SplitHalf(Estimator):
    option: ClassVar[str] = "split_half"

    repeats: Annotated[int, Ge(1)] = 1

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        return KFold(folds=2, repeats=self.repeats).splits(sample, rng)

    def n_splits(self, sample: Sample) -> int:
        return 2 * self.repeats

    def describe(self, sample: Sample) -> str:
        return f"{f'{self.repeats} x ' if self.repeats > 1 else ''}two halves, swapped{_by_group(sample)}"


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

    def describe(self, sample: Sample) -> str:
        return "leave-one-out" if sample.table.groups is None else "leave-one-group-out"

    @property
    def judges_full_fit(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class Bootstrap(Estimator):
    option: ClassVar[str] = "bootstrap"

    resamples: Count = "auto"
    variant: Literal["out_of_bag", "point632", "point632plus", "whole_sample"] = "out_of_bag"

    def splits(self, sample: Sample, rng: np.random.Generator) -> Iterator[Split]:
        for _ in range(self.n_splits(sample)):
            drawn = sample.bootstrap(rng).counts
            # A tiny sample can be drawn whole, which leaves nothing to score.
            while np.count_nonzero(drawn) == len(sample.rows):
                drawn = sample.bootstrap(rng).counts
            yield Split(drawn, sample.counts if self.variant == "whole_sample" else sample.counts * (drawn == 0))

    def n_splits(self, sample: Sample) -> int:
        if self.resamples != "auto":
            return self.resamples
        return min(max(RESAMPLED_ROWS // sample.size, FEWEST_RESAMPLES), MOST_RESAMPLES)

    def describe(self, sample: Sample) -> str:
        scoring = {
            "out_of_bag": "out of bag",
            "point632": ".632",
            "point632plus": ".632+",
            "whole_sample": "scored on the whole sample (optimistic)",
        }
        return f"{self.n_splits(sample)} bootstrap resamples{_by_group(sample)}, {scoring[self.variant]}"

    def within(self, part: Sample, inner_folds: int) -> Self:
        return replace(self, resamples=FEWEST_RESAMPLES) if self.resamples == "auto" else self

    def combine(self, apparent: Floats, scored: Floats, no_information: Floats | None) -> Floats:
        if no_information is not None:
            return point632plus(apparent, scored, no_information)
        return point632(apparent, scored) if self.variant == "point632" else scored

    @property
    def needs_no_information(self) -> bool:
        return self.variant == "point632plus"

    @property
    def is_optimistic(self) -> bool:
        return self.variant == "whole_sample"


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
        return f"{windows} time-ordered window{'s' * (windows > 1)}{_by_group(sample)}, trained on the past"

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


def point632(apparent: Floats, out_of_bag: Floats) -> Floats:
    return 0.368 * apparent + 0.632 * out_of_bag


def point632plus(apparent: Floats, out_of_bag: Floats, no_information: Floats) -> Floats:
    """Efron and Tibshirani (1997): the more a model overfits, the less its apparent error counts."""
    excess, room = np.minimum(out_of_bag, no_information) - apparent, no_information - apparent
    overfitting = np.divide(excess, room, out=np.zeros_like(excess), where=excess > 0)
    estimate: Floats = point632(apparent, out_of_bag) + excess * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return estimate


def _by_group(sample: Sample) -> str:
    return "" if sample.table.groups is None else " by group"


def _ungroup(sample: Sample) -> str:
    if sample.table.groups is None:
        return ""
    return " Groups come from data.group, or from repeated rows (see data.duplicates)."
