"""Splits that a learner makes inside its own training part."""

import numpy as np

from learners.core.sample import Sample

LATEST_FRACTION = 1 / 3


def inner_splits(sample: Sample, n_folds: int, rng: np.random.Generator) -> list[tuple[Sample, Sample]]:
    """(train, held out) for each fold, or once for time-ordered rows. None if the sample cannot be divided."""
    if sample.n_units < 2:
        return []
    if sample.table.time is not None:
        return [sample.holdout(LATEST_FRACTION, rng)] if np.ptp(sample.table.time[sample.rows]) else []
    n_folds = min(n_folds, sample.n_units)
    folds = sample.folds(n_folds, rng)
    return [(sample.where(folds != fold), sample.where(folds == fold)) for fold in range(n_folds)]
