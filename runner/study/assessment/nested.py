"""Nested cross-validation: the whole search, repeated without the rows that then judge its choice."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats
from learners.core.sample import Sample
from learners.core.table import Table
from runner.execution.pools import Pools
from runner.study.delivery import search_and_deliver
from runner.study.design.assessments import Nested
from runner.study.resampling.automatic import one_pass
from runner.study.resampling.estimator import Split
from runner.study.search.evaluation import NothingFittedError
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tuner import Tuner
from runner.study.seeds import Purpose

# Light nesting chooses on 60% of the rows and fits on 90%, so it is pessimistic where more rows help much. That shows
# in how far the inner estimates lie above the curve's. Set on the tuning cells of benchmarks/calibration.py.
SHARE_OF_INNER_EXCESS = 0.5


class OuterFolds(NamedTuple):
    """With the estimates, a later choice among runs can be nested too, and needs no refit."""

    outputs: OutOfSample
    estimates: Floats  # for each of those rows, its model's error on the inner splits, which never held that row


@dataclass(frozen=True, eq=False)
class _OuterFold:
    tuner: Tuner
    number: int
    split: Split
    inner_folds: int

    def run(self, table: Table) -> OuterFolds | None:
        """None where the training part is too small to tune on."""
        train, rows = Sample(table, self.split.train), np.flatnonzero(self.split.scored)
        tuner = replace(self.tuner, estimator=self.tuner.estimator.within(train, self.inner_folds))
        if train.n_units < 2 or not tuner.estimator.n_splits(train):
            return None
        try:
            tuned, delivered = search_and_deliver(tuner, train)
        except NothingFittedError:
            return None
        outputs = delivered.predict(table, rows, tuner.metric, self.number)
        return OuterFolds(outputs, np.full(len(rows), tuned.winner.scores.error[tuned.winner.position]))


def for_all_rows(nested: float, outer_folds: OuterFolds, least: float) -> float:
    """The error of light nesting, less what it owes to its small parts. `least` is the curve's, and too low."""
    excess = max(float(outer_folds.estimates.mean()) - least, 0)
    return max(nested - SHARE_OF_INNER_EXCESS * excess, min(nested, least))


def cross_validate(tuner: Tuner, sample: Sample, nesting: Nested, pools: Pools) -> OuterFolds:
    outer, seeds = one_pass(sample, nesting.folds), tuner.seeds.branch(Purpose.ASSESSMENT)
    pools.progress.start("Assessing by nested cross-validation", outer.n_splits(sample))
    answers = list(
        pools.run(
            _OuterFold(replace(tuner, seeds=seeds.branch(Purpose.FIT, number)), number, split, nesting.inner_folds)
            for number, split in enumerate(outer.splits(sample, seeds.rng(Purpose.SPLITS)))
        )
    )
    folds = [fold for fold in answers if fold]
    if not folds or len(folds) < len(answers):
        raise NothingFittedError(
            "assessment=nested splits each training part again, and these are too small to fit any k. "
            "Use assessment=bbc."
        )
    outputs, estimates = zip(*folds, strict=True)
    return OuterFolds(OutOfSample.joined(outputs).judged(sample.table, tuner.metric), np.concatenate(estimates))
