"""Leave-one-out with no refits, for a learner that can tell what a fit without each row would have said."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from learners.adapters.fit import is_adapted
from learners.core.arrays import Flags, Floats, Ints
from learners.core.contract import Grid, Learner
from learners.core.loss import Loss
from learners.core.sample import Sample
from runner.study.resampling.estimator import Estimator
from runner.study.resampling.leave_one_out import LeaveOneOut
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.splits import SharedSplits
from runner.study.search.tally import Tally


def has_shortcut(learner: Learner, estimator: Estimator, sample: Sample) -> bool:
    return isinstance(estimator, LeaveOneOut) and sample.n_units == len(sample.rows) and learner.has_shortcut(sample)


@dataclass(eq=False)
class Shortcut:
    learner: Learner
    grid: Grid
    splits: SharedSplits
    is_kept: bool
    _kept: list[tuple[Ints, Floats]] = field(default_factory=list, init=False)
    _losses: dict[int, Loss] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, learner: Learner, grid: Grid, splits: SharedSplits, keep_bytes: float) -> "Shortcut | None":
        sample = splits.sample
        is_plain = not (splits.metric.compares_rows or is_adapted(learner, sample, splits.metric.loss))
        if not (is_plain and has_shortcut(learner, splits.estimator, sample)):
            return None
        if learner.leave_one_out(sample, splits.metric.loss, grid) is None:
            return None
        return cls(learner, grid, splits, 8 * len(sample.rows) * len(grid) * sample.table.schema.n_outputs < keep_bytes)

    def add_to(self, tally: Tally) -> None:
        y = self.splits.sample.table.y
        for rows, outputs in self._chunks():
            losses = np.empty(outputs.shape[:2])
            for among, loss in self._by_stratum(rows):
                losses[among] = loss.per_row(outputs[among], y[rows[among], None])
            tally.add_rows(rows, losses, np.isfinite(outputs[..., 0].sum(axis=0)))
            self._kept += [(rows, outputs)] * self.is_kept

    def out_of_sample(self, position: int) -> OutOfSample:
        found = OutOfSample.joined(
            OutOfSample.of(self.splits.sample.table, rows[among], outputs[among, position], loss, self.splits.metric)
            for rows, outputs in self._kept or self._chunks()
            for among, loss in self._by_stratum(rows)
        )
        order = np.argsort(found.rows)
        return OutOfSample._make(array[order] for array in found)._replace(splits=np.arange(len(order)))

    def _chunks(self) -> Iterator[tuple[Ints, Floats]]:
        sample, start = self.splits.sample, 0
        for outputs in self.learner.leave_one_out(sample, self.splits.metric.loss_for(sample), self.grid) or ():
            yield sample.rows[start : start + len(outputs)], outputs
            start += len(outputs)

    def _by_stratum(self, rows: Ints) -> Iterator[tuple[Flags, Loss]]:
        """How a fit without a row decides depends on that row only through its class."""
        sample = self.splits.sample
        strata = sample.table.schema.target.strata(sample.table.y[rows])
        for stratum, first in zip(*np.unique(strata, return_index=True), strict=True):
            if stratum not in self._losses:
                others = sample.where(np.arange(sample.table.n_rows) != rows[first])
                self._losses[stratum] = self.splits.metric.loss_for(others)
            yield strata == stratum, self._losses[stratum]
