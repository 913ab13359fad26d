"""L-BFGS along a path of ridge penalties. It starts from a `Hessian`, and its steps show what that leaves out.

With one output and few terms that is Newton's method, but for a Hessian that is kept for as long as it serves.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats
from learners.linear.descent import Point, guess_ahead, step_down
from learners.linear.design import Design
from learners.linear.hessian import Hessian
from learners.linear.objectives import Objective

REMEMBERED_STEPS = 8
MOST_STEPS = 200
# A search ends with a step that promises less than this share of the objective. It takes that step, and so ends closer.
TOLERANCE = 1e-5
STEPS_WITH_FRESH_HESSIAN = 2  # a search needs these in any case, so they are no reason to renew it


class _Step(NamedTuple):
    moved: Floats
    turned: Floats  # the change in the gradient, penalty included
    product: float


class QuasiNewton:
    def __init__(self, design: Design, objective: Objective) -> None:
        self._design, self._objective, self._constant = design, objective, Point.constant(design, objective)
        self._ridge: Floats = np.append(0, np.ones(design.n_terms - 1))  # the penalty of each term
        self._steps: deque[_Step] = deque(maxlen=REMEMBERED_STEPS)
        self._renew_hessian(self._constant)

    def path(self, penalties: Floats) -> Floats:
        """(k, outputs, terms)"""
        before, point, path = self._constant, self._constant, []
        for position, penalty in enumerate(penalties):
            self._set_penalty(penalty)
            start = guess_ahead(before, point, penalties[: position + 1], self._objective, self._penalty_of)
            before, point = point, self._minimum(start)
            path.append(point.coefficients)
        return np.array(path)

    def _set_penalty(self, penalty: float) -> None:
        """What the steps have shown of the objective's curvature holds under the next penalty too."""
        change, steps = np.append(0, penalty - self._ridge[1:]), list(self._steps)
        self._ridge[1:] = penalty
        self._hessian.set_ridge(self._ridge)
        self._steps.clear()
        for step in steps:
            self._remember(step.moved, step.turned + change * step.moved)

    def _penalty_of(self, coefficients: Floats) -> float:
        return float(np.vdot(coefficients, self._ridge * coefficients)) / 2

    def _minimum(self, point: Point) -> Point:
        gradient = self._gradient(point)
        for n_steps in range(MOST_STEPS):
            self._extra_steps += n_steps >= STEPS_WITH_FRESH_HESSIAN
            if self._extra_steps > self._hessian.lifetime:
                self._renew_hessian(point)
            direction = self._direction(gradient)
            promise = -float(np.vdot(gradient, direction))
            lower = step_down(point, direction, promise, self._design, self._objective, self._penalty_of)
            if lower is None or promise <= TOLERANCE * lower.size(self._penalty_of):
                return lower or point
            next_gradient = self._gradient(lower)
            self._remember(lower.coefficients - point.coefficients, next_gradient - gradient)
            point, gradient = lower, next_gradient
        return point

    def _gradient(self, point: Point) -> Floats:
        return self._design.totals(point.slopes) + self._ridge * point.coefficients

    def _remember(self, moved: Floats, turned: Floats) -> None:
        if (product := float(np.vdot(moved, turned))) > 0:
            self._steps.append(_Step(moved, turned, product))

    def _renew_hessian(self, point: Point) -> None:
        self._hessian = Hessian(self._design, self._objective.curvatures(point.scores), self._ridge)
        self._extra_steps = 0
        if self._hessian.is_exact:  # older steps could only spoil it
            self._steps.clear()

    def _direction(self, gradient: Floats) -> Floats:
        direction, shares = -gradient, []
        for step in reversed(self._steps):
            shares.append(np.vdot(step.moved, direction) / step.product)
            direction -= shares[-1] * step.turned
        direction = self._hessian.solve(direction)
        if self._steps and not self._hessian.has_every_pair:  # a diagonal knows the proportions, but not the length
            last = self._steps[-1]
            direction *= last.product / np.vdot(last.turned, self._hessian.solve(last.turned))
        for step, share in zip(self._steps, reversed(shares), strict=True):
            direction += (share - np.vdot(step.turned, direction) / step.product) * step.moved
        return direction
