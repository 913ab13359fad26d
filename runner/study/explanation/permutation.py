"""Permutation importance: each fold's model answers its held-out rows again, with one column from other rows."""

import math
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.sample import Sample
from learners.core.schema import Schema
from runner.execution.pools import Pools
from runner.study.delivery import Delivered
from runner.study.explanation.budget import chances, columns_to_measure, predictions_allowed
from runner.study.explanation.effects import Swaps, effect
from runner.study.explanation.fields import Explanation, Importance
from runner.study.explanation.swapping import Swapping
from runner.study.metrics.answers import Answers
from runner.study.metrics.positive import positive_class
from runner.study.metrics.score import Score
from runner.study.resampling.some_folds import SomeFolds
from runner.study.search.evaluation import Evaluation
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.splits import NumberedSplit
from runner.study.search.tuner import Tuned
from runner.study.search.work import Fit
from runner.study.seeds import Purpose
from runner.study.student import student_quantile

MOST_SPLITS, MOST_REPEATS, MOST_EFFECTS = 10, 4, 6
OWN_FOLDS = 3
# One fold's rows train the other folds' models, so a chance pattern counts twice, and the folds' rises are not
# independent. That at most doubles the variance.
SHARED_ROWS_WIDENING = math.sqrt(2)


@dataclass(frozen=True, eq=False)
class _Trial:
    """The rows that are measured, split after split."""

    rows: Ints
    splits: Ints
    weights: Floats  # with a mean of 1, and greater for a row that had less chance to be drawn
    donors: Ints  # (repeats, rows)


def explain(tuned: Tuned, delivered: Delivered, found: OutOfSample, pools: Pools) -> Explanation | None:
    """None where the held-out rows are too few, or the error is not finite."""
    evaluation, table = tuned.winner.entrant.evaluation, tuned.splits.sample.table
    predictions = predictions_allowed(evaluation, delivered.predictor)
    columns = columns_to_measure(delivered.predictor, table, found, predictions)
    if not len(columns):
        return _of_a_constant(tuned)
    evaluation = _with_folds_of_many_rows(evaluation)
    splits, trial = _draw(evaluation, predictions // (1 + len(columns)))
    if len(trial.rows) < 2:
        return None
    outputs = _outputs(evaluation, tuned.winner.position, splits, trial, columns, pools)
    if len(columns) == len(table.schema.names) and (outputs == outputs[0]).all():
        return _of_a_constant(tuned)
    outputs = delivered.with_calibration(outputs.reshape(-1, outputs.shape[2])).reshape(outputs.shape)
    with np.errstate(over="ignore", invalid="ignore"):
        losses = _losses(outputs, trial, delivered, tuned)
        rises = losses[1:].reshape(len(columns), *trial.donors.shape).mean(axis=1) - losses[0]
        means, margins = _means_and_margins(rises, trial, tuned.splits.sample)
    if not (np.isfinite(margins).all() and np.isfinite(outputs).all()):
        return None

    order = np.argsort(-means, kind="stable").tolist()
    names, repeats = table.schema.names, len(trial.donors)
    importances: list[Importance] = [
        {"column": names[column], "rise": rise, "low": rise - margin, "high": rise + margin}
        for column, rise, margin in zip(*(each[order].tolist() for each in (columns, means, margins)), strict=True)
    ]
    swapped = outputs[1:].reshape(len(columns), repeats, *outputs.shape[1:])
    rows, weights = np.tile(trial.rows, repeats), np.tile(trial.weights, repeats)
    mean_outputs, positive = trial.weights @ outputs[0] / len(trial.rows), positive_class(table)
    effects = []
    for place in order[:MOST_EFFECTS]:
        own = Swaps(rows, trial.donors.ravel(), weights, (swapped[place] - outputs[0]).reshape(len(rows), -1))
        if means[place] > 0 and (drawn := effect(table, int(columns[place]), own, mean_outputs, positive)):
            effects.append(drawn)
    error = float(np.mean(losses[0] * trial.weights))
    return {"rows": len(trial.rows), "error": error, "importances": importances, "effects": effects}


def shares(explanation: Explanation | None, schema: Schema) -> dict[str, float] | None:
    """Each column's part of the sum of the rises. None where no column makes a difference."""
    rises = {each["column"]: max(each["rise"], 0) for each in explanation["importances"]} if explanation else {}
    total = sum(rises.values())
    return {name: rises.get(name, 0) / total for name in schema.names} if total else None


def _of_a_constant(tuned: Tuned) -> Explanation:
    return {"rows": 0, "error": tuned.winner.estimated, "importances": [], "effects": []}


def _with_folds_of_many_rows(evaluation: Evaluation) -> Evaluation:
    """Leave-one-out has a model for each row, or none at all, so a few folds are fitted in its place."""
    splits = evaluation.splits
    if not splits.estimator.leaves_one_out(splits.sample) or evaluation.searched:
        return evaluation
    folds = min(OWN_FOLDS, splits.sample.n_units)
    estimator = SomeFolds(folds=folds, repeats=1, scored=1 if evaluation.has_shortcut else folds)
    return Evaluation(evaluation.learner, evaluation.grid, replace(splits, estimator=estimator))


def _draw(evaluation: Evaluation, wanted: int) -> tuple[list[NumberedSplit], _Trial]:
    """From as few splits as hold enough rows of each class. Work that is left over goes to more donors."""
    shared = evaluation.splits
    table, rng = shared.sample.table, shared.seeds.rng(Purpose.EXPLANATION)
    strata = table.schema.target.strata(table.y)
    is_present = np.bincount(strata[shared.sample.rows]) > 0
    splits, lacking = [], is_present * wanted / is_present.sum()
    for split in islice(shared, min(evaluation.n_models, MOST_SPLITS)):
        splits.append(split)
        lacking -= np.bincount(strata[split.fresh], minlength=len(lacking))
        if lacking.max() <= 0:
            break
    held = np.concatenate([split.fresh for split in splits])
    numbers = np.repeat([split.number for split in splits], [len(split.fresh) for split in splits])
    weights = shared.weighed.weights[held].astype(np.float64)
    chance = chances(table, held, weights, wanted)
    is_drawn = rng.random(len(held)) < chance
    n_rows, weights = int(is_drawn.sum()), (weights / chance)[is_drawn]
    if not n_rows:
        return [], _Trial(held[:0], held[:0], weights, held[:0])
    as_common = shared.sample.weights[held]
    donors = rng.choice(held, (np.clip(wanted // n_rows, 1, MOST_REPEATS), n_rows), p=as_common / as_common.sum())
    return splits, _Trial(held[is_drawn], numbers[is_drawn], weights / weights.mean(), donors)


def _outputs(
    evaluation: Evaluation, position: int, splits: list[NumberedSplit], trial: _Trial, columns: Ints, pools: Pools
) -> Floats:
    """A model that was not kept is fitted again, from the same seed."""
    pieces = [
        Swapping(evaluation.models_of(split), position, trial.rows[own], trial.donors[:, own], columns)
        for split in splits
        if (own := trial.splits == split.number).any()
    ]
    if any(isinstance(piece.source, Fit) for piece in pieces):
        pools.progress.start("Measuring the columns", len(pieces))
    run = pools.run if all(isinstance(piece.source, Fit) for piece in pieces) else pools.run_here
    return np.concatenate(list(run(pieces)), axis=1)


def _losses(outputs: Floats, trial: _Trial, delivered: Delivered, tuned: Tuned) -> Floats:
    """(swaps, rows), as the delivered model decides."""
    metric, y = tuned.splits.metric, tuned.splits.sample.table.y[trial.rows]
    if not isinstance(metric, Score):
        return delivered.loss.per_row(outputs, y)
    answers = Answers(outputs.swapaxes(0, 1), trial.rows, y, trial.weights, trial.splits)
    return metric.losses(answers, delivered.loss.decide(answers.outputs)).T


def _means_and_margins(rises: Floats, trial: _Trial, sample: Sample) -> tuple[Floats, Floats]:
    """From (columns, rows). The rows of one group count as one piece of evidence."""
    means = (rises * trial.weights).mean(axis=1)
    deviations = (rises - means[:, None]) * trial.weights
    if sample.table.groups is not None:
        groups = np.unique(sample.table.groups[trial.rows], return_inverse=True)[1]
        deviations = np.array([np.bincount(groups, each) for each in deviations])
    n_units = deviations.shape[1]
    se = np.sqrt((deviations**2).sum(axis=1) * n_units / (n_units - 1 or np.nan)) / len(trial.rows)
    widening = SHARED_ROWS_WIDENING if trial.splits[0] != trial.splits[-1] else 1
    return means, widening * student_quantile(n_units - 1) * se
