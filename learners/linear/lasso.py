"""The path of a lasso penalty: the objective, plus the penalty times the absolute coefficients.

Each step replaces the objective by a parabola for each output, and minimises that one coefficient at a time.
"""

from functools import partial

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.linear.coordinates import descend_by_gram, descend_by_rows
from learners.linear.descent import Point, step_down
from learners.linear.design import MOST_DECOMPOSED, Design, gram
from learners.linear.objectives import Objective, Squared

MOST_STEPS = 100
TOLERANCE = 1e-6  # a search ends when a step promises less than this share of the objective
# Few of the terms that would gain by leaving 0 still do once the strongest have, so the rest wait for the next step.
FEWEST_ADMITTED = 50


def lasso_path(design: Design, objective: Objective, penalties: Floats) -> Floats:
    """(k, outputs, terms), for falling penalties."""
    is_tall = design.n_terms <= min(len(design.weights), MOST_DECOMPOSED)
    if isinstance(objective, Squared) and design.words is None and is_tall:
        return _least_squares(design, objective.y, penalties)
    parabolas = _DenseParabolas(design) if design.words is None else _SparseParabolas(design)
    point, path = Point.constant(design, objective), []
    for penalty in penalties:
        point = _minimum(point, penalty, design, objective, parabolas)
        path.append(point.coefficients)
    return np.array(path)


def _least_squares(design: Design, y: Floats, penalties: Floats) -> Floats:
    """The parabola is the objective itself, so the rows are read only once."""
    hessian, gradient = gram(design.dense, design.weights), -design.dense @ (y * design.weights)
    coefficients, path = np.zeros(design.n_terms), []
    for penalty in penalties:
        descend_by_gram(hessian, gradient, coefficients, penalty, TOLERANCE**2)
        path.append(coefficients.copy())
    return np.array(path)[:, None]


class _DenseParabolas:
    def __init__(self, design: Design) -> None:
        self._dense = design.dense

    def minimum(
        self, terms: Ints, start: Floats, slopes: Floats, curvatures: Floats, penalty: float, enough: float
    ) -> Floats:
        cells, coefficients = self._dense[terms], start[terms]
        descend_by_gram(gram(cells, curvatures), cells @ slopes, coefficients, penalty, enough)
        return coefficients


class _SparseParabolas:
    def __init__(self, design: Design) -> None:
        from scipy.sparse import csc_array, hstack

        matrix = hstack([csc_array(design.dense.T), csc_array(design.words)], "csc")
        self._columns = matrix.indptr.astype(np.intp), matrix.indices.astype(np.int32), matrix.data

    def minimum(
        self, terms: Ints, start: Floats, slopes: Floats, curvatures: Floats, penalty: float, enough: float
    ) -> Floats:
        coefficients = start[terms]
        descend_by_rows(*self._columns, terms, slopes.copy(), curvatures, coefficients, penalty, enough)
        return coefficients


def _minimum(
    point: Point, penalty: float, design: Design, objective: Objective, parabolas: _DenseParabolas | _SparseParabolas
) -> Point:
    penalty_of = partial(_penalty_of, penalty)
    for _ in range(MOST_STEPS):
        gradient, curvatures = design.totals(point.slopes), objective.curvatures(point.scores)
        enough, target = TOLERANCE * point.size(penalty_of), point.coefficients.copy()
        for output, start in enumerate(point.coefficients):
            terms = _terms_to_move(start, gradient[output], penalty)
            target[output, terms] = parabolas.minimum(
                terms, start, point.slopes[output], curvatures[output], penalty, enough / 10
            )
        if len(target) > 1:
            # Adding the same to every class changes only the penalty, which is least where a middle coefficient is 0.
            lower, upper = np.sort(target, axis=0)[[(len(target) - 1) // 2, len(target) // 2]]
            target -= np.clip(0, lower, upper)
        direction = target - point.coefficients
        promise = penalty_of(point.coefficients) - penalty_of(target) - float(np.vdot(gradient, direction))
        lower_point = step_down(point, direction, promise, design, objective, penalty_of)
        point = lower_point or point
        if lower_point is None or promise <= enough:
            break
    return point


def _penalty_of(penalty: float, coefficients: Floats) -> float:
    return penalty * float(np.abs(coefficients[:, 1:]).sum())


def _terms_to_move(coefficients: Floats, gradient: Floats, penalty: float) -> Ints:
    """The constant, the terms in use, and the strongest of those that would gain by leaving 0."""
    is_moved = coefficients != 0
    is_moved[0] = True
    pulls, most = np.abs(gradient) * ~is_moved, max(FEWEST_ADMITTED, int(is_moved.sum()))
    if np.count_nonzero(pulls > penalty) > most:
        penalty = np.partition(pulls, -most)[-most] * (1 - TOLERANCE)  # terms that tie come in together
    return np.flatnonzero(is_moved | (pulls > penalty))
