"""Naive Bayes on the k best columns: a running sum of their evidence gives every k."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.cells import slices, sums_by
from learners.core.contract import Grid, ModelPath
from learners.core.predictor import Predictor
from learners.core.schema import Schema
from learners.fitting.targets import shares, softmax
from learners.naive_bayes.tallies import Tallies
from learners.store.parts import check_array, check_indices

# Merits are compared to this many decimals, so that the order of summation ranks no column.
MERIT_DECIMALS = 6


def ranking(merit: Floats) -> Ints:
    """The best column first; of equal ones, the earlier."""
    return np.argsort(-merit.round(MERIT_DECIMALS), axis=-1, kind="stable")


def posteriors(class_rows: Floats, ranked_evidence: Floats, k: Floats, floor: Floats) -> Floats:
    """(rows, k, classes). `class_rows` and `floor` are the same for all rows, or have a line for each."""
    n_rows, n_columns, n_classes = ranked_evidence.shape
    sums = np.empty((n_rows, n_columns + 1, n_classes), order="F")
    with np.errstate(divide="ignore"):
        sums[:, 0] = np.log(class_rows)
    sums[:, 1:] = ranked_evidence
    np.cumsum(sums, axis=1, out=sums)
    outputs = softmax(sums.T.take(np.minimum(k, n_columns).astype(np.intp), axis=1).T)
    return shares(outputs, floor[..., None, :]) if floor.any() else outputs


@dataclass(frozen=True, eq=False)
class NaiveBayesModel(Predictor):
    kind: ClassVar[str] = "naive_bayes"

    tallies: Tallies
    best: Ints  # positions in the tallies' columns, the best first
    floor: Floats

    def predict(self, x: Floats) -> Floats:
        return self.predict_with(x, np.array([float(len(self.best))]))[:, 0]

    def predict_with(self, x: Floats, k: Floats) -> Floats:
        outputs = np.empty((len(x), len(k), len(self.floor)))
        for part in slices(len(x), 8 * x.shape[1] * len(self.floor)):
            evidence = self.tallies.evidence(x[part])[:, self.best]
            outputs[part] = posteriors(self.tallies.class_rows, evidence, k, self.floor)
        return outputs

    def log_odds(self, x: Floats) -> Floats:
        """(rows, classes), up to a constant for each row."""
        sums = np.empty((len(x), len(self.floor)))
        for part in slices(len(x), 8 * x.shape[1] * len(self.floor)):
            sums[part] = self.tallies.evidence(x[part])[:, self.best].sum(axis=1)
        with np.errstate(divide="ignore"):
            return sums + np.log(self.tallies.class_rows)

    def check(self, schema: Schema) -> None:
        self.tallies.check(schema)
        check_indices("best", self.best, (None,), len(self.tallies.merit))
        check_array("floor", self.floor, (schema.n_outputs,))

    def merits(self, schema: Schema) -> Floats:
        """For each of `schema.names`; 0 where it is not used."""
        columns = np.concatenate([self.tallies.encoding.numeric, self.tallies.nominal])
        return sums_by(columns[self.best], np.maximum(self.tallies.merit[self.best], 0), len(schema.names))

    def importances(self, schema: Schema) -> Floats | None:
        merit = self.merits(schema)
        return merit / merit.sum() if merit.any() else None


@dataclass(frozen=True, eq=False)
class BestColumns(ModelPath):
    grid: Grid
    largest: NaiveBayesModel
    n_columns: int

    @property
    def fitted(self) -> Flags:
        return self.grid.k <= self.n_columns

    def predict(self, x: Floats) -> Floats:
        return self.largest.predict_with(x, self.grid.k)

    def at(self, position: int) -> Predictor:
        return NaiveBayesModel(
            self.largest.tallies, self.largest.best[: int(self.grid.k[position])], self.largest.floor
        )
