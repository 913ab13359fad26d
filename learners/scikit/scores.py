"""A score for each class from `decision_function`, in memory that does not grow with rows x pairs of classes."""

from typing import Any

import numpy as np

from learners.core.arrays import Floats
from learners.core.cells import slices


def class_scores(estimator: Any, prepared: Any, n_classes: int) -> Floats:
    """(rows, classes). Any estimator may hold a support vector machine, which scores each pair of classes."""
    if n_classes == 2:
        scores = estimator.decision_function(prepared)
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else np.asarray(scores)
    parts = (estimator.decision_function(prepared[part]) for part in slices(len(prepared), n_classes**2 // 8))
    is_by_pairs = getattr(estimator, "decision_function_shape", None) == "ovo"
    return np.vstack([_votes(scores, n_classes) if is_by_pairs else scores for scores in parts])


def _votes(by_pair: Floats, n_classes: int) -> Floats:
    """The pairs that each class wins, plus up to a third of a vote for its margins.

    These are scikit-learn's "ovr" scores, which it sums one pair at a time.
    """
    votes, margins = np.zeros((2, len(by_pair), n_classes))
    for first, against_later in enumerate(np.split(by_pair, np.cumsum(np.arange(n_classes - 1, 1, -1)), axis=1)):
        votes[:, first] += (against_later >= 0).sum(axis=1)
        votes[:, first + 1 :] += against_later < 0
        margins[:, first] += against_later.sum(axis=1)
        margins[:, first + 1 :] -= against_later
    scores: Floats = votes + margins / (3 * (np.abs(margins) + 1))
    return scores
