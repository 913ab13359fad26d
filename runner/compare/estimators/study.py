"""How well estimators do their job, which is to tell the error of each k and so lead to a good one.

Their real errors do not show that: they measure much the same model, and differ by the luck of the splits.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean

import numpy as np

from runner.compare.ranking.group import Entry, Group
from runner.compare.runs.competitor import Settings, gather
from runner.compare.runs.names import method_names
from runner.compare.statistics import LEVEL, corrected_variance, holm, t_test

DEFAULT_ESTIMATORS = ("kfold", "time_ordered")


@dataclass(frozen=True)
class Accuracy:
    """At the chosen k, over the samples of a known population."""

    bias: float  # the mean of the estimated error less the true one
    scatter: float | None  # the standard deviation of that difference
    regret: float  # the mean of the true error less that of the best k


@dataclass(frozen=True, eq=False)
class Estimator:
    name: str
    entry: Entry
    least_true: dict[int, float]  # by seed, the true error of the best k; empty where it is not known

    @property
    def is_default(self) -> bool:
        return self.entry.options["estimator"] in DEFAULT_ESTIMATORS

    def accuracy(self, convert: Callable[[float], float] = float) -> Accuracy | None:
        """`convert` takes a stored error to the units that are wanted."""
        if not self.least_true:
            return None
        chosen = [record["chosen"] for record in self.entry.records]
        misses = np.array([convert(at["estimated"]) - convert(at["true"]) for at in chosen if at["true"] is not None])
        scatter = float(misses.std(ddof=1)) if len(misses) > 1 else None
        return Accuracy(float(misses.mean()), scatter, fmean(self.regrets(convert).values()))

    def regrets(self, convert: Callable[[float], float] = float) -> dict[int, float]:
        """By seed."""
        return {
            run.seed: abs(convert(true) - convert(self.least_true[run.seed]))
            for run in self.entry.runs
            if (true := run.record["chosen"]["true"]) is not None
        }


@dataclass(frozen=True, eq=False)
class EstimatorStudy:
    """One method on one problem, under two estimators or more: by their regret, where that is known."""

    group: Group
    method: str
    estimators: list[Estimator]

    @property
    def is_whole_group(self) -> bool:
        """Whether the group holds no other models to compare."""
        return len(self.estimators) == len(self.group.entries)

    @property
    def is_ranked(self) -> bool:
        return _can_rank(self.estimators)

    @property
    def tied(self) -> list[Estimator]:
        """Those whose regret cannot be told from the least."""
        return [estimator for estimator in self.estimators if self.p_values.get(estimator.name, 0) >= LEVEL]

    @property
    def recommended(self) -> Estimator:
        """Of those that choose k as well as any, the one whose figure lies nearest the truth."""
        first = self.estimators[0]
        return min([first, *self.tied], key=_mean_squared_miss) if self.is_ranked else first

    @cached_property
    def p_values(self) -> dict[str, float]:
        """By name: a paired t test of each one's regret against the first's, with Holm's correction for all pairs."""
        if not self.is_ranked:
            return {}
        regrets = [estimator.regrets() for estimator in self.estimators]
        adjusted = holm([_paired_p(one, other) for one, other in combinations(regrets, 2)])
        return {estimator.name: p for estimator, p in zip(self.estimators[1:], adjusted, strict=False)}


def estimator_studies(group: Group) -> list[EstimatorStudy]:
    by_method = gather(group.entries, _apart_from_estimator)
    names = method_names([_apart_from_estimator(entries[0]) for entries in by_method])
    return [
        EstimatorStudy(group, name, _in_order(_estimators(entries)))
        for name, entries in zip(names, by_method, strict=True)
        if len(entries) > 1
    ]


def _apart_from_estimator(entry: Entry) -> Settings:
    return entry.runs[0].method_in("learner", "family", "selection", "assessment", "version")


def _estimators(entries: Sequence[Entry]) -> list[Estimator]:
    """The best k is sought on all the curves of a seed, since an estimator may have widened or cut its range."""
    least_true: dict[int, float] = {}
    for run in (run for entry in entries for run in entry.runs):
        if known := [point["true"] for point in run.record["curve"] if point["true"] is not None]:
            least_true[run.seed] = min(*known, least_true.get(run.seed, np.inf))
    names = method_names([entry.runs[0].method_in("estimator") for entry in entries], lead="estimator")
    return [Estimator(name, entry, least_true) for name, entry in zip(names, entries, strict=True)]


def _can_rank(estimators: Sequence[Estimator]) -> bool:
    """It takes the truth, and more than one sample."""
    return all(len(estimator.regrets()) > 1 for estimator in estimators)


def _in_order(estimators: list[Estimator]) -> list[Estimator]:
    return sorted(estimators, key=_by_regret if _can_rank(estimators) else _by_design)


def _by_regret(estimator: Estimator) -> tuple[float, str]:
    return fmean(estimator.regrets().values()), estimator.name


def _mean_squared_miss(estimator: Estimator) -> float:
    accuracy = estimator.accuracy()
    assert accuracy is not None and accuracy.scatter is not None
    return accuracy.bias**2 + accuracy.scatter**2


def _by_design(estimator: Estimator) -> tuple[bool, bool, int, str]:
    """With nothing to judge them by: no training rows scored, then the default, then the most splits averaged."""
    entry = estimator.entry
    return entry.optimistic, not estimator.is_default, -entry.record["resampling"]["splits"], estimator.name


def _paired_p(one: dict[int, float], other: dict[int, float]) -> float:
    differences = np.array([one[seed] - other[seed] for seed in one.keys() & other.keys()])
    return t_test(float(differences.mean()), corrected_variance(differences, 0)) if len(differences) > 1 else 1.0
