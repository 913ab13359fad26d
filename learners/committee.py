"""How a committee's outputs become one: by their classes, their rankings or their measures."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, get_args

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.contract import Grid, ModelPath
from learners.core.loss import TIE, CostLoss, DistanceLoss, LabelsLoss, Loss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.target import Classes
from learners.core.words import Inputs
from learners.core.wrapped import WrappedModel
from learners.fitting.targets import NUDGE, class_counts, imaginary_row, shares
from learners.store.parts import Part, check_array, check_indices

Combine = Literal["vote", "rank", "mean"]
MOST_VOTES = 1000


@dataclass(frozen=True, eq=False)
class Ballot(Part):
    kind: ClassVar[str] = "ballot"

    combine: Combine
    costs: Floats | None  # by which each member decides or ranks; None for regression
    imaginary: Floats  # the member that log loss adds to a vote

    @classmethod
    def of(cls, combine: Combine, sample: Sample, loss: Loss) -> "Ballot":
        if isinstance(loss, DistanceLoss | LabelsLoss):
            return cls(combine, None, np.zeros(sample.table.schema.n_outputs))
        deciding = loss if isinstance(loss, CostLoss) else CostLoss.zero_one(sample.table.schema.n_outputs)
        return cls(combine, deciding.weighted_costs.astype(np.float64), imaginary_row(class_counts(sample), loss))

    def count(self, outputs: Floats, votes: Ints | None = None) -> Floats:
        """From (members, rows, n_outputs) to (rows, n_outputs)."""
        outputs = outputs if votes is None else outputs.repeat(votes, axis=0)
        mean: Floats = outputs.mean(axis=0)
        if self.combine == "mean":
            return mean
        if self.costs is None:
            median: Floats = np.median(outputs, axis=0)
            return median
        loss, classes = CostLoss("costs", self.costs), np.arange(len(self.costs))
        merits = -np.einsum("mrt,tp->mrp", outputs, self.costs / max(np.abs(self.costs).max(), TIE))
        points = np.equal.outer(loss.decide(outputs), classes) if self.combine == "vote" else _borda(merits)
        # The members' mean measure settles a tie.
        tally = shares(points.sum(axis=0, dtype=np.float64), NUDGE * (1 + merits.mean(axis=0)) + self.imaginary)
        # The members have weighed the costs already. Where weighing the tally again would overturn it, make it certain.
        winner = CostLoss.zero_one(len(classes)).decide(tally)
        return np.where((loss.decide(tally) == winner)[:, None], tally, np.equal.outer(winner, classes))


def _borda(merits: Floats) -> Floats:
    """For each class, the share of pairs of classes that it wins; a tie is half a win."""
    n_classes = merits.shape[-1]
    wins = np.full(merits.shape, -0.5)
    for rival in range(n_classes):
        lead = merits - merits[..., rival, None]
        wins += (lead > TIE) + 0.5 * (np.abs(lead) <= TIE)
    wins /= max(n_classes * (n_classes - 1) / 2, 1)
    return wins


@dataclass(frozen=True, eq=False)
class CommitteeModel(WrappedModel):
    kind: ClassVar[str] = "committee"

    members: tuple[Predictor, ...]
    ballot: Ballot
    votes: Ints | None = None  # for each member; one each if not given

    def opinions(self, inputs: Inputs) -> Floats:
        return np.stack([member.predict_inputs(inputs) for member in self.members])

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return self.ballot.count(self.opinions(inputs), self.votes)

    def for_storage(self) -> Predictor:
        return replace(self, members=tuple(member.for_storage() for member in self.members))

    def importances(self, schema: Schema) -> Floats | None:
        """Of the members that can tell, by their votes."""
        found = [member.importances(schema) for member in self.members]
        votes = np.ones(len(found)) if self.votes is None else self.votes
        known = [own * each for own, each in zip(votes, found, strict=True) if each is not None]
        return shares(np.sum(known, axis=0)) if np.any(known) else None

    def check(self, schema: Schema) -> None:
        if not self.members or self.ballot.combine not in get_args(Combine):
            raise ValueError("the committee has no members, or no way to combine them")
        check_array("imaginary", self.ballot.imaginary, (schema.n_outputs,))
        if isinstance(schema.target, Classes):
            check_array("costs", self.ballot.costs, (schema.n_outputs, schema.n_outputs))
        if self.votes is not None:
            check_indices("votes", self.votes - 1, (len(self.members),), MOST_VOTES)
        for member in self.members:
            member.check(schema)


@dataclass(frozen=True, eq=False)
class GrowingCommittee(ModelPath):
    grid: Grid
    largest: CommitteeModel
    votes: Ints  # (k, members): none at all where k could not be fitted

    @classmethod
    def in_order(cls, grid: Grid, largest: CommitteeModel) -> "GrowingCommittee":
        """The first k members have a vote each."""
        n_members = len(largest.members)
        return cls(
            grid, largest, ((np.arange(n_members) < grid.k[:, None]) & (grid.k[:, None] <= n_members)).astype(np.int32)
        )

    @property
    def fitted(self) -> Flags:
        has_votes: Flags = self.votes.sum(axis=1) > 0
        return has_votes

    def predict(self, x: Floats) -> Floats:
        return self.predict_inputs(Inputs(x))

    def predict_inputs(self, inputs: Inputs) -> Floats:
        opinions = self.largest.opinions(inputs)
        return np.stack(
            [self.largest.ballot.count(opinions, votes if votes.any() else None) for votes in self.votes], axis=1
        )

    def at(self, position: int) -> Predictor:
        votes = self.votes[position]
        members = tuple(member for member, own in zip(self.largest.members, votes, strict=True) if own)
        return replace(self.largest, members=members, votes=votes[votes > 0])
