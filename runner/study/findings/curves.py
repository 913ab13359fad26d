"""The points of the ROC, precision-recall and calibration plots."""

import numpy as np

from learners.core.arrays import Floats
from runner.study.fields import Curves
from runner.study.metrics.ranking import Weights

MOST_CLASSES, MOST_POINTS, CALIBRATION_BINS = 6, 60, 10
DIGITS = 6


def curves(scores: Floats, steps: Weights, labels: list[str]) -> list[Curves]:
    """Of the commonest classes. `scores` and `steps` are those of a ranking with a line for each of `labels`."""
    sizes = steps.own.sum(axis=1) * steps.others.any(axis=1)
    commonest = sorted(np.flatnonzero(sizes).tolist(), key=lambda line: (-sizes[line], labels[line]))[:MOST_CLASSES]
    return [_curves(labels[line], scores[line], steps.own[line], steps.others[line]) for line in commonest]


def _curves(label: str, scores: Floats, own: Floats, others: Floats) -> Curves:
    hits, alarms = own.cumsum(), others.cumsum()
    recall, false_share = hits / hits[-1], alarms / alarms[-1]
    # Evenly along the ROC curve, so that its steep start keeps its points however rare the class.
    along = (recall + false_share) / 2
    kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], MOST_POINTS)))
    return {
        "label": label,
        "share": float(hits[-1] / (hits[-1] + alarms[-1])),
        "roc": [[0.0, 0.0], *_points(false_share[kept], recall[kept])],
        "precision_recall": _points(recall[kept], (hits / (hits + alarms))[kept]),
        "calibration": _calibration(scores, own, own + others, along),
    }


def _calibration(scores: Floats, own: Floats, rows: Floats, along: Floats) -> list[list[float]]:
    bins = np.ceil(along * CALIBRATION_BINS - 1e-9).astype(np.intp)
    given, happened, sizes = (np.bincount(bins, each)[::-1] for each in (scores * rows, own, rows))
    given, happened, sizes = (each[sizes > 0] for each in (given, happened, sizes))
    return _points(given / sizes, happened / sizes, sizes / sizes.sum())


def _points(*coordinates: Floats) -> list[list[float]]:
    points: list[list[float]] = np.column_stack(coordinates).round(DIGITS).tolist()
    return points
