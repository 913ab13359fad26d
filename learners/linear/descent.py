"""Steps downhill, under either penalty. Scores are linear in the coefficients, so a trial step needs no matrix."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats
from learners.linear.design import Design
from learners.linear.objectives import Objective

PenaltyOf = Callable[[Floats], float]

SUFFICIENT_SHARE = 1e-3  # of the decrease that the slope promises
MOST_SHORTENINGS = 30
NEGLIGIBLE = 1e-15  # objectives are of about the size of 1, so a smaller decrease is rounding


class Point(NamedTuple):
    coefficients: Floats  # (outputs, terms)
    scores: Floats  # (outputs, rows), as are the slopes
    value: float  # of the objective, without the penalty
    slopes: Floats

    @classmethod
    def constant(cls, design: Design, objective: Objective) -> "Point":
        coefficients = np.zeros((len(objective.start), design.n_terms))
        coefficients[:, 0] = objective.start
        scores = objective.start[:, None] * design.dense[0]
        return cls(coefficients, scores, *objective.at(scores))

    def moved(self, direction: Floats, in_scores: Floats, objective: Objective) -> "Point":
        scores = self.scores + in_scores
        return Point(self.coefficients + direction, scores, *objective.at(scores))

    def cost(self, penalty_of: PenaltyOf) -> float:
        return self.value + penalty_of(self.coefficients)

    def size(self, penalty_of: PenaltyOf) -> float:
        """What a tolerance is a share of. An outlier can add any amount to a quantile's cost, which must not count."""
        return min(self.cost(penalty_of), 1)


def step_down(
    point: Point, direction: Floats, promise: float, design: Design, objective: Objective, penalty_of: PenaltyOf
) -> Point | None:
    """The whole step, or the first shorter one that keeps enough of its promise. None if there is nothing to gain."""
    if not promise > NEGLIGIBLE:
        return None
    cost, in_scores = point.cost(penalty_of), design.scores(direction)
    for _ in range(MOST_SHORTENINGS):
        trial = point.moved(direction, in_scores, objective)
        gain = cost - trial.cost(penalty_of)
        if gain >= SUFFICIENT_SHARE * promise:
            return trial
        # To the lowest point of the parabola that has the promised slope and this gain.
        share = max(0.1, promise / (2 * (promise - gain)))
        direction, in_scores, promise = share * direction, share * in_scores, share * promise
    return None


def guess_ahead(before: Point, last: Point, penalties: Floats, objective: Objective, penalty_of: PenaltyOf) -> Point:
    """A start for the last of `penalties`: further along the line through the last two solutions, if it is better."""
    if len(penalties) < 3 or penalties[-3] == penalties[-2]:
        return last
    earlier, later = np.diff(np.log(penalties[-3:]))
    share = later / earlier
    guess = last.moved(
        share * (last.coefficients - before.coefficients), share * (last.scores - before.scores), objective
    )
    return guess if guess.cost(penalty_of) < last.cost(penalty_of) else last
