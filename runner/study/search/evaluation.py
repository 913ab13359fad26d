"""One fit for each split, scored at every k."""

import time
from collections import deque
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean, median

import numpy as np

from learners.core.arrays import Ints
from learners.core.contract import Grid, Learner, ModelPath
from learners.core.errors import BestkError
from learners.core.loss import Loss
from learners.core.sample import Sample
from runner.execution.pools import Pools
from runner.study.metrics.answers import Answers
from runner.study.search.blocks import Placed
from runner.study.search.model_size import bytes_of
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.own_search import OwnSearch, Searched
from runner.study.search.pooling import Pooled, sums_of
from runner.study.search.shortcut import Shortcut
from runner.study.search.splits import NumberedSplit, SharedSplits
from runner.study.search.tally import Scores, SplitSums, Tally
from runner.study.search.work import Attempt, Fit, Fitted, Kept, Outputs, Prediction, Scored, Scoring
from runner.study.seeds import Purpose


class NothingFittedError(BestkError):
    """No k could be fitted in every split."""


@dataclass(eq=False)
class Evaluation:
    """One learner on the shared splits, as far as it has come. Up to `keep_bytes` of models are kept for later."""

    learner: Learner
    grid: Grid
    splits: SharedSplits
    keep_bytes: float = 0
    refusal: BestkError | None = field(default=None, init=False)
    searched: Searched | None = field(default=None, init=False)
    _fresh: dict[int, Ints] = field(default_factory=dict, init=False)
    _kept: dict[int, Fitted] = field(default_factory=dict, init=False)
    _bytes_per_row: float = field(default=0, init=False)
    _test_to_train: list[float] = field(default_factory=list, init=False)
    _seconds: list[float] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        splits = self.splits
        self._tally = Tally(splits.weighed, splits.blocks, len(self.grid))
        self._pooled = Pooled.of(splits, len(self.grid))
        self._shortcut = Shortcut.of(self.learner, self.grid, splits, self.keep_bytes)
        if self._shortcut:
            self._shortcut.add_to(self._tally)
            self._test_to_train.append(1 / (self.n_splits - 1))

    @property
    def n_splits(self) -> int:
        return self._tally.n_splits + (len(self._pooled.held) if self._pooled else 0)

    @property
    def has_shortcut(self) -> bool:
        return self._shortcut is not None

    @property
    def n_models(self) -> int:
        """The first so many splits can give their model."""
        return len(self.searched.by_split) if self.searched else self.splits.count

    def models_of(self, split: NumberedSplit) -> ModelPath | Fit:
        """Or, if they were not kept, how to fit them again."""
        if self.searched:
            return self.searched.by_split[split.number]
        return self._kept[split.number].path if split.number in self._kept else self._fit(split)

    @property
    def has_scores(self) -> bool:
        return self._tally.n_splits > 0 and not self.refusal

    @property
    def test_to_train(self) -> float:
        return fmean(self._test_to_train)

    @property
    def fit_seconds(self) -> float:
        """Of a typical split, scaled to the whole sample."""
        return median(self._seconds or [np.inf])

    def scores(self) -> Scores:
        if self.refusal:
            raise NothingFittedError(str(self.refusal)) from self.refusal
        if not self.n_splits:
            raise NothingFittedError(
                "No split can both keep each group whole and train on earlier rows only. "
                "Leave out data.group or data.time, or use estimator=holdout."
            )
        return self._tally.scores()

    def out_of_sample(self, position: int, pools: Pools, numbers: Container[int] | None = None) -> OutOfSample:
        """Each row's output from the first split that held it out. A model that was not kept is fitted again.

        With `numbers`, the rows of other splits may be left out.
        """
        if self._shortcut:
            return self._shortcut.out_of_sample(position)
        metric = self.splits.metric
        if self.searched:
            return OutOfSample.joined(self._known(position)).decided(self.splits.sample.table, metric)
        fresh = {number: rows for number, rows in self._fresh.items() if numbers is None or number in numbers}
        kept = (Prediction(self._kept[n], metric, position, fresh[n], n) for n in fresh if n in self._kept)
        parts = list(pools.run_here(kept))
        if lost := fresh.keys() - self._kept.keys():
            pools.progress.start("Scoring the chosen model", len(lost))
            again = (split for split in islice(self.splits, max(lost) + 1) if split.number in lost)
            parts += pools.run(Prediction(self._fit(each), metric, position, each.fresh, each.number) for each in again)
        found = OutOfSample.joined(sorted(parts, key=lambda part: part.splits[0]))
        return found.decided(self.splits.sample.table, metric)

    def search(self, pools: Pools) -> Fitted:
        """All the splits at once, for a learner that is a search of its own. Returns its models of the whole sample."""
        assert isinstance(self.learner, OwnSearch)
        splits, started = self.splits, time.perf_counter()
        self.searched = self.learner.search(splits, self.grid, pools)
        seconds, fitted = (time.perf_counter() - started) / splits.count, self.searched.path.fitted
        for split, outputs in zip(splits, self.searched.outputs, strict=True):
            placed, found = splits.blocks.place(split.rows), Outputs(outputs, fitted)
            answers = Answers.of(outputs, Sample(splits.weighed.table, split.scored), split.rows)
            if self._pooled:
                self.add(split, placed, Scored(found, Kept(), seconds))
            else:
                losses = splits.metric.row_losses(answers, self._loss_in(split))
                self.add(split, placed, Scored(sums_of(losses, answers.weights, placed, fitted), Kept(), seconds))
        return Fitted(self.searched.path, splits.metric.loss_for(splits.sample), seconds * splits.count)

    def _known(self, position: int) -> Iterator[OutOfSample]:
        assert self.searched
        table, metric = self.splits.sample.table, self.splits.metric
        for split, outputs in zip(self.splits, self.searched.outputs, strict=True):
            if len(split.fresh):
                of_fresh = outputs[np.searchsorted(split.rows, split.fresh), position]
                yield OutOfSample.of(table, split.fresh, of_fresh, self._loss_in(split), metric, split.number)

    def _loss_in(self, split: NumberedSplit) -> Loss:
        return self.splits.metric.loss_for(Sample(self.splits.sample.table, split.train))

    def scoring(self, split: NumberedSplit, placed: Placed) -> Scoring:
        weights, n_blocks = self.splits.weighed.table.weights, len(placed.touched)
        return Scoring(self._fit(split), split.scored, weights, placed.within, n_blocks, bool(self._pooled))

    def add(self, split: NumberedSplit, placed: Placed, scored: Scored | BestkError) -> None:
        if isinstance(scored, BestkError):
            self.refusal = self.refusal or scored
            return
        if isinstance(scored.found, SplitSums):
            self._tally.add_split(split.rows, placed.touched, scored.found)
        elif self._pooled:
            self._pooled.add(split, placed, *scored.found, self._tally)
        n_trained = int(split.train.sum())
        self._test_to_train.append(int(split.scored.sum()) / n_trained)
        self._seconds.append(scored.fit_seconds * self.splits.sample.size / n_trained)
        if len(split.fresh):
            self._fresh[split.number] = split.fresh
            if self.keep_bytes and scored.kept.fitted:
                self._keep_if_small(split, scored.kept.fitted, n_trained)

    def _keep_if_small(self, split: NumberedSplit, fitted: Fitted, n_trained: int) -> None:
        """Only the first is measured, since that takes a while for an ensemble."""
        self._bytes_per_row = self._bytes_per_row or bytes_of(fitted.path) / n_trained
        share = max(len(split.fresh) / len(self.splits.sample.rows), 1 / self.splits.count)
        if self._bytes_per_row * n_trained < share * self.keep_bytes:
            self._kept[split.number] = fitted

    def _fit(self, split: NumberedSplit) -> Fit:
        seeds = self.splits.seeds.branch(Purpose.FIT, split.number)
        return Fit(self.learner, self.splits.metric, self.grid, seeds, split.train)


def evaluate(evaluations: Sequence[Evaluation], pools: Pools, label: str, stop: int | None = None) -> None:
    """Bring evaluations of the same splits up to `stop` of them, or to the last."""
    splits = evaluations[0].splits
    for evaluation in evaluations:
        if isinstance(evaluation.learner, OwnSearch) and not evaluation.searched:
            evaluation.search(pools)
    stop = splits.count if stop is None else stop
    starts = {evaluation: evaluation.n_splits for evaluation in evaluations if evaluation.n_splits < stop}
    if not starts:
        return
    pools.progress.start(label, sum(stop - start for start in starts.values()))
    waiting: deque[tuple[Evaluation, NumberedSplit, Placed]] = deque()

    def pieces() -> Iterator[Attempt[Scored]]:
        for split in islice(splits, min(starts.values()), stop):
            placed = splits.blocks.place(split.rows)
            for evaluation, start in starts.items():
                if split.number >= start and not evaluation.refusal:
                    waiting.append((evaluation, split, placed))
                    yield Attempt(evaluation.scoring(split, placed))

    for scored in pools.run(pieces()):
        evaluation, split, placed = waiting.popleft()
        evaluation.add(split, placed, scored)
