"""Penalties so strong that every row gets nearly the same probabilities.

Such a model still ranks the rows, about as the strongest of the other penalties does, so a loss that judges only the
order may well choose it. But its probabilities say nothing, and a threshold for one fit would be wrong for the next.
"""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.linear.descent import NEGLIGIBLE, Point
from learners.linear.design import Design
from learners.linear.objectives import Objective

# A flat model's probabilities follow its own scores less than this share as closely as the training classes do.
LEAST_SHARE = 0.25


def not_flat(path: Floats, design: Design, objective: Objective) -> Ints:
    """Positions in `path` (k, outputs, terms). The least penalty stays in any case, and so does a true constant."""
    constant = Point.constant(design, objective)

    def is_flat(coefficients: Floats) -> bool:
        scores = design.scores(coefficients)
        moved, slopes = scores - constant.scores, objective.at(scores)[1]
        of_classes, of_probabilities = -np.vdot(constant.slopes, moved), np.vdot(slopes - constant.slopes, moved)
        return bool(of_probabilities + NEGLIGIBLE < LEAST_SHARE * of_classes)

    return np.flatnonzero([*(not is_flat(coefficients) for coefficients in path[:-1]), True])
