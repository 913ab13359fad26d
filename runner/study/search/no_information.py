"""The error that a model would have if the columns told nothing about the target. The .632+ bootstrap needs it."""

from dataclasses import replace
from typing import Any

import numpy as np

from learners.core.arrays import Floats
from learners.core.sample import Sample
from learners.core.target import Classes
from runner.study.metrics.metric import Metric
from runner.study.search.work import Fitted

QUANTILES = 32


def no_information_rate(fitted: Fitted, sample: Sample, metric: Metric) -> Floats:
    """Over every pairing of one row's output with another's target.

    That is the error were all targets one value, averaged over the values or, where they are many, their quantiles.
    """
    table = sample.table
    y, weights = table.y[sample.rows], metric.weigh(sample).weights[sample.rows]

    def if_all_were(value: Any) -> Floats:
        constant = Sample(replace(table, y=np.full_like(table.y, value)), sample.counts)
        means: Floats = fitted.total(constant, metric) / constant.weights.sum()
        return means

    if metric.compares_rows:  # a score needs rows of both kinds, so the targets are shuffled instead
        shuffled = table.y.copy()
        shuffled[sample.rows] = np.random.default_rng(0).permutation(y)
        return fitted.total(Sample(replace(table, y=shuffled), sample.counts), metric) / float(weights.sum())
    if metric.name == "squared":
        mean = float(np.average(y, weights=weights))
        return if_all_were(mean) + float(np.average((y - mean) ** 2, weights=weights))
    values, index = np.unique(y, return_inverse=True, axis=0)
    weights = np.bincount(index, weights).astype(np.float64)
    if len(values) > QUANTILES and not isinstance(table.schema.target, Classes):
        levels = (np.arange(QUANTILES) + 0.5) / QUANTILES
        values, weights = values[np.searchsorted(np.cumsum(weights) / weights.sum(), levels)], np.ones(QUANTILES)
    rate: Floats = np.average([if_all_were(value) for value in values], 0, weights)
    return rate
