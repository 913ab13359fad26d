"""Row weights as the kernel takes them: numbers whose sums and differences are all exact.

A child's histogram is its parent's less its sibling's, and a bin that is left with no rows must weigh exactly 0.
"""

import math

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.sample import Sample

Weights = Ints | Floats

# Whole numbers look n log n up, in a table that is as long as their total. Past this mean, it is too slow to read.
MOST_LOOKED_UP = 16


def weights_of(sample: Sample) -> Weights:
    """(table rows,): `sample.weights`, as counts where they are nothing else."""
    return sample.counts if sample.table.weights is None else sample.weights


def exactly_summable(weights: Weights) -> Weights:
    """Small whole numbers as int32. Others as multiples of the last binary digit of their total."""
    if weights.dtype.kind == "i":
        return weights
    total = float(weights.sum())
    if total <= MOST_LOOKED_UP * len(weights) and ((whole := weights.astype(np.int32)) == weights).all():
        return whole
    last_digit = math.ulp(2 * total)
    rounded: Floats = np.ceil(weights / last_digit) * last_digit
    return rounded
