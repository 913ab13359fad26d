"""Coordinate descent on a parabola plus a lasso penalty. The first coefficient is the intercept, and is free.

Both kernels work in place, and stop after a sweep that gains less than `enough`.
"""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.compiled import kernel, lean_kernel, step

MOST_SWEEPS = 1000
MOST_SWEEPS_OF_ROWS = 30  # these are dear, and the next parabola carries on
LEAST_CURVATURE = 1e-12
# A term that repeats another is pulled by exactly the penalty, and rounding must not let it in.
MARGIN = 1 + 1e-9


@step
def _best_value(value: float, slope: float, curvature: float, penalty: float) -> float:
    pull = curvature * value - slope
    if abs(pull) <= penalty * MARGIN:
        return 0.0
    return (pull - penalty if pull > 0 else pull + penalty) / curvature


@lean_kernel
def descend_by_gram(hessian: Floats, gradient: Floats, coefficients: Floats, penalty: float, enough: float) -> None:
    for _ in range(MOST_SWEEPS):
        gain = 0.0
        for term in range(len(coefficients)):
            curvature = hessian[term, term] + LEAST_CURVATURE
            value = _best_value(coefficients[term], gradient[term], curvature, penalty if term else 0.0)
            change = value - coefficients[term]
            if change:
                coefficients[term] = value
                gain += curvature * change * change
                for other in range(len(gradient)):
                    gradient[other] += change * hessian[term, other]
        if gain <= enough:
            return


@kernel
def descend_by_rows(
    first: Ints,
    row: Ints,
    cell: Floats,
    terms: Ints,
    slopes: Floats,
    curvatures: Floats,
    coefficients: Floats,
    penalty: float,
    enough: float,
) -> None:
    """Term t has the entries from `first[t]` to `first[t + 1]`. There is a coefficient for each of `terms`."""
    diagonal = np.full(len(terms), LEAST_CURVATURE)
    for place, term in enumerate(terms):
        for entry in range(first[term], first[term + 1]):
            diagonal[place] += curvatures[row[entry]] * cell[entry] ** 2
    for _ in range(MOST_SWEEPS_OF_ROWS):
        gain = 0.0
        for place, term in enumerate(terms):
            slope = 0.0
            for entry in range(first[term], first[term + 1]):
                slope += slopes[row[entry]] * cell[entry]
            value = _best_value(coefficients[place], slope, diagonal[place], penalty if place else 0.0)
            change = value - coefficients[place]
            if change:
                coefficients[place] = value
                gain += diagonal[place] * change * change
                for entry in range(first[term], first[term + 1]):
                    slopes[row[entry]] += change * curvatures[row[entry]] * cell[entry]
        if gain <= enough:
            return
