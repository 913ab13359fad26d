"""The points of the ROC, precision-recall and calibration plots."""

import numpy as np

from learners.core.arrays import Flags, Floats
from runner.study.fields import Curves
from runner.study.metrics.ranking import Weights

MOST_CLASSES, CALIBRATION_BINS, DIGITS = 6, 10, 6
# Closer together at the start, where the curves of a rare class are decided.
FALSE_SHARES = np.linspace(0, 1, 61) ** 3


def curves(by_split: list[Weights], scores: Floats, is_own: Flags, weights: Floats, labels: list[str]) -> list[Curves]:
    """Of the commonest classes. `by_split`, `scores` and `is_own` have a line for each of `labels`."""
    shares = np.einsum("cr,r->c", is_own, weights) / weights.sum()
    found, passed = list[Curves](), [(_running(own), _running(others)) for own, others in by_split]
    for line in sorted(range(len(labels)), key=lambda line: (-shares[line], labels[line]))[:MOST_CLASSES]:
        steps = [(own[line], others[line]) for own, others in passed if own[line, -1] and others[line, -1]]
        if not steps:
            continue
        share, recall = float(shares[line]), _mean_recall(steps)
        flagged = share * recall + (1 - share) * FALSE_SHARES
        found.append(
            {
                "label": labels[line],
                "share": share,
                "roc": [[0.0, 0.0], *_points(FALSE_SHARES, recall)],
                "precision_recall": _points(recall[recall > 0], share * recall[recall > 0] / flagged[recall > 0]),
                "calibration": _calibration(scores[line], is_own[line], weights, share),
            }
        )
    return found


def _running(by_step: Floats) -> Floats:
    """Along the last axis, the sums so far, from 0 on."""
    return np.cumulative_sum(by_step, axis=-1, include_initial=True)


def _mean_recall(steps: list[tuple[Floats, Floats]]) -> Floats:
    """At each of FALSE_SHARES. Each split has its own curve, for the reason that it has its own AUC."""
    hits = sum(np.interp(FALSE_SHARES * others[-1], others, own) for own, others in steps)
    recall: Floats = np.asarray(hits) / sum(own[-1] for own, _ in steps)
    return recall


def _calibration(scores: Floats, is_own: Flags, weights: Floats, share: float) -> list[list[float]]:
    """The bins are of equal width for a common class, and narrower near 0 for a rare one."""
    power = np.clip(np.log(0.5) / np.log(share), 0.5, 1)
    bins = np.minimum(scores**power * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.intp)
    given, happened, sizes = (np.bincount(bins, each * weights) for each in (scores, is_own, 1.0))
    given, happened, sizes = (each[sizes > 0] for each in (given, happened, sizes))
    return _points(given / sizes, happened / sizes, sizes / sizes.sum())


def _points(*coordinates: Floats) -> list[list[float]]:
    points: list[list[float]] = np.column_stack(coordinates).round(DIGITS).tolist()
    return points
