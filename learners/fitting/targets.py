"""Summaries of a sample's target, and the steps from scores to probabilities."""

import numpy as np

from learners.core.arrays import Floats
from learners.core.loss import DistanceLoss, Loss, ProbabilityLoss
from learners.core.sample import Sample

# Too small to show in a probability, large enough to settle a tie.
NUDGE = 1e-9
# Shares of the weight that are this close differ only by rounding.
SAME_LEVEL = 1e-12


def class_counts(sample: Sample) -> Floats:
    table, rows = sample.table, sample.rows
    return np.bincount(table.y[rows], sample.weights[rows], table.schema.n_outputs).astype(np.float64)


def quantile(values: Floats, weights: Floats, level: float) -> float:
    """Midway between two values where the level falls exactly between them, as a median does."""
    order = np.argsort(values)
    reached = np.cumsum(weights[order]) / weights.sum()
    below, above = np.searchsorted(reached, [level - SAME_LEVEL, level + SAME_LEVEL]).clip(max=len(order) - 1)
    return float((values[order[below]] + values[order[above]]) / 2)


def best_amount(values: Floats, weights: Floats, loss: DistanceLoss) -> float:
    level = loss.quantile
    return float(np.average(values, weights=weights)) if level is None else quantile(values, weights, level)


def imaginary_row(counts: Floats, loss: Loss) -> Floats:
    """Where probabilities are judged, one row spread like the sample, which keeps each above 0. Otherwise nothing."""
    if not isinstance(loss, ProbabilityLoss):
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
