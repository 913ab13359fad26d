"""Leave-one-out without refits: take each row's share out of the tallies, and rank the columns again."""

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.loss import Loss
from learners.fitting.targets import floor_of
from learners.naive_bayes.model import posteriors, ranking
from learners.naive_bayes.tallies import Gaussians, Tallies, log_frequencies, moments_of, nominal_merit, total, x_log_x

# Of a z-scored column. A row that carries more of the variance than this leaves cannot be subtracted accurately.
LEAST_VARIANCE_LEFT = 1e-3


def predict_without(
    tallies: Tallies, x: Floats, y: Ints, weights: Floats, k: Floats, loss: Loss
) -> tuple[Floats, Flags]:
    """(rows, k, classes), and the few rows for which that is inaccurate and a real refit is needed."""
    own_class = np.equal.outer(np.arange(len(tallies.class_rows)), y).T * 1.0
    class_rows = tallies.class_rows - own_class * weights[:, None]

    scores = np.asfortranarray(tallies.scores(x))
    gaussians = Gaussians.of(
        whole - np.multiply(own[..., None], own_class[:, None], order="F")
        for whole, own in zip(tallies.moments, moments_of(scores, weights), strict=True)
    )
    nominal_evidence, merit = _nominal_without(tallies, x, y, weights, own_class)

    merit = np.hstack([gaussians.merit, merit])
    evidence = np.hstack([gaussians.log_densities(scores), nominal_evidence])
    evidence[np.isinf(merit)] = 0
    ranked = evidence[np.arange(len(x))[:, None], ranking(merit)]
    needs_refit = gaussians.overall_variance.min(axis=1, initial=1) < LEAST_VARIANCE_LEFT
    return posteriors(class_rows, ranked, k, floor_of(class_rows, loss)), needs_refit


def _nominal_without(tallies: Tallies, x: Floats, y: Ints, weights: Floats, own_class: Floats) -> tuple[Floats, Floats]:
    levels, is_present = tallies.levels(x)
    removed = is_present * weights[:, None]
    removed_by_class = removed[..., None] * own_class[:, None]
    present = tallies.by_column(tallies.level_rows) - removed_by_class
    matching = tallies.level_rows[levels] - removed_by_class
    evidence = log_frequencies(matching, present, tallies.n_levels) * is_present[..., None]

    in_cell, in_level = tallies.level_rows[levels, y[:, None]], total(tallies.level_rows)[levels]
    change = x_log_x(in_cell - removed) - x_log_x(in_cell) - x_log_x(in_level - removed) + x_log_x(in_level)
    n_levels_seen = tallies.n_levels_seen - is_present * (in_level == removed)
    return evidence, nominal_merit(tallies.cell_terms + change, present, n_levels_seen)
