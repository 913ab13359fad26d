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
from learners.core.table import Table
from runner.execution.executor import Workers
from runner.execution.threads import Threads
from runner.progress import Progress
from runner.study import jobs
from runner.study.balance import charged, rebalanced, restated, restated_without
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

    def losses(self, table: Table, loss: Loss) -> Floats:
        scored = Sample(table, np.bincount(self.rows, minlength=table.n_rows))
        return charged(loss, rebalanced(loss, scored)).per_row(self.outputs, table.y[self.rows])

    @classmethod
    def joined(cls, parts: Iterable["HeldOut"]) -> "HeldOut":
        rows, outputs = zip(*parts, strict=True)
        return cls(np.concatenate(rows), np.concatenate(outputs))


class _FirstHeldOut(NamedTuple):
    """The rows that a split was the first to hold out, and its path if that was kept."""

    rows: Ints
    path: ModelPath | None
    taught: Loss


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
        waiting: deque[tuple[Ints, Placed, Ints, int, Loss]] = deque()
        prices = self._prices()

        def scorings() -> Iterator[jobs.Scoring]:
            for fit, rows, fresh in self._fits(track_fresh=budget > 0):
                placed = self.blocks.place(rows)
                waiting.append((rows, placed, fresh, int(fit.split.train.sum()), fit.taught(self.sample.table)))
                share = max(len(fresh) / len(self.sample.rows), 1 / n_splits) if len(fresh) else 0
                yield jobs.Scoring(fit, prices, placed.within, len(placed.touched), budget * share)

        kept: dict[int, _FirstHeldOut] = {}
        ratios, seconds = [], []
        for number, (score, answer, fit_seconds) in enumerate(bench.workers.map(jobs.score, scorings())):
            rows, placed, fresh, n_trained, taught = waiting.popleft()
            tally.add_split(rows, placed.touched, score)
            ratios.append(score.weights.sum() / n_trained)
            seconds.append(fit_seconds * self.sample.size / n_trained)
            if len(fresh):
                kept[number] = _FirstHeldOut(fresh, answer.path, taught)
            bench.progress.advance()
        if not ratios:
            raise NothingFittedError(
                "No split can both keep each group whole and train on earlier rows only. "
                "Leave out data.group or data.time, or use estimator=holdout."
            )
        held_out = partial(self._ask, kept, bench)
        return Swept(self, tally.losses(), len(ratios), fmean(ratios), median(seconds), held_out)

    def _prices(self) -> Loss:
        """Balanced error is the mean of the classes' error rates among the rows scored, such as the latest."""
        if self.loss.name != "balanced":
            return self.loss
        scored = np.zeros(self.sample.table.n_rows, np.bool_)
        for split in self.estimator.splits(self.sample, self.seeds.rng(Purpose.SPLITS)):
            scored |= split.scored > 0
        return rebalanced(self.loss, self.sample.where(scored)) if scored.any() else self.loss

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

    def _ask(self, kept: dict[int, _FirstHeldOut], bench: Bench, position: int) -> HeldOut:
        x, lost = self.sample.table.x, [number for number, first in kept.items() if first.path is None]

        def ask(_: Table, job: tuple[Ints, ModelPath, Loss]) -> Floats:
            rows, path, taught = job
            return restated(path.at(position).predict(x[rows]), taught, self.loss)

        at_hand = {n: (rows, path, taught) for n, (rows, path, taught) in kept.items() if path is not None}
        with Threads().open(self.sample.table, bench.threads) as here:
            outputs = dict(zip(at_hand, here.map(ask, at_hand.values()), strict=True))
        if lost:
            bench.progress.start("Scoring the chosen model", len(lost))
            fits = zip(range(lost[-1] + 1), self._fits(track_fresh=False), strict=False)
            again = (
                jobs.Prediction(fit, position, kept[n].rows)
                for n, (fit, _, _) in fits
                if n in kept and n not in outputs
            )
            for number, output in zip(lost, bench.workers.map(jobs.predict, again), strict=True):
                outputs[number] = output
                bench.progress.advance()
        return HeldOut.joined(HeldOut(first.rows, outputs[number]) for number, first in kept.items())

    def _shortcut(self) -> Iterator[HeldOut] | None:
        if not may_shortcut(self.learner, self.estimator, self.sample):
            return None
        chunks = self.learner.leave_one_out(self.sample, self.loss, self.grid)
        return None if chunks is None else self._with_rows(chunks)

    def _with_rows(self, chunks: Iterator[Floats]) -> Iterator[HeldOut]:
        start = 0
        for outputs in chunks:
            rows, start = self.sample.rows[start : start + len(outputs)], start + len(outputs)
            yield HeldOut(rows, restated_without(outputs, rows, self.sample, self.loss))

    def _tally_chunks(self, chunks: Iterator[HeldOut], tally: Tally, bench: Bench) -> "Swept":
        table, n_rows = self.sample.table, len(self.sample.rows)
        is_small = 8 * n_rows * len(self.grid) * table.schema.n_outputs < KEPT_BYTES
        kept = []
        for rows, outputs in chunks:
            fitted = np.isfinite(outputs[..., 0].sum(axis=0))
            tally.add_rows(rows, self.loss.per_row(outputs, table.y[rows, None]), fitted)
            kept += [HeldOut(rows, outputs)] * is_small
            bench.progress.advance(len(rows))

        def held_out(position: int) -> HeldOut:
            columns = [outputs[:, position].copy() for _, outputs in kept or self._shortcut() or ()]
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
