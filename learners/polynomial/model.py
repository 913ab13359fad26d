"""A fitted polynomial, and the path of all degrees."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from learners.core.arrays import Flags, Floats
from learners.core.cells import slices
from learners.core.contract import Grid, ModelPath
from learners.core.predictor import Predictor
from learners.core.quiet import quiet_libraries
from learners.core.schema import Schema
from learners.core.target import Classes
from learners.fitting.targets import shares
from learners.polynomial.basis import Basis
from learners.store.parts import check_array

# Far outside the training rows a high degree is wild; its squared error must still be a number.
LARGEST_OUTPUT = 1e70


@dataclass(frozen=True, eq=False)
class PolynomialModel(Predictor):
    """Within a path, `coefficients` has an axis for k between those of the terms and the outputs."""

    kind: ClassVar[str] = "polynomial"

    basis: Basis
    coefficients: Floats
    floor: Floats | None  # None for regression
    limits: tuple[float, float] = (-LARGEST_OUTPUT, LARGEST_OUTPUT)  # of an amount

    def predict(self, x: Floats) -> Floats:
        outputs = np.empty((len(x), *self.coefficients.shape[1:]))
        with quiet_libraries():
            for part in slices(len(x), 4 * self.basis.width):
                outputs[part] = np.tensordot(self.basis.apply(x[part]), self.coefficients, 1)
        if self.floor is None:
            return np.clip(np.nan_to_num(outputs), *self.limits)
        return shares(shares(np.clip(np.nan_to_num(outputs), 1 / LARGEST_OUTPUT, LARGEST_OUTPUT)), self.floor)

    def check(self, schema: Schema) -> None:
        self.basis.check(schema)
        check_array("coefficients", self.coefficients, (self.basis.width, schema.n_outputs))
        if isinstance(schema.target, Classes):
            check_array("floor", self.floor, (schema.n_outputs,))
        check_array("limits", np.array(self.limits), (2,))


@dataclass(frozen=True, eq=False)
class Degrees(ModelPath):
    grid: Grid
    models: PolynomialModel
    highest: int

    @property
    def fitted(self) -> Flags:
        return self.grid.k <= self.highest

    def predict(self, x: Floats) -> Floats:
        return self.models.predict(x)

    def at(self, position: int) -> Predictor:
        basis = self.models.basis.up_to(int(self.grid.k[position]))
        return replace(self.models, basis=basis, coefficients=self.models.coefficients[: basis.width, position].copy())
