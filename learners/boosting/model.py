"""Boosted trees as a model, and as the family of their first rounds."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from learners.boosting.trees import Trees
from learners.core.arrays import Floats, Ints
from learners.core.cells import slices
from learners.core.contract import Grid, ModelPath
from learners.core.predictor import Predictor
from learners.core.schema import Schema
from learners.core.target import Classes
from learners.fitting.encoding import Encoding
from learners.fitting.targets import shares, softmax
from learners.store.parts import Part, check_array, check_indices


@dataclass(frozen=True, eq=False)
class Link(Part):
    """From the trees' summed scores to a model's outputs."""

    kind: ClassVar[str] = "boosting_link"

    seen: Ints | None  # the classes that have a score; of two, only the second has. None for an amount
    floor: Floats  # (n_outputs,)
    centre: float = 0.0
    spread: float = 1.0
    is_logarithm: bool = False

    @property
    def n_scores(self) -> int:
        return 1 if self.seen is None or len(self.seen) == 2 else len(self.seen)

    def outputs(self, scores: Floats) -> Floats:
        if self.seen is None:
            return self.centre + self.spread * (np.exp(scores) if self.is_logarithm else scores)
        outputs = np.zeros((len(scores), len(self.floor)))
        if self.n_scores == 1:
            outputs[:, self.seen] = np.exp(-np.logaddexp(0, scores * [1, -1]))
        else:
            outputs[:, self.seen] = softmax(scores)
        return shares(outputs, self.floor)


@dataclass(frozen=True, eq=False)
class Boosted(Predictor):
    kind: ClassVar[str] = "boosted"

    encoding: Encoding
    trees: Trees
    link: Link

    def predict(self, x: Floats) -> Floats:
        return self.after([len(self.trees.roots)], x)[:, 0]

    def after(self, rounds: list[int], x: Floats) -> Floats:
        """(rows, rounds, n_outputs), for rising numbers of rounds."""
        from learners.boosting.walk import add_scores  # imports Numba

        outputs, n_scores = np.empty((len(x), len(rounds), len(self.link.floor))), self.link.n_scores
        for part in slices(len(x), self.encoding.n_columns + n_scores):
            cells = self.encoding.codes(x[part])
            scores = np.zeros((len(cells), n_scores))
            for position, (done, wanted) in enumerate(zip([0, *rounds], rounds, strict=False)):
                add_scores(self.trees, slice(done * n_scores, wanted * n_scores), cells, scores)
                outputs[part, position] = self.link.outputs(scores)
        return outputs

    def check(self, schema: Schema) -> None:
        self.encoding.check(schema)
        self.trees.check(self.encoding.n_columns)
        check_array("floor", self.link.floor, (schema.n_outputs,))
        if isinstance(schema.target, Classes):
            check_indices("seen", self.link.seen, (None,), schema.n_outputs)
        if not self.link.n_scores:
            raise ValueError("the trees score no class")

    def importances(self, schema: Schema) -> Floats | None:
        gains = np.bincount(self.encoding.sources[self.trees.column], self.trees.gain, len(schema.columns))
        return gains / gains.sum() if gains.any() else None


@dataclass(frozen=True, eq=False)
class Rounds(ModelPath):
    grid: Grid
    longest: Boosted

    def predict(self, x: Floats) -> Floats:
        return self.longest.after(self.grid.k.astype(int).tolist(), x)

    def at(self, position: int) -> Predictor:
        n_trees = int(self.grid.k[position]) * self.longest.link.n_scores
        return replace(self.longest, trees=self.longest.trees.first(n_trees))

    def only(self, positions: Ints) -> "Rounds":
        return Rounds(self.grid.only(positions), self.longest)
