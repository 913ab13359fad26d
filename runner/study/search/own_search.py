"""A learner that is itself a search. It answers for all the shared splits at once, so that no fit is made twice."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

from learners.core.arrays import Floats
from learners.core.contract import Grid, Learner, ModelPath
from learners.core.sample import Sample
from runner.execution.pools import Pools
from runner.study.search.candidates import Candidate
from runner.study.search.splits import SharedSplits


class Tried(NamedTuple):
    """One of its candidates."""

    candidate: Candidate
    status: str  # as in the record's search entries
    k: float | None = None
    estimated: float | None = None
    shares: Floats | None = None  # (k,): of the votes, in each member of the family
    refusal: str | None = None


class Searched(NamedTuple):
    path: ModelPath
    outputs: list[Floats]  # for each split, (its rows, k, n_outputs), from choices that those rows had no part in
    tried: list[Tried]
    by_split: list[ModelPath]  # of the first few splits, from their training rows alone


@dataclass(frozen=True, kw_only=True)
class OwnSearch(Learner):
    @property
    @abstractmethod
    def grid(self) -> Grid: ...

    @abstractmethod
    def folds_for(self, sample: Sample) -> tuple[int, int]:
        """What `estimator=auto` comes to: the number of folds, and how many of them are scored."""

    @abstractmethod
    def search(self, splits: SharedSplits, grid: Grid, pools: Pools) -> Searched: ...
