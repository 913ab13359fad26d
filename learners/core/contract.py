"""What a learner owes the runner: one fit that yields the whole family of models."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.loss import Loss
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.core.target import Task
from learners.core.words import Inputs

# Outputs held at once while scoring, so that memory does not grow with rows x k x classes.
CHUNK_CELLS = 2**21

# Where each member is dear to score, a default range of k is thinned to this many.
FEW_MEMBERS = 48

End = Literal["simplest", "most_complex"]


@dataclass(frozen=True)
class Measure:
    """What k means in one of a learner's families, and which values it can take."""

    noun: str  # as in "12 leaves" or "degree 3"
    simpler: Literal["lower", "higher"] = "lower"
    whole: bool = True
    least: float = 1
    most: float = float("inf")


@dataclass(frozen=True)
class Family:
    """The family that the user picked. No name means the learner's first, and no values its own range of k."""

    name: str | None = None
    values: tuple[float, ...] | None = None


@dataclass(frozen=True, eq=False)
class Grid:
    """The members of a family, simplest first, as the fit on all rows fixed them.

    `match` is what a resample goes by where that is not k itself: for pruned trees, alpha.
    """

    k: Floats
    match: Floats | None = None

    def __len__(self) -> int:
        return len(self.k)

    def only(self, positions: Ints) -> "Grid":
        return Grid(self.k[positions], None if self.match is None else self.match[positions])


def spread_over(n_members: int, most: int = FEW_MEMBERS) -> Ints:
    """Up to `most` positions: each of the first ones, where a curve moves fast, and ever fewer after them."""
    if n_members <= most:
        return np.arange(n_members)
    steps = np.arange(most)
    return steps + np.geomspace(1, n_members - most + 1, most).round().astype(np.intp) - 1


class ModelPath(ABC):
    """Every model of a family, fitted to one sample."""

    grid: Grid

    @property
    def fitted(self) -> Flags:
        """False where this sample could not give a model, as for 17 neighbours among 16 rows."""
        return np.ones(len(self.grid), np.bool_)

    @abstractmethod
    def predict(self, x: Floats) -> Floats:
        """(rows, k, n_outputs). Any finite filler will do where k is not fitted."""

    def predict_inputs(self, inputs: Inputs) -> Floats:
        """What the runner calls. Only models that read free text need more than `predict`."""
        return self.predict(inputs.x)

    @abstractmethod
    def at(self, position: int) -> Predictor:
        """One member, on its own and compact."""

    def predict_at(self, position: int, inputs: Inputs) -> Floats:
        """(rows, n_outputs): one member's. A path may know how to answer without making that member."""
        return self.at(position).predict_inputs(inputs)

    def only(self, positions: Ints) -> "ModelPath":
        """The members at these rising positions. A path may know how not to compute the others."""
        return SomeMembers(self.grid.only(positions), self, positions)

    def sum_losses(self, scored: Sample, loss: Loss, blocks: Ints, n_blocks: int) -> Floats:
        """(n_blocks, k): each row's loss times its weight. `blocks` has an entry for each of `scored.rows`.

        A path may know a quicker way than through its outputs.
        """
        table, sums = scored.table, np.zeros((n_blocks, len(self.grid)))
        chunk_rows = max(1, CHUNK_CELLS // (len(self.grid) * table.schema.n_outputs))
        for start in range(0, len(scored.rows), chunk_rows):
            rows = scored.rows[start : start + chunk_rows]
            losses = loss.per_row(self.predict_inputs(table.inputs(rows)), table.y[rows, None])
            np.add.at(sums, blocks[start : start + chunk_rows], losses * scored.weights[rows, None])
        return sums


@dataclass(frozen=True, eq=False)
class SomeMembers(ModelPath):
    grid: Grid
    whole: ModelPath
    positions: Ints

    @property
    def fitted(self) -> Flags:
        return self.whole.fitted[self.positions]

    def predict(self, x: Floats) -> Floats:
        return self.predict_inputs(Inputs(x))

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return self.whole.predict_inputs(inputs)[:, self.positions]

    def at(self, position: int) -> Predictor:
        return self.whole.at(int(self.positions[position]))

    def predict_at(self, position: int, inputs: Inputs) -> Floats:
        return self.whole.predict_at(int(self.positions[position]), inputs)


@dataclass(frozen=True, eq=False)
class SeparateModels(ModelPath):
    """The path of a family whose members share nothing. None stands for a k that could not be fitted."""

    grid: Grid
    models: Sequence[Predictor | None]
    n_outputs: int

    @property
    def fitted(self) -> Flags:
        return np.array([model is not None for model in self.models])

    def predict(self, x: Floats) -> Floats:
        outputs = np.zeros((len(x), len(self.models), self.n_outputs))
        for position, model in enumerate(self.models):
            if model is not None:
                outputs[:, position] = model.predict(x)
        return outputs

    def at(self, position: int) -> Predictor:
        model = self.models[position]
        if model is None:
            raise LookupError(f"k = {self.grid.k[position]:g} was not fitted")
        return model


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """Settings only, never fitted state. The fields of a subclass are the keys of its YAML file, and their schema."""

    tasks: ClassVar[tuple[Task, ...]] = ("classification", "regression")
    # Whether a fit costs about as much as one tree or less. If not, assessment spends fewer fits by default.
    is_quick: ClassVar[bool] = True
    # If not, `learners.adapters` gives it words as columns, and shifts its means to quantiles.
    reads_words: ClassVar[bool] = False
    fits_quantiles: ClassVar[bool] = False
    # Whether each k takes a fit of its own.
    fits_each_k: ClassVar[bool] = False

    family: Family = field(default_factory=Family)

    @property
    @abstractmethod
    def families(self) -> Mapping[str, Measure]:
        """The families that this learner offers, its default first."""

    @abstractmethod
    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        """With no grid, choose one for this sample; with a grid, answer at exactly its members.

        Each row counts for its `sample.weights`. The target is classes or an amount, never several labels.
        """

    def for_schema(self, schema: Schema) -> "Learner":
        """The learner that these settings stand for on such a table, where its columns change what k means."""
        return self

    def seconds(self, sample: Sample) -> float:
        """The rough cost of one fit and its scoring on one core, for the notice before long work. No result uses it."""
        return 1e-3 + 1e-7 * len(sample.rows) * len(sample.table.schema.columns)

    def works_when_asked(self, model: Predictor) -> bool:
        """Whether this model of the learner's does most of its work in predicting. If so it is asked little."""
        return False

    @property
    def is_random(self) -> bool:
        """Whether a fit draws from its generator. If not, counts give exactly what repeated rows would."""
        return False

    def wider(self, grid: Grid, end: End, sample: Sample) -> Grid | None:
        """A default grid extended past the end at which the least error lay; None where nothing lies beyond."""
        return None

    @property
    def range_key(self) -> str | None:
        """The key by which the user has fixed the values of k. None for a default range, which may be widened."""
        return None if self.family.values is None else "family.values"

    def goes_beyond(self, k: float, end: End, sample: Sample, loss: Loss) -> bool:
        """Whether the family has members past `k`, which is that end of a range that the user has fixed."""
        is_lowest = (end == "simplest") == (self.measure.simpler == "lower")
        return self.measure.least < k if is_lowest else k < self.measure.most

    def has_shortcut(self, sample: Sample) -> bool:
        """Whether `leave_one_out` serves this sample."""
        return type(self).leave_one_out is not Learner.leave_one_out

    def leave_one_out(self, sample: Sample, loss: Loss, grid: Grid) -> Iterator[Floats] | None:
        """A shortcut, where one exists, to what a fit without each of `sample.rows` would predict for that row.

        Yields (rows, k, n_outputs) chunk by chunk, with NaN where k cannot be fitted.
        """
        return None

    def capacity(self, path: ModelPath, sample: Sample) -> Floats | None:
        """For each k, the VC dimension or a stand-in for it. None where the family has no useful one."""
        return None

    @property
    def family_name(self) -> str:
        return self.family.name or next(iter(self.families))

    @property
    def measure(self) -> Measure:
        return self.families[self.family_name]

    def grid_of(self, default: Sequence[float] | Floats | Ints) -> Grid:
        """The user's values of k if there are any, else these; simplest first."""
        k = np.unique(np.asarray(default if self.family.values is None else self.family.values, np.float64))
        return Grid(k if self.measure.simpler == "lower" else k[::-1].copy())
