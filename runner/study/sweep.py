"""One fit for each split, scored at every k."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.contract import Grid, Learner, ModelPath
from learners.core.errors import BestkError
from learners.core.loss import Loss
from learners.core.sample import Sample
from runner.execution.executor import Workers
from runner.progress import Progress
from runner.study import jobs
from runner.study.estimators import Estimator, LeaveOneOut
from runner.study.seeds import Purpose, Seeds
from runner.study.tally import Blocks, Losses, Placed, Tally

# Models and outputs held until k is chosen. What does not fit is computed again.
KEPT_BYTES = 400e6


class NothingFittedError(BestkError):
    """No k could be fitted in every split."""


class HeldOut(NamedTuple):
    """For each row, the output of a model that never saw it."""

    rows: Ints
    outputs: Floats

    @classmethod
    def joined(cls, parts: Iterable["HeldOut"]) -> "HeldOut":
        rows, outputs = zip(*parts, strict=True)
        return cls(np.concatenate(rows), np.concatenate(outputs))


@dataclass(frozen=True, eq=False)
class Bench:
    """Where the fits run, and who is told about them."""

    workers: Workers
    progress: Progress
    threads: int = 1  # for what must be done in this process


@dataclass(frozen=True, eq=False)
class Sweep:
    learner: Learner
    loss: Loss
    grid: Grid
    estimator: Estimator
    sample: Sample
    seeds: Seeds
    blocks: Blocks

    def run(self, bench: Bench, label: str, keep: bool = False) -> "Swept":
        """With `keep`, hold on to what makes `Swept.held_out` nearly free."""
        n_splits = self.estimator.n_splits(self.sample)
        tally = Tally(self.sample, self.blocks, len(self.grid), n_splits)
        bench.progress.start(label, n_splits)
        if (chunks := self._shortcut()) is not None:
            return self._tally_chunks(chunks, tally, bench)
        return self._tally_splits(tally, bench, KEPT_BYTES * keep, n_splits)

    def _tally_splits(self, tally: Tally, bench: Bench, budget: float, n_splits: int) -> "Swept":
        waiting: deque[tuple[Ints, Placed, Ints, int]] = deque()

        def scorings() -> Iterator[jobs.Scoring]:
            for fit, rows, fresh in self._fits(track_fresh=budget > 0):
                placed = self.blocks.place(rows)
                waiting.append((rows, placed, fresh, int(fit.split.train.sum())))
                share = max(len(fresh) / len(self.sample.rows), 1 / n_splits) if len(fresh) else 0
                yield jobs.Scoring(fit, placed.within, len(placed.touched), budget * share)

        kept: dict[int, tuple[Ints, ModelPath | None]] = {}
        ratios, seconds = [], []
        for number, (score, answer, fit_seconds) in enumerate(bench.workers.map(jobs.score, scorings())):
            rows, placed, fresh, n_trained = waiting.popleft()
            tally.add_split(rows, placed.touched, score)
            ratios.append(score.weights.sum() / n_trained)
            seconds.append(fit_seconds * self.sample.size / n_trained)
            if len(fresh):
                kept[number] = fresh, answer.path
            bench.progress.advance()
        if not ratios:
            raise NothingFittedError(
                "No split can both keep each group whole and train on earlier rows only. "
                "Leave out data.group or data.time, or use estimator=holdout."
            )
        held_out = partial(self._ask, kept, bench)
        return Swept(self, tally.losses(), len(ratios), fmean(ratios), median(seconds), held_out)

    def _fits(self, track_fresh: bool) -> Iterator[tuple[jobs.Fit, Ints, Ints]]:
        """Each split's fit, its scored rows, and those of them that it is the first to hold out."""
        unseen = np.full(self.sample.table.n_rows, track_fresh)
        for number, split in enumerate(self.estimator.splits(self.sample, self.seeds.rng(Purpose.SPLITS))):
            rows = (split.scored > 0).nonzero()[0]
            fresh = rows[unseen[rows] & (split.train[rows] == 0)] if track_fresh else rows[:0]
            unseen[fresh] = False
            yield (
                jobs.Fit(self.learner, self.loss, self.grid, self.seeds.branch(Purpose.FIT, number), split),
                rows,
                fresh,
            )

    def _ask(self, kept: dict[int, tuple[Ints, ModelPath | None]], bench: Bench, position: int) -> HeldOut:
        x, lost = self.sample.table.x, [number for number, (_, path) in kept.items() if path is None]
        outputs = {n: path.at(position).predict(x[rows]) for n, (rows, path) in kept.items() if path is not None}
        if lost:
            bench.progress.start("Scoring the chosen model", len(lost))
            fits = zip(range(lost[-1] + 1), self._fits(track_fresh=False), strict=False)
            again = (
                jobs.Prediction(fit, position, kept[n][0]) for n, (fit, _, _) in fits if n in kept and n not in outputs
            )
            for number, output in zip(lost, bench.workers.map(jobs.predict, again), strict=True):
                outputs[number] = output
                bench.progress.advance()
        return HeldOut.joined(HeldOut(rows, outputs[number]) for number, (rows, _) in kept.items())

    def _shortcut(self) -> Iterator[Floats] | None:
        if not may_shortcut(self.learner, self.estimator, self.sample):
            return None
        return self.learner.leave_one_out(self.sample, self.loss, self.grid)

    def _tally_chunks(self, chunks: Iterator[Floats], tally: Tally, bench: Bench) -> "Swept":
        table, n_rows = self.sample.table, len(self.sample.rows)
        is_small = 8 * n_rows * len(self.grid) * table.schema.n_outputs < KEPT_BYTES
        kept, start = [], 0
        for outputs in chunks:
            rows, start = self.sample.rows[start : start + len(outputs)], start + len(outputs)
            fitted = np.isfinite(outputs[..., 0].sum(axis=0))
            tally.add_rows(rows, self.loss.per_row(outputs, table.y[rows, None]), fitted)
            kept += [outputs] * is_small
            bench.progress.advance(len(rows))

        def held_out(position: int) -> HeldOut:
            columns = [outputs[:, position].copy() for outputs in kept or self._shortcut() or ()]
            return HeldOut(self.sample.rows, np.concatenate(columns))

        return Swept(self, tally.losses(), n_rows, 1 / (n_rows - 1), np.inf, held_out)


@dataclass(frozen=True, eq=False)
class Swept:
    sweep: Sweep
    losses: Losses
    n_splits: int
    test_to_train: float
    fit_seconds: float  # of a typical split, scaled to the whole sample
    held_out: Callable[[int], HeldOut]  # at a position, from the first split that held each row out


def may_shortcut(learner: Learner, estimator: Estimator, sample: Sample) -> bool:
    """Whether leave-one-out can be asked of the learner in one go, rather than refitted row by row."""
    has_shortcut = type(learner).leave_one_out is not Learner.leave_one_out
    return has_shortcut and isinstance(estimator, LeaveOneOut) and sample.n_units == len(sample.rows)
