"""A committee. Each member's own k, and the order in which members join, are chosen inside the training part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from learners.committee.model import Ballot, Combine, CommitteeModel, GrowingCommittee
from learners.core.arrays import Floats, Ints
from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.errors import BestkError
from learners.core.loss import CostLoss, Loss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.fitting.inner_splits import inner_splits
from learners.fitting.targets import class_counts, imaginary_row
from learners.majority import Constant

# Summed losses within this ratio are equal, but for rounding.
SAME_LOSS = 1 + 1e-9


@dataclass(frozen=True, kw_only=True)
class Committee(Learner):
    members: tuple[Learner, ...]
    combine: Combine = "mean"
    folds: Annotated[int, Ge(2)] = 5

    def __post_init__(self) -> None:
        if not self.members:
            raise BestkError("learner.members is empty. List some learners: 'learner.members=[tree,knn]'.")
        object.__setattr__(self, "tasks", tuple(dict.fromkeys(task for each in self.members for task in each.tasks)))

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"members": Measure("members")}

    @property
    def is_random(self) -> bool:
        return True

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        # A sample too small to divide has only its own rows to judge by.
        splits = inner_splits(sample, self.folds, rng) or [(sample, sample)]
        tuned = [_tune(learner, sample, splits, loss, rng) for learner in self._serving(sample)]
        members, opinions = zip(*tuned, strict=True)
        ballot, held_rows = self._ballot(sample, loss), np.concatenate([held.rows for _, held in splits])
        order = _greedy_order(np.stack(opinions), ballot, sample, held_rows, loss)
        largest = CommitteeModel(tuple(members[member] for member in order), ballot)
        return GrowingCommittee(grid or self.grid_of(np.arange(1, len(members) + 1)), largest)

    def seconds(self, sample: Sample) -> float:
        return 1e-3 + (self.folds + 2) * sum(learner.seconds(sample) for learner in self._serving(sample))

    def _serving(self, sample: Sample) -> list[Learner]:
        return [learner for learner in self.members if sample.table.schema.task in learner.tasks]

    def _ballot(self, sample: Sample, loss: Loss) -> Ballot:
        if sample.table.schema.classes is None:
            return Ballot(self.combine, None, np.zeros(1))
        costs = loss.costs if isinstance(loss, CostLoss) else CostLoss.zero_one(sample.table.schema.n_outputs).costs
        return Ballot(self.combine, costs.astype(np.float64), imaginary_row(class_counts(sample), loss))


def _tune(
    learner: Learner, sample: Sample, splits: Sequence[tuple[Sample, Sample]], loss: Loss, rng: np.random.Generator
) -> tuple[Predictor, Floats]:
    """The learner's best model on the whole sample, and the outputs at that k for the held-out rows."""
    path = learner.fit(sample, loss, None, rng)
    inner = [(learner.fit(train, loss, path.grid, rng), held) for train, held in splits]
    losses = sum(fit.sum_losses(held, loss, np.zeros(len(held.rows), np.intp), 1)[0] for fit, held in inner)
    is_usable = np.logical_and.reduce([path.fitted, *(fit.fitted for fit, _ in inner)])
    if is_usable.any():
        best = _first_least(np.where(is_usable, losses, np.inf))
        chosen, models = path.at(best), [fit.at(best) for fit, _ in inner]
    else:
        chosen, models = Constant.of(sample, loss), [Constant.of(train, loss) for train, _ in splits]
    outputs = [model.predict(sample.table.x[held.rows]) for model, (_, held) in zip(models, splits, strict=True)]
    return chosen, np.vstack(outputs)


def _greedy_order(opinions: Floats, ballot: Ballot, sample: Sample, rows: Ints, loss: Loss) -> list[int]:
    """At each step, the member with which the committee loses least; of equal ones, the first listed."""
    order: list[int] = []
    waiting = list(range(len(opinions)))
    while waiting:
        outputs = (ballot.count(opinions[[*order, member]]) for member in waiting)
        losses = [(loss.per_row(output, sample.table.y[rows]) * sample.counts[rows]).sum() for output in outputs]
        order.append(waiting.pop(_first_least(np.array(losses))))
    return order


def _first_least(losses: Floats) -> int:
    return int(np.argmax(losses <= max(losses.min(), losses.min() * SAME_LOSS)))
