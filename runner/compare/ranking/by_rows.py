"""A test for runs that asked for the same estimator and yet got other splits, as `learner=auto` takes fewer.

Both have scored the same rows without having seen them, so the rows are paired in place of the splits.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean

import numpy as np

from runner.compare.ranking.pairing import Significance, lesser
from runner.compare.runs.competitor import Competitor
from runner.compare.runs.row_losses import row_losses
from runner.compare.statistics import Variance, pooled_variance, t_test
from runner.study.assessment.intervals import CROSS_VALIDATION_WIDENING

# By the rows, the seed and the estimator's settings as they were asked for.
RunsByRequest = dict[Hashable, Competitor]


def by_request(runs: Sequence[Competitor]) -> RunsByRequest:
    """Rows that follow each other in time are not independent, so they cannot stand in for splits."""
    return {
        (run.digest, run.seed, *(item for item in run.method_in("estimator").items() if "." in item[0])): run
        for run in runs
        if not (run.record["resampling"]["optimistic"] or run.record["data"]["time"])
    }


def row_test(first: RunsByRequest, second: RunsByRequest) -> Significance | None:
    """Several seeds on one table count as one sample, whose mean varies no more than that of one seed."""
    by_table = defaultdict(list)
    for one, other in ((first[key], second[key]) for key in first if key in second):
        if (found := _difference(one, other)) is None:
            return None
        by_table[one.table_digest].append(found)
    if not by_table:
        return None
    means, real, values, degrees = np.transpose([np.mean(seeds, axis=0) for seeds in by_table.values()])
    variance = pooled_variance(means, list(map(Variance, values.tolist(), degrees.astype(int).tolist())))
    difference = lesser(fmean(means), fmean(real))
    return Significance("paired t by rows", difference, t_test(difference, variance))


def _difference(one: Competitor, other: Competitor) -> tuple[float, float, float, int] | None:
    """On the rows that both scored, and in real error; then the first's variance over groups, and its degrees."""
    ours, theirs = row_losses(one), row_losses(other)
    real, other_real = one.record["real_error"], other.record["real_error"]
    if not (ours and theirs and real and other_real) or len(ours.weights) != len(theirs.weights):
        return None
    shared = (ours.weights > 0) & (theirs.weights > 0)
    names, groups = np.unique(ours.groups[shared], return_inverse=True)
    if (degrees := len(names) - 1) < 1:
        return None
    shares, differences = ours.weights[shared] / ours.weights[shared].sum(), (ours.losses - theirs.losses)[shared]
    mean = float(shares @ differences)
    scatter = float((np.bincount(groups, shares * (differences - mean)) ** 2).sum()) * len(names) / degrees
    return mean, real["estimate"] - other_real["estimate"], scatter * CROSS_VALIDATION_WIDENING**2, degrees
