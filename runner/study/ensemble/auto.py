"""`learner=auto`: a weighted mean of the best of a portfolio. k is the most learners that it may hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from learners.adapters.fit import seconds
from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.errors import BestkError
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.majority import Majority
from runner.execution.pools import Pools
from runner.study.ensemble.combination import Combination
from runner.study.ensemble.effort import EFFORTS, Level
from runner.study.ensemble.portfolio import PortfolioSearch
from runner.study.metrics.metric import Metric
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.some_folds import SomeFolds
from runner.study.search.blocks import Blocks
from runner.study.search.candidates import Candidate
from runner.study.search.own_search import OwnSearch, Searched, Tried
from runner.study.search.splits import SharedSplits
from runner.study.seeds import Seeds

MOST_MEMBERS = 8


@dataclass(frozen=True, kw_only=True)
class Auto(Combination, OwnSearch):
    candidates: tuple[Candidate, ...]
    effort: Level = "standard"
    most_rows: dict[str, int] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        self._take_tasks_of([candidate.learner for candidate in self.candidates], "candidates")

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"members": Measure("members", most=len(self.candidates))}

    @property
    def grid(self) -> Grid:
        return self.grid_of(np.arange(1, min(len(self.candidates), MOST_MEMBERS) + 1))

    def for_schema(self, schema: Schema) -> Learner:
        settled = tuple(replace(each, learner=each.learner.for_schema(schema)) for each in self.candidates)
        return replace(self, candidates=settled)

    def folds_for(self, sample: Sample) -> tuple[int, int]:
        return EFFORTS[self.effort].folds_for(sample)

    def search(self, splits: SharedSplits, grid: Grid, pools: Pools) -> Searched:
        reasons = {candidate: self._why_not(candidate, splits.sample) for candidate in self.candidates}
        if all(reasons.values()):
            raise BestkError("The table has too many rows for each of learner.candidates. Raise learner.most_rows.")
        serving = [candidate for candidate, reason in reasons.items() if not reason]
        searched = PortfolioSearch(splits, EFFORTS[self.effort], pools).run(serving, grid)
        found = {tried.candidate: tried for tried in searched.tried}
        tried = [found.get(each) or Tried(each, reason or "not_fitted") for each, reason in reasons.items()]
        return searched._replace(tried=tried)

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        """On splits of its own. A study calls `search` instead."""
        if sample.n_units < 2:  # nothing can be held out, and there is nothing to learn
            return Majority().fit(sample, loss, grid or self.grid, rng)
        folds, scored = self.folds_for(sample)
        estimator = SomeFolds(folds=folds, repeats=1, scored=scored) if sample.table.time is None else Holdout()
        splits = SharedSplits(estimator, sample, Metric(loss), Seeds(int(rng.integers(2**63))), Blocks(sample, 1, rng))
        return self.search(splits, grid or self.grid, Pools.inline(sample.table)).path

    def seconds(self, sample: Sample) -> float:
        costs = sorted(seconds(each.learner, sample) for each in self.candidates if not self._why_not(each, sample))
        effort = EFFORTS[self.effort]
        return 2e-3 + sum(costs[-effort.most_finalists(sample) :]) / (1 + 2 * effort.is_worth_racing(sample))

    def _why_not(self, candidate: Candidate, sample: Sample) -> str | None:
        if sample.table.schema.target.task not in candidate.learner.tasks:
            return "other_task"
        most_rows = self.most_rows.get(candidate.name, np.inf) * EFFORTS[self.effort].scale
        return "too_many_rows" if sample.size > most_rows else None
