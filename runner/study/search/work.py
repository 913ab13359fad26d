"""What a worker does with one split. A piece holds counts and settings, never the table, so that it can travel."""

import time
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

import numpy as np

from learners.adapters.fit import fit_adapted
from learners.core.arrays import Flags, Floats, Ints
from learners.core.contract import Grid, Learner, ModelPath, spread_over
from learners.core.errors import BestkError
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.table import Table
from runner.execution.pools import Answer, Work
from runner.study.metrics.metric import Metric
from runner.study.metrics.score import Score
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tally import SplitSums
from runner.study.seeds import Seeds


class Fitted(NamedTuple):
    """A family of models, and the loss by which they decide."""

    path: ModelPath
    loss: Loss
    seconds: float

    def predict(self, position: int, table: Table, rows: Ints, metric: Metric, split: int = 0) -> OutOfSample:
        outputs = self.path.predict_at(position, table.inputs(rows))
        return OutOfSample.of(table, rows, outputs, self.loss, metric, split)

    def total(self, scored: Sample, metric: Metric) -> Floats:
        """(k,): the losses, summed over the sample."""
        total: Floats = metric.sums(self.path, self.loss, scored, np.zeros(len(scored.rows), np.intp), 1)[0]
        return total


@dataclass(frozen=True, eq=False)
class Fit:
    learner: Learner
    metric: Metric
    grid: Grid | None
    seeds: Seeds
    counts: Ints

    def run(self, table: Table) -> Fitted:
        train, started = Sample(table, self.counts), time.perf_counter()
        loss = self.metric.loss_for(train)
        path = fit_adapted(self.learner, train, loss, self.grid, self.seeds.rng())
        if isinstance(self.metric, Score) and self.grid is None and not self.learner.range_key:
            path = path.only(spread_over(len(path.grid), self.metric.most_members))
        return Fitted(path, loss, time.perf_counter() - started)


@dataclass(frozen=True)
class Kept:
    """Models that save a refit once k is chosen. They do not travel: another process hands back nothing."""

    fitted: Fitted | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Kept, ()


class Outputs(NamedTuple):
    values: Floats  # (rows, k, n_outputs)
    fitted: Flags  # (k,)


class Scored(NamedTuple):
    found: SplitSums | Outputs
    kept: Kept
    fit_seconds: float


@dataclass(frozen=True, eq=False)
class Scoring:
    fit: Fit
    counts: Ints  # for each table row, as are the weights
    weights: Floats | None
    blocks: Ints  # for each scored row
    n_blocks: int
    is_pooled: bool = False  # with other splits, so that the outputs are wanted rather than their sums

    def run(self, table: Table) -> Scored:
        fitted, scored = self.fit.run(table), Sample(table, self.counts).weighted(self.weights)
        return Scored(self._found(fitted, scored), Kept(fitted), fitted.seconds)

    def _found(self, fitted: Fitted, scored: Sample) -> SplitSums | Outputs:
        if self.is_pooled:
            return Outputs(fitted.path.predict_inputs(scored.table.inputs(scored.rows)), fitted.path.fitted)
        sums = self.fit.metric.sums(fitted.path, fitted.loss, scored, self.blocks, self.n_blocks)
        weights = np.bincount(self.blocks, scored.weights[scored.rows]).astype(np.float64, copy=False)
        return SplitSums.of(sums, weights, fitted.path.fitted)


@dataclass(frozen=True, eq=False)
class Prediction:
    source: Fit | Fitted
    metric: Metric
    position: int
    rows: Ints
    split: int

    def run(self, table: Table) -> OutOfSample:
        fitted = self.source.run(table) if isinstance(self.source, Fit) else self.source
        return fitted.predict(self.position, table, self.rows, self.metric, self.split)


@dataclass(frozen=True, eq=False)
class Summing:
    fitted: Fitted
    metric: Metric
    sample: Sample
    rows: Ints

    def run(self, table: Table) -> Floats:
        counts = np.zeros_like(self.sample.counts)
        counts[self.rows] = self.sample.counts[self.rows]
        return self.fitted.total(Sample(self.sample.table, counts), self.metric)


@dataclass(frozen=True, eq=False)
class Attempt(Generic[Answer]):
    """Hands back a learner's refusal in place of its answer, so that the other candidates can go on."""

    work: Work[Answer]

    def run(self, table: Table) -> Answer | BestkError:
        try:
            return self.work.run(table)
        except BestkError as refusal:
            return refusal
