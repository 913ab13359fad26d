"""Several labels: a two-class model for each, all of one complexity k."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import ClassVar

import numpy as np

from learners.adapters.amounts import Fitting
from learners.core.arrays import Flags, Floats, Ints
from learners.core.contract import Grid, Measure, ModelPath, spread_over
from learners.core.loss import LabelsLoss, Loss
from learners.core.predictor import Coefficient, Predictor
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.table import Table
from learners.core.target import Classes, Labels
from learners.core.words import Inputs
from learners.core.wrapped import WrappedModel, WrappedPath

YES = 1


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelsGrid(Grid):
    """Each label has members of its own, as each tree has its own sizes. At k it gives the largest not beyond k."""

    own: tuple[Grid, ...]
    positions: Ints  # (labels, k): in each label's own grid

    def only(self, positions: Ints) -> "LabelsGrid":
        return replace(self, k=self.k[positions], positions=self.positions[:, positions])


@dataclass(frozen=True, eq=False)
class EachLabel(WrappedModel):
    kind: ClassVar[str] = "each_label"

    members: tuple[Predictor, ...]

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return np.column_stack([member.predict_inputs(inputs)[:, YES] for member in self.members])

    def check(self, schema: Schema) -> None:
        if not isinstance(schema.target, Labels) or len(self.members) != schema.n_outputs:
            raise ValueError("the model does not have a member for each label")
        for member, own in zip(self.members, _schemas(schema), strict=True):
            member.check(own)

    def for_storage(self) -> Predictor:
        return EachLabel(tuple(member.for_storage() for member in self.members))

    @property
    def is_one_tree(self) -> bool:
        """For each label."""
        return all(member.is_one_tree for member in self.members)

    def importances(self, schema: Schema) -> Floats | None:
        found = [member.importances(own) for member, own in zip(self.members, _schemas(schema), strict=True)]
        if not (known := [shares for shares in found if shares is not None]):
            return None
        total: Floats = np.sum(known, axis=0)
        return total / (total.sum() or 1)

    def linear_terms(self, schema: Schema) -> list[Coefficient] | None:
        """Each member's are those of its positive class, which is to have the label."""
        by_label = [
            [replace(term, label=own.target.name) for term in member.linear_terms(own) or ()]
            for member, own in zip(self.members, _schemas(schema), strict=True)
        ]
        return [term for rank in zip_longest(*by_label) for term in rank if term] or None


@dataclass(frozen=True, eq=False)
class LabelPaths(WrappedPath):
    grid: LabelsGrid
    paths: tuple[ModelPath, ...]  # each at its label's own grid

    @property
    def fitted(self) -> Flags:
        fitted: Flags = np.all([path.fitted[positions] for path, positions in self._each()], axis=0)
        return fitted

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return np.stack([path.predict_inputs(inputs)[:, positions, YES] for path, positions in self._each()], axis=-1)

    def at(self, position: int) -> Predictor:
        return EachLabel(tuple(path.at(int(positions[position])) for path, positions in self._each()))

    def only(self, positions: Ints) -> "LabelPaths":
        return LabelPaths(self.grid.only(positions), self.paths)

    def unwrapped(self, sample: Sample) -> Sequence[tuple[ModelPath, Sample]]:
        return [(path.only(at), own) for (path, at), own in zip(self._each(), by_label(sample), strict=True)]

    def sum_losses(self, scored: Sample, loss: Loss, blocks: Ints, n_blocks: int) -> Floats:
        assert isinstance(loss, LabelsLoss)
        if loss.name == "subset":
            return super().sum_losses(scored, loss, blocks, n_blocks)
        sums = [
            path.sum_losses(own, loss.each, blocks, n_blocks)[:, positions]
            for (path, positions), own in zip(self._each(), by_label(scored), strict=True)
        ]
        mean: Floats = np.mean(sums, axis=0)
        return mean

    def _each(self) -> "zip[tuple[ModelPath, Ints]]":
        return zip(self.paths, self.grid.positions, strict=True)


def fit_each_label(fit: Fitting, sample: Sample, loss: LabelsLoss, grid: Grid | None, measure: Measure) -> ModelPath:
    samples = by_label(sample)
    if isinstance(grid, LabelsGrid):
        return LabelPaths(grid, tuple(fit(each, loss.each, own) for each, own in zip(samples, grid.own, strict=True)))
    return _on_one_axis([fit(each, loss.each, grid) for each in samples], measure)


def by_label(sample: Sample) -> list[Sample]:
    return [Sample(table.weighted(sample.table.weights), sample.counts) for table in sample.table.shared(_tables)]


def _on_one_axis(paths: Sequence[ModelPath], measure: Measure) -> LabelPaths:
    sign = 1 if measure.simpler == "lower" else -1
    axis = np.unique(np.concatenate([sign * path.grid.k for path in paths]))
    if len(axis) > max(len(path.grid) for path in paths):  # else it is one label's own range, or the user's
        axis = axis[spread_over(len(axis))]
    kept, positions = [], []
    for path in paths:
        wanted = (np.searchsorted(sign * path.grid.k, axis, side="right") - 1).clip(0)
        used, position = np.unique(wanted, return_inverse=True)
        kept.append(path.only(used))
        positions.append(position)
    grid = LabelsGrid(sign * axis, own=tuple(path.grid for path in kept), positions=np.array(positions))
    return LabelPaths(grid, tuple(kept))


def _schemas(schema: Schema) -> list[Schema]:
    assert isinstance(schema.target, Labels)
    spelt = zip(schema.target.labels, schema.target.spellings, strict=True)
    return [replace(schema, target=Classes(label, spelling, spelling[YES])) for label, spelling in spelt]


def _tables(table: Table) -> list[Table]:
    columns = zip(_schemas(table.schema), table.y.T, strict=True)
    return [replace(table, schema=schema, y=flags.astype(np.int32)) for schema, flags in columns]
