"""What the loss left open, and how it was settled."""

import math

import numpy as np

from learners.core.loss import DistanceLoss, LabelsLoss, Thresholds
from learners.core.table import Table
from learners.core.target import Classes
from runner.study.delivery import Delivered
from runner.study.fields import Goal
from runner.study.metrics.positive import positive_class


def goal(delivered: Delivered, table: Table) -> Goal:
    target, loss, positive, thresholds = table.schema.target, delivered.loss, positive_class(table), None
    if isinstance(loss, Thresholds | LabelsLoss) and loss.name == "f1":
        pairs = zip(target.labels, np.ravel(loss.thresholds).tolist(), strict=True)
        thresholds = dict(sorted((str(label), value) for label, value in pairs if not math.isnan(value)))
    return {
        "positive": None if positive is None else str(target.labels[positive]),
        "positive_is_default": isinstance(target, Classes) and positive is not None and target.positive is None,
        "thresholds": thresholds,
        "level": loss.level if isinstance(loss, DistanceLoss) and loss.name == "quantile" else None,
        "calibrated": delivered.is_calibrated,
    }
