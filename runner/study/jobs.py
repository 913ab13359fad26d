"""What a worker does with one split. A job holds counts and settings, never the table, so that it can travel."""

import contextlib
import io
import pickle
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import Grid, Learner, ModelPath
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.table import Table
from runner.study.balance import charged, rebalanced, restated
from runner.study.estimators import Split
from runner.study.seeds import Seeds
from runner.study.tally import Score


@dataclass(frozen=True, eq=False)
class Fit:
    learner: Learner
    loss: Loss
    grid: Grid
    seeds: Seeds
    split: Split

    def path(self, table: Table) -> ModelPath:
        return self.learner.fit(Sample(table, self.split.train), self.taught(table), self.grid, self.seeds.rng())

    def taught(self, table: Table) -> Loss:
        return rebalanced(self.loss, Sample(table, self.split.train))


@dataclass(frozen=True, eq=False)
class Scoring:
    fit: Fit
    prices: Loss
    blocks: Ints  # for each scored row
    n_blocks: int
    keep_bytes: float  # the path is handed back if it is smaller than this


@dataclass(frozen=True, eq=False)
class Prediction:
    fit: Fit
    position: int
    rows: Ints


@dataclass(frozen=True)
class Kept:
    """A path that saves a refit once k is chosen. It does not travel: another process hands back nothing."""

    path: ModelPath | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Kept, ()


class Scored(NamedTuple):
    score: Score
    kept: Kept
    fit_seconds: float


def score(table: Table, job: Scoring) -> Scored:
    started = time.perf_counter()
    path, scored = job.fit.path(table), Sample(table, job.fit.split.scored)
    fit_seconds = time.perf_counter() - started
    sums = path.sum_losses(scored, charged(job.fit.taught(table), job.prices), job.blocks, job.n_blocks)
    weights = np.bincount(job.blocks, scored.counts[scored.rows]).astype(np.float64, copy=False)
    is_kept = job.keep_bytes > 0 and _bytes_of(path) < job.keep_bytes
    return Scored(Score.of(sums, weights, path.fitted), Kept(path if is_kept else None), fit_seconds)


def predict(table: Table, job: Prediction) -> Floats:
    outputs = job.fit.path(table).at(job.position).predict(table.x[job.rows])
    return restated(outputs, job.fit.taught(table), job.fit.loss)


class _WithoutTable(pickle.Pickler):
    def persistent_id(self, obj: object) -> str | None:
        return "table" if isinstance(obj, Table) else None


def _bytes_of(path: ModelPath) -> float:
    """Pickle finds the arrays of any object and, out of band, copies none of them."""
    stream, arrays = io.BytesIO(), list[pickle.PickleBuffer]()
    # A user's own estimator need not pickle.
    with contextlib.suppress(pickle.PicklingError, TypeError, AttributeError):
        _WithoutTable(stream, protocol=5, buffer_callback=arrays.append).dump(path)
        return stream.tell() + sum(memoryview(array).nbytes for array in arrays)
    return np.inf
