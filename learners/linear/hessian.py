"""The Hessian of a ridge fit, as far as it is cheap: each output by itself, and words only by their diagonal."""

import numpy as np

from learners.core.arrays import Floats
from learners.linear.design import Design, gram

MOST_TERMS_INVERTED = 100  # of more dense terms, as of words, the diagonal leads to the minimum sooner
# A Hessian costs about as much as one gradient for every so many terms that it inverts.
TERMS_PER_GRADIENT = 8
STEPS_PER_DIAGONAL = 10
LEAST_CURVATURE = 1e-12


class Hessian:
    def __init__(self, design: Design, curvatures: Floats, ridge: Floats) -> None:
        """`curvatures` is (outputs, rows), and `ridge` is the penalty of each term."""
        inverted, others = np.split(
            design.dense, [len(design.dense) if len(design.dense) <= MOST_TERMS_INVERTED else 1]
        )
        self._blocks = np.array([gram(inverted, of_output) for of_output in curvatures])
        self._diagonal = np.hstack([curvatures @ np.square(others).T, design.word_squares(curvatures)])
        self.has_every_pair = not self._diagonal.size
        self.is_exact = self.has_every_pair and len(curvatures) == 1
        # It is worth renewing once the steps taken with it have cost as much as it did.
        self.lifetime = 1 + len(inverted) // TERMS_PER_GRADIENT if self.has_every_pair else STEPS_PER_DIAGONAL
        self.set_ridge(ridge)

    def set_ridge(self, ridge: Floats) -> None:
        self._ridge = ridge + LEAST_CURVATURE
        self._inverses: tuple[Floats, Floats] | None = None

    def solve(self, gradient: Floats) -> Floats:
        n = self._blocks.shape[1]
        if self._inverses is None:
            of_blocks, of_diagonal = np.split(self._ridge, [n])
            self._inverses = np.linalg.inv(self._blocks + np.diag(of_blocks)), 1 / (self._diagonal + of_diagonal)
        blocks, diagonal = self._inverses
        solved = np.concatenate([(blocks @ gradient[:, :n, None])[..., 0], gradient[:, n:] * diagonal], axis=1)
        # Adding the same to every class's score changes only the penalty, which the separate outputs cannot see.
        return solved - solved.mean(axis=0) if len(solved) > 1 else solved
