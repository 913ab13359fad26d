"""The error that a model would have if the columns told nothing about the target. The .632+ bootstrap needs it."""

from dataclasses import replace

import numpy as np

from learners.core.arrays import Floats
from learners.core.sample import Sample
from runner.study.metrics.metric import Metric
from runner.study.search.work import Fitted

QUANTILES = 32


def no_information_rate(fitted: Fitted, sample: Sample, metric: Metric) -> Floats:
    """Over every pairing of one row's output with another's target.

    That is the statistics were all targets one value, averaged over the values. For absolute error, over quantiles.
    """
    table = sample.table
    y, weights = table.y[sample.rows], metric.weigh(sample).weights[sample.rows]

    def if_all_were(value: float) -> Floats:
        constant = Sample(replace(table, y=np.full(table.n_rows, value, table.y.dtype)), sample.counts)
        means: Floats = fitted.total(constant, metric) / constant.weights.sum()
        return means

    if metric.name == "squared":
        mean = float(np.average(y, weights=weights))
        return metric.finish(if_all_were(mean) + np.average((y - mean) ** 2, weights=weights))
    if metric.name == "absolute" and sample.size > QUANTILES:
        y = np.quantile(np.repeat(table.y, sample.counts), (np.arange(QUANTILES) + 0.5) / QUANTILES)
        weights = np.ones(QUANTILES)
    values, index = np.unique(y, return_inverse=True)
    return metric.finish(np.average([if_all_were(value) for value in values], 0, np.bincount(index, weights)))
