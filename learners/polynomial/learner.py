"""Least-squares polynomials. The terms come in order of degree, so one factorisation serves every degree."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Le

from learners.core.arrays import Floats, Ints
from learners.core.cells import row_keys
from learners.core.contract import Grid, Learner, Measure, ModelPath
from learners.core.loss import Loss
from learners.core.quiet import quiet_libraries
from learners.core.sample import Sample
from learners.core.target import Amount
from learners.fitting.encoding import encoded_width
from learners.fitting.ranges import extended
from learners.fitting.targets import class_counts, floor_of, quantile
from learners.fitting.triangle import triangle
from learners.majority import Constant
from learners.polynomial.basis import Basis, n_terms
from learners.polynomial.model import Degrees, PolynomialModel
from learners.polynomial.reach import widened_range

DEFAULT_DEGREE = 10
WIDEST_DEGREE = 30
DEFAULT_TERMS = 400
WIDEST_TERMS = 1000
DEPENDENT = 1e-9  # directions this much weaker than the strongest are rounding
EXACT = 1e-13  # a residual this small a part of the target is rounding


@dataclass(frozen=True, kw_only=True)
class Polynomial(Learner):
    """For classes it fits a polynomial to each class's indicator."""

    is_quick: ClassVar[bool] = False  # with its hundreds of terms, a fit costs 50 trees or more

    max_products: Annotated[int, Ge(0), Le(20_000)] = 300

    @property
    def families(self) -> Mapping[str, Measure]:
        return {"degree": Measure("degree", least=0, most=200)}

    def fit(self, sample: Sample, loss: Loss, grid: Grid | None, rng: np.random.Generator) -> ModelPath:
        grid = grid or self.grid_of(self._degrees(sample, DEFAULT_DEGREE, DEFAULT_TERMS))
        # Degree d needs d + 1 different rows.
        highest = min(int(grid.k[-1]), len(np.unique(row_keys(sample.table.x[sample.rows]))) - 1)
        with quiet_libraries():
            basis = Basis.of(sample, highest, self.max_products)
            coefficients = _least_squares(sample, loss, basis, [basis.width_at(min(int(k), highest)) for k in grid.k])
        if isinstance(sample.table.schema.target, Amount):
            limits = widened_range(sample.table.y[sample.rows])
            models = PolynomialModel(basis, coefficients, None, tuple(limits.tolist()))
        else:
            models = PolynomialModel(basis, coefficients, floor_of(class_counts(sample), loss))
        if loss.name == "absolute":
            residuals = sample.table.y[sample.rows, None] - models.predict(sample.table.x[sample.rows])[..., 0]
            coefficients[0, :, 0] += [quantile(column, sample.weights[sample.rows], 0.5) for column in residuals.T]
        return Degrees(grid, models, highest)

    def seconds(self, sample: Sample) -> float:
        degrees = self.family.values or self._degrees(sample, DEFAULT_DEGREE, DEFAULT_TERMS)
        n_rows, width = len(sample.rows), self._width(sample, int(max(degrees)))
        return 2e-3 + 2e-10 * width * min(n_rows, width) * (n_rows + len(degrees) * width)

    def wider(self, grid: Grid, end: Literal["simplest", "most_complex"], sample: Sample) -> Grid | None:
        degrees = self._degrees(sample, min(2 * int(grid.k[-1]), WIDEST_DEGREE), WIDEST_TERMS)
        return extended(self, grid, degrees) if end == "most_complex" else None

    def capacity(self, path: ModelPath, sample: Sample) -> Floats:
        """The number of coefficients."""
        n_functions = max(sample.table.schema.n_outputs - 1, 1)
        return np.array([float(n_functions * self._width(sample, int(k))) for k in path.grid.k])

    def _degrees(self, sample: Sample, most_degree: int, most_terms: int) -> list[int]:
        """Degrees 0 and 1, and each higher one that adds terms while they are fewer than the rows."""
        widths = [self._width(sample, degree) for degree in range(most_degree + 1)]
        most_terms = min(most_terms + widths[1], sample.size - 1)
        return [0, 1, *(degree for degree in range(2, most_degree + 1) if widths[1] < widths[degree] <= most_terms)]

    def _width(self, sample: Sample, degree: int) -> int:
        schema = sample.table.schema
        n_numeric = sum(not column.is_nominal for column in schema.columns)
        return 1 + (encoded_width(schema) - n_numeric + n_terms(n_numeric, degree, self.max_products) if degree else 0)


def _least_squares(sample: Sample, loss: Loss, basis: Basis, widths: list[int]) -> Floats:
    """(terms, k, n_outputs): for each width, the shortest best solution in that many of the first terms."""
    table, constant = sample.table, Constant.of(sample, loss).outputs

    def terms_and_targets(rows: Ints) -> Floats:
        targets = table.schema.target.as_outputs(table.y[rows])
        return np.hstack([basis.apply(table.x[rows]), targets - constant])

    factor = triangle(sample, basis.width + len(constant), terms_and_targets)
    terms, targets = factor[:, : basis.width], factor[:, basis.width :]
    coefficients = np.zeros((basis.width, len(widths), len(constant)))
    solution: Floats = np.zeros((0, len(constant)))
    for position, width in enumerate(widths):
        # Once a degree fits exactly, the higher ones repeat it, so that rounding cannot make one of them the best.
        residual = targets - terms[:, : len(solution)] @ solution
        if width > len(solution) and np.linalg.norm(residual) > EXACT * np.linalg.norm(targets):
            solution = np.linalg.lstsq(terms[:width, :width], targets[:width], DEPENDENT)[0].astype(np.float64)
        coefficients[: len(solution), position] = solution
    coefficients[0] += constant
    return coefficients
