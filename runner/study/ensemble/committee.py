"""A learner made of searches. Each member's k, and the order in which members join, come from the training part."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from annotated_types import Ge

from learners.adapters.fit import seconds
from learners.committee import Ballot, Combine, CommitteeModel, GrowingCommittee
from learners.core.arrays import Floats
from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.loss import Loss, is_balanced
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.majority import Constant, Majority
from runner.execution.pools import Pools
from runner.study.ensemble.combination import Combination
from runner.study.ensemble.greedy import greedy_order
from runner.study.metrics.balanced import BalancedError
from runner.study.metrics.metric import Metric
from runner.study.resampling.holdout import Holdout
from runner.study.resampling.kfold import KFold
from runner.study.search.candidates import Candidate
from runner.study.search.evaluation import NothingFittedError
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.selection import Minimum
from runner.study.search.tuner import Tuner
from runner.study.seeds import Seeds


@dataclass(frozen=True, kw_only=True)
class Committee(Combination):
    members: tuple[Learner, ...]
    combine: Combine = "mean"
    folds: Annotated[int, Ge(2)] = 5

    def __post_init__(self) -> None:
        self._take_tasks_of(self.members, "members")

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"members": Measure("members")}

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        learners, ballot = self._serving(sample), Ballot.of(self.combine, sample, loss)
        grid = grid or self.grid_of(np.arange(1, len(learners) + 1))
        if sample.n_units < 2:  # nothing can be held out, and there is nothing to learn
            return GrowingCommittee.in_order(grid, CommitteeModel((Constant.of(sample, loss),) * len(learners), ballot))
        estimator = KFold(folds=min(self.folds, sample.n_units), repeats=1) if sample.table.time is None else Holdout()
        tuner = Tuner((), _metric_of(loss), estimator, Minimum(), Seeds(int(rng.integers(2**63))))
        members, outputs = zip(*(_tune(tuner, learner, sample) for learner in learners), strict=True)
        rows, weights = outputs[0].rows, tuner.metric.weigh(sample).weights[outputs[0].rows]

        def errors(combined: Floats) -> Floats:
            means: Floats = np.average(loss.per_row(combined, sample.table.y[rows, None]), 0, weights)
            return means

        order = greedy_order(np.stack([each.outputs for each in outputs]), ballot, errors, steps=None)
        return GrowingCommittee.in_order(grid, CommitteeModel(tuple(members[member] for member in order), ballot))

    def seconds(self, sample: Sample) -> float:
        return 1e-3 + (self.folds + 2) * sum(seconds(learner, sample) for learner in self._serving(sample))

    def _serving(self, sample: Sample) -> list[Learner]:
        schema = sample.table.schema
        return [learner.for_schema(schema) for learner in self.members if schema.target.task in learner.tasks]


def _metric_of(loss: Loss) -> Metric:
    return BalancedError(loss) if is_balanced(loss) else Metric(loss)


def _tune(tuner: Tuner, learner: Learner, sample: Sample) -> tuple[Predictor, OutOfSample]:
    """A member that cannot be fitted to so few rows gives the constant answer."""
    pools = Pools.inline(sample.table)
    try:
        tuned = replace(tuner, candidates=(Candidate(learner),)).run(sample, pools, keep=True)
    except NothingFittedError:
        tuned = replace(tuner, candidates=(Candidate(Majority()),)).run(sample, pools, keep=True)
    return tuned.model(), tuned.out_of_sample(pools)
