"""Every choice behind an ensemble, as a function of the out-of-sample answers that may be looked at."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from learners.committee import Ballot
from learners.core.arrays import Flags, Floats, Ints
from learners.core.loss import BrierLoss, DistanceLoss, LabelsLoss, LogLoss, Loss
from learners.core.sample import Sample
from learners.core.target import Classes
from learners.uncertainty.calibration import Blend
from runner.study.ensemble.greedy import greedy_order
from runner.study.search.curve import first_least
from runner.study.search.splits import NumberedSplit, SharedSplits
from runner.study.seeds import Purpose

PARTS, STEPS = 5, 16
MOST_CELLS = 60_000  # of one member's outputs, that a choice of votes looks at


class Setting(NamedTuple):
    """How one member is used: its k, and the blend that makes its probabilities true."""

    position: int
    blend: Blend | None

    def of(self, outputs: Floats) -> Floats:
        """From (rows, k, n_outputs) to (rows, n_outputs)."""
        return self.blend.apply(outputs[:, self.position]) if self.blend else outputs[:, self.position]


@dataclass(frozen=True, eq=False)
class Judges:
    """The rows that some splits score, split after split, in parts. Each part is answered by the others' choices."""

    sample: Sample
    rows: Ints
    splits: Ints
    parts: Ints
    is_unseen: Flags  # the whole-sample bootstrap also scores rows that it trained on
    loss: Loss  # by which choices are made

    @classmethod
    def of(cls, shared: SharedSplits, splits: list[NumberedSplit]) -> "Judges":
        sample = shared.sample
        part_of_row = np.zeros(sample.table.n_rows, np.intp)
        if len(splits) >= PARTS:
            for split in splits:
                part_of_row[split.fresh] = split.number % PARTS
        else:
            part_of_row[sample.rows] = shared.seeds.rng(Purpose.ENSEMBLE).integers(PARTS, size=sample.n_units)[
                sample.units
            ]
        rows = np.concatenate([split.rows for split in splits])
        is_unseen = np.concatenate([split.train[split.rows] == 0 for split in splits])
        numbers = np.repeat([split.number for split in splits], [len(split.rows) for split in splits])
        return cls(sample, rows, numbers, part_of_row[rows], is_unseen, _smooth(shared.metric.loss_for(sample), sample))

    @cached_property
    def views(self) -> list[Ints]:
        """Positions in `rows`: what each part's choices may look at, and last what the delivered model's may."""
        return [np.flatnonzero(self.is_unseen & (self.parts != part)) for part in range(PARTS + 1)]

    def settings(self, outputs: Floats, fitted: Flags) -> list[Setting]:
        """For each view, from one member's outputs (rows, k, n_outputs)."""
        y, weights = self.sample.table.y[self.rows], self.sample.weights[self.rows]
        with np.errstate(over="ignore", invalid="ignore"):
            losses = self.loss.per_row(outputs, y[:, None]) * weights[:, None]
        has_classes = isinstance(self.sample.table.schema.target, Classes)

        def setting(view: Ints) -> Setting:
            position = int(first_least(np.where(fitted, losses[view].sum(axis=0), np.nan), 0))
            if not (has_classes and len(view)):
                return Setting(position, None)
            return Setting(position, Blend.learnt(outputs[view, position], y[view], weights[view], LogLoss()))

        return [setting(view) for view in self.views]

    def order(self, opinions: Floats, view: Ints) -> list[int]:
        """The members as they join, from `opinions` (members, rows, n_outputs)."""
        view = view[:: 1 + len(view) * opinions.shape[2] // MOST_CELLS]
        y, weights = self.sample.table.y[self.rows[view], None], self.sample.weights[self.rows[view]]

        def errors(outputs: Floats) -> Floats:
            totals: Floats = np.einsum("rm,r->m", self.loss.per_row(outputs, y), weights)
            return totals

        return greedy_order(opinions[:, view], Ballot.of("mean", self.sample, self.loss), errors, STEPS)


def votes_by_size(order: list[int], sizes: Floats, n_members: int) -> Ints:
    """(sizes, members): how often each has joined, just before one more than that many different ones would have."""
    votes = np.cumsum(np.eye(n_members, dtype=np.int32)[order], axis=0, dtype=np.int32)
    return votes[np.searchsorted(np.count_nonzero(votes, axis=1), sizes, side="right") - 1]


def _smooth(loss: Loss, sample: Sample) -> Loss:
    """A count of mistakes is too coarse to choose by. True probabilities serve every loss for classes."""
    if isinstance(loss, DistanceLoss):
        return loss
    return LabelsLoss.named("brier") if isinstance(loss, LabelsLoss) else BrierLoss(sample.table.schema.n_outputs)
