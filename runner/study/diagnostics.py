"""What the chosen model gets right and wrong, from outputs on rows that it never saw."""

import math

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.loss import Loss
from learners.core.schema import Label
from learners.core.table import Table
from runner.results.record import ClassScores, Diagnostics
from runner.study.sweep import HeldOut


def diagnose(held_out: HeldOut, table: Table, loss: Loss) -> Diagnostics:
    y, decisions = table.y[held_out.rows], loss.decide(held_out.outputs)
    diagnostics: Diagnostics = {
        "labels": None,
        "confusion": None,
        "per_class": None,
        "auc": None,
        "rmse": None,
        "mae": None,
        "r2": None,
    }
    classes = table.schema.classes
    if classes is None:
        squared, variance = float(np.mean((decisions - y) ** 2)), float(y.var())
        diagnostics["rmse"], diagnostics["mae"] = math.sqrt(squared), float(np.abs(decisions - y).mean())
        diagnostics["r2"] = 1 - squared / variance if variance > 0 else None
        return diagnostics
    n = len(classes)
    order = sorted(range(n), key=lambda code: _display_order(classes[code]))
    confusion = np.bincount(y.astype(np.intp) * n + decisions, minlength=n * n).reshape(n, n)[np.ix_(order, order)]
    labels = [str(classes[code]) for code in order]
    totals = zip(confusion.diagonal().tolist(), confusion.sum(0).tolist(), confusion.sum(1).tolist(), strict=True)
    diagnostics["labels"], diagnostics["confusion"] = labels, confusion.tolist()
    diagnostics["per_class"] = {label: _class_scores(*counts) for label, counts in zip(labels, totals, strict=True)}
    diagnostics["auc"] = area_under_roc(held_out.outputs, y)
    return diagnostics


def area_under_roc(outputs: Floats, y: Ints) -> float | None:
    """Each class against the rest, averaged over the classes present. A tie counts half."""
    present = np.bincount(y).nonzero()[0]
    if len(present) < 2:
        return None
    areas = []
    # With two classes, the second's area is the first's.
    for code in present[: 1 if outputs.shape[1] == 2 else None]:
        scores = outputs[:, code]
        everyone, own = np.sort(scores), np.sort(scores[y == code])
        twice_beaten = int(np.searchsorted(everyone, own, "left").sum() + np.searchsorted(everyone, own, "right").sum())
        areas.append((twice_beaten - len(own) ** 2) / (2 * len(own) * (len(y) - len(own))))
    return float(np.mean(areas))


def _class_scores(right: int, predicted: int, actual: int) -> ClassScores:
    return {"precision": right / predicted if predicted else None, "recall": right / actual if actual else None}


def _display_order(label: Label) -> tuple[float, str]:
    return (math.inf, label) if isinstance(label, str) else (label, "")
