"""Short ways to build, fit and resample a learner without the runner's study."""

from dataclasses import replace

import numpy as np

from learners.core.contract import Family, Learner
from learners.core.sample import Sample
from runner.config.catalogue import BUILT_IN, options_in
from runner.config.schema import Builder
from tests.tables import default_loss

# Smaller than the defaults only in how long they take.
QUICK = {
    "adaboost": {"members": 5},
    "bagging": {"members": 5},
    "forest": {"members": 5},
    "extra_trees": {"members": 5},
    "auto": {"candidates": ["tree", "knn"]},
    "committee": {"folds": 2},
    "gradient_boosting": {"rounds": 4},
    "mlp": {"iterations": 8},
}


def learner_named(option, **settings):
    """As its file in conf/learner describes it."""
    return Builder().build(Learner, {"_option_": option, **settings}, "learner")[0]


def quick_learners():
    """Every learner in conf/learner, by its option."""
    options = [option for option in options_in([BUILT_IN], "learner") if option != "search"]
    return {option: learner_named(option, **QUICK.get(option, {})) for option in options}


def with_k(learner, *values):
    return replace(learner, family=Family(learner.family.name, values))


def fit(learner, table, counts=None, loss=None, grid=None):
    sample = Sample.whole(table) if counts is None else Sample(table, np.asarray(counts, np.int32))
    return learner.fit(sample, loss or default_loss(table), grid, np.random.default_rng(0))


def labels(table, outputs, loss=None):
    """The decisions, as the table's own labels."""
    return np.array(table.schema.target.labels)[(loss or default_loss(table)).decide(outputs)]


def refitted_without_each_row(learner, table, grid, counts=None, loss=None):
    """(rows, k, n_outputs)"""
    counts = np.ones(table.n_rows, int) if counts is None else counts
    paths = (
        (row, fit(learner, table, counts * (np.arange(table.n_rows) != row), loss, grid))
        for row in np.flatnonzero(counts)
    )
    return np.vstack([path.predict(table.x[row, None]) for row, path in paths])


def cross_validated(learner, table, folds=5, loss=None):
    """The grid's k, and the mean held-out loss at each; NaN where some fold could not fit it."""
    sample, loss, rng = Sample.whole(table), loss or default_loss(table), np.random.default_rng(0)
    grid, fold_of_row = fit(learner, table, loss=loss).grid, sample.folds(folds, rng)
    total = np.zeros(len(grid))
    for fold in range(folds):
        path, held = learner.fit(sample.where(fold_of_row != fold), loss, grid, rng), sample.where(fold_of_row == fold)
        total += np.where(path.fitted, path.sum_losses(held, loss, np.zeros(len(held.rows), int), 1)[0], np.nan)
    return grid.k, total / table.n_rows
