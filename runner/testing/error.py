"""The error on the test rows, and whether it agrees with the promised one."""

import math
from dataclasses import replace

import numpy as np

from learners.core.loss import CostLoss, DistanceLoss, Loss
from learners.core.table import Table
from learners.core.target import Target
from runner.study.assessment.intervals import Scatter, clopper_pearson, interval, room_for_worse_rows
from runner.study.fields import RealError
from runner.study.metrics.metric import Metric
from runner.study.metrics.options import NamedLoss
from runner.testing.answered import Answered
from runner.testing.fields import Comparison, Error


def metric_of(name: str, loss: Loss, table: Table) -> Metric:
    """The run's, where `loss` is what its model decides by. Raises if these rows do not suit it."""
    has_settings = isinstance(loss, CostLoss | DistanceLoss) and name in ("costs", "quantile")
    return Metric(loss) if has_settings else NamedLoss(name=name).for_table(table)  # type: ignore[arg-type]


def error_of(rows: Answered, target: Target, metric: Metric, are_merged: bool, are_grouped: bool) -> Error:
    """As the study judges a final set."""
    table = rows.table(target)
    found = rows.out_of_sample()
    scores = found.scores(found.weighed(table, metric), metric, np.random.default_rng(0))
    scatter = Scatter.of(scores, 0, metric)
    if are_merged:
        weights = scores.scored.weights
        n_rows = float(weights.sum() ** 2 / (rows.squared_weights @ (weights / rows.weights) ** 2))
        scatter = replace(scatter, rows=n_rows, units=scatter.units if are_grouped else n_rows)
    estimate = scatter.error
    if metric.counts_mistakes and table.weights is None and table.groups is None and table.time is None:
        low, high = clopper_pearson(round(estimate * table.n_rows), table.n_rows)
    else:
        low, high = interval(estimate, scatter, metric)
        high += room_for_worse_rows(estimate, scatter, metric)
    return {"estimate": estimate, "low": float(low), "high": float(min(high, metric.worst))}


def compare(found: Error, promised: RealError) -> Comparison:
    """Both are uncertain, independently. So the arms of their intervals that face each other add in squares.

    That is Newcombe's 95% interval for a difference, which stays true where the intervals are lopsided.
    """
    lower, higher = sorted([found, promised], key=lambda error: error["estimate"])
    allowed = math.hypot(lower["high"] - lower["estimate"], higher["estimate"] - higher["low"])
    gap = higher["estimate"] - lower["estimate"]
    if gap <= allowed:
        return "agrees"
    return "worse" if higher is found else "better"
