"""Trees whose outputs add up, and the families that one set of them gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import ClassVar, Literal

import numpy as np

from learners.core.arrays import Floats
from learners.core.contract import Grid, ModelPath
from learners.core.predictor import Predictor
from learners.core.schema import Schema
from learners.ensembles.joined import outputs_of_members
from learners.fitting.targets import shares, softmax
from learners.store.parts import check_array
from learners.tree.model import TreeModel, shares_of
from learners.tree.path import NestedTrees


@dataclass(frozen=True, eq=False)
class TreeSum(Predictor):
    kind: ClassVar[str] = "tree_sum"

    members: tuple[TreeModel, ...]
    combination: Literal["mean", "softmax"]
    floor: Floats | None = None  # added to a softmax, whose probabilities would otherwise sink without limit

    def predict(self, x: Floats) -> Floats:
        return self.staged(x, [len(self.members)])[:, 0]

    def staged(self, x: Floats, counts: Sequence[int]) -> Floats:
        """(rows, counts, n_outputs), from the first so many members; the counts rise."""
        x = np.require(x, np.float64, ["C", "W"])
        total = np.zeros((len(x), self.members[0].outputs.shape[1]))
        stages = np.empty((len(x), len(counts), total.shape[1]))
        of_each_member, n_added = chain.from_iterable(outputs_of_members(self.members[: counts[-1]], x)), 0
        for position, count in enumerate(counts):
            for outputs in islice(of_each_member, count - n_added):
                total += outputs
                n_added += 1
            stages[:, position] = total / n_added if self.combination == "mean" else softmax(total)
        return stages if self.floor is None else shares(stages, self.floor)

    def check(self, schema: Schema) -> None:
        if self.combination not in ("mean", "softmax") or not self.members:
            raise ValueError("the ensemble has no members, or no way to combine them")
        if self.floor is not None:
            check_array("floor", self.floor, (schema.n_outputs,))
        for member in self.members:
            if not isinstance(member, TreeModel):
                raise ValueError("a member of the ensemble is not a tree")
            member.check(schema)

    def importances(self, schema: Schema) -> Floats | None:
        return shares_of(np.sum([member.gains_by_column(schema) for member in self.members], axis=0))


@dataclass(frozen=True, eq=False)
class FirstMembers(ModelPath):
    """k is the number of members. Boosting that had nothing left to learn stays as it was."""

    grid: Grid
    whole: TreeSum

    def predict(self, x: Floats) -> Floats:
        return self.whole.staged(x, [int(count) for count in self.grid.k])

    def at(self, position: int) -> TreeSum:
        return replace(self.whole, members=self.whole.members[: int(self.grid.k[position])])


@dataclass(frozen=True, eq=False)
class MembersCut(ModelPath):
    """k is the depth at which every member is cut."""

    grid: Grid
    members: Sequence[NestedTrees]

    def predict(self, x: Floats) -> Floats:
        total = self.members[0].predict(x)
        for member in self.members[1:]:
            total += member.predict(x)
        return total / len(self.members)

    def at(self, position: int) -> TreeSum:
        return TreeSum(tuple(member.at(position) for member in self.members), "mean")
