"""Summaries of a sample's target, and the steps from scores to probabilities."""

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.loss import LogLoss, Loss
from learners.core.sample import Sample

# Too small to show in a probability, large enough to settle a tie.
NUDGE = 1e-9


def class_counts(sample: Sample) -> Floats:
    table, rows = sample.table, sample.rows
    return np.bincount(table.y[rows], sample.counts[rows], table.schema.n_outputs).astype(np.float64)


def median(values: Floats, counts: Ints) -> float:
    return float(np.median(np.repeat(values, counts)))


def imaginary_row(counts: Floats, loss: Loss) -> Floats:
    """Under log loss, one row spread like the sample, which keeps every probability above 0. Otherwise nothing."""
    if not isinstance(loss, LogLoss):
        return np.zeros(counts.shape)
    spread: Floats = (counts + 1) / (counts.sum(axis=-1, keepdims=True) + counts.shape[-1])
    return spread


def floor_of(counts: Floats, loss: Loss) -> Floats:
    """The imaginary row as a share of the sample, for `shares` to add to a model's own probabilities."""
    floor: Floats = imaginary_row(counts, loss) / counts.sum(axis=-1, keepdims=True)
    return floor


def shares(weights: Floats, extra: Floats | float = 0.0) -> Floats:
    """`weights + extra`, scaled to sum to 1 along the last axis."""
    weights = weights + extra
    weights /= np.einsum("...c->...", weights)[..., None]
    return weights


def softmax(scores: Floats) -> Floats:
    return shares(np.exp(scores - scores.max(axis=-1, keepdims=True)))
