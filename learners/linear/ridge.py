"""The path of a ridge penalty: the objective, plus half the penalty times the squared coefficients."""

import numpy as np

from learners.core.arrays import Floats
from learners.linear.design import Design
from learners.linear.hessian import MOST_TERMS_INVERTED
from learners.linear.objectives import Objective, Squared
from learners.linear.quasi_newton import QuasiNewton


def ridge_path(design: Design, objective: Objective, penalties: Floats) -> Floats:
    """(k, outputs, terms), for falling penalties."""
    if isinstance(objective, Squared) and design.words is None and design.can_be_decomposed:
        return _closed_form(design, objective.y, penalties)
    n_dense, n_rows = design.dense.shape
    if n_dense <= min(n_rows, MOST_TERMS_INVERTED) or not design.can_be_decomposed:
        return QuasiNewton(design, objective).path(penalties)
    # The penalty is the same along any axes. The principal ones are no more than the rows, and are not correlated.
    _, axes = design.principal_axes()
    path = QuasiNewton(design.along(axes), objective).path(penalties)
    intercepts, along_axes, of_words = np.split(path, [1, 1 + len(axes)], axis=-1)
    return np.concatenate([intercepts, np.tensordot(along_axes, axes, 1), of_words], axis=-1)


def effective_terms(design: Design, penalties: Floats) -> Floats:
    """The degrees of freedom of least squares under each penalty. Words are taken to be uncorrelated."""
    dense = design.principal_axes()[0] if design.can_be_decomposed else np.square(design.dense[1:]) @ design.weights
    variances = np.append(dense, design.word_squares(design.weights[None]))
    terms: Floats = (variances / (variances + penalties[:, None])).sum(axis=1)
    return np.minimum(terms, len(design.weights) - 1)


def _closed_form(design: Design, y: Floats, penalties: Floats) -> Floats:
    """Both `y` and the terms are centred, so the intercept is 0."""
    variances, axes = design.principal_axes()
    covariances = axes @ (design.dense[1:] @ (y * design.weights))
    path = np.zeros((len(penalties), 1, design.n_terms))
    path[:, 0, 1:] = (covariances / (variances + penalties[:, None])) @ axes
    return path
