"""Nested cross-validation: the whole tuning, repeated without the rows that then judge its choice."""

from dataclasses import dataclass, replace

import numpy as np

from learners.core.contract import ModelPath
from learners.core.sample import Sample
from learners.core.table import Table
from runner.execution.threads import InThisThread
from runner.progress import Progress
from runner.study.assessment import Nested
from runner.study.balance import rebalanced, restated
from runner.study.estimators import Split, one_pass
from runner.study.seeds import Purpose
from runner.study.sweep import Bench, HeldOut, NothingFittedError
from runner.study.tuning import Tuning


@dataclass(frozen=True, eq=False)
class _OuterFold:
    tuning: Tuning
    split: Split
    inner_folds: int
    has_choice: bool


def cross_validate(tuning: Tuning, sample: Sample, nesting: Nested, has_choice: bool, bench: Bench) -> HeldOut:
    outer, seeds = one_pass(sample, nesting.folds), tuning.seeds.branch(Purpose.ASSESSMENT)
    bench.progress.start("Assessing by nested cross-validation", outer.n_splits(sample))
    outer_folds = (
        _OuterFold(replace(tuning, seeds=seeds.branch(Purpose.FIT, number)), split, nesting.inner_folds, has_choice)
        for number, split in enumerate(outer.splits(sample, seeds.rng(Purpose.SPLITS)))
    )
    parts = []
    for part in bench.workers.map(_tune_and_predict, outer_folds):
        parts.append(part)
        bench.progress.advance()
    if not parts or any(part is None for part in parts):
        raise NothingFittedError(
            "assessment=nested splits each training part again, and these are too small to fit any k. "
            "Use assessment=bbc."
        )
    return HeldOut.joined(part for part in parts if part is not None)


def _tune_and_predict(table: Table, fold: _OuterFold) -> HeldOut | None:
    """None where the training part is too small to tune on."""
    train, rows = Sample(table, fold.split.train), np.flatnonzero(fold.split.scored)
    estimator, loss = fold.tuning.estimator.within(train, fold.inner_folds), fold.tuning.loss
    tuning = replace(fold.tuning, estimator=estimator, loss=rebalanced(loss, train))

    def held_out(path: ModelPath, position: int) -> HeldOut:
        return HeldOut(rows, restated(path.at(position).predict(table.x[rows]), tuning.loss, loss))

    if not fold.has_choice:
        path = tuning.fit(train)
        return held_out(path, 0) if path.fitted[0] else None
    if train.n_units < 2 or not tuning.estimator.n_splits(train):
        return None
    try:
        tuned = tuning.run(train, Bench(InThisThread(table), Progress()))
    except NothingFittedError:
        return None
    return held_out(tuned.path, tuned.position)
