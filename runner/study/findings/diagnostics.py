"""What the chosen model gets right and wrong, from outputs on rows that it never saw.

scikit-learn has these scores, and the tests check against it, but importing it takes longer than a small study.
"""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.loss import BrierLoss, LabelsLoss
from learners.core.table import Table
from learners.core.target import Amount, Classes, Label, Labels
from runner.execution.pools import Pools
from runner.study.fields import ClassScores, Diagnostics, LabelScores
from runner.study.findings.curves import curves
from runner.study.findings.misses import misses
from runner.study.metrics.answers import Answers, has_class
from runner.study.metrics.auc import areas
from runner.study.metrics.average_precision import average_precisions
from runner.study.metrics.f1 import f1_scores
from runner.study.metrics.positive import sought_classes
from runner.study.resampling.automatic import OWN_FOLDS
from runner.study.resampling.kfold import KFold
from runner.study.search.evaluation import Evaluation, evaluate
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tuner import KEPT_BYTES, Tuned


def diagnose(found: OutOfSample, ranked: OutOfSample, table: Table) -> Diagnostics:
    """The AUC comes from `ranked`, whose splits must each hold several rows."""
    answers, target = found.answers(table), table.schema.target
    diagnostics = cast(Diagnostics, dict.fromkeys(Diagnostics.__annotations__))
    if isinstance(target, Amount):
        _add_distances(diagnostics, found.decisions, answers.y, answers.weights)
        return diagnostics
    sought = sought_classes(table)
    is_own, is_given = has_class(answers.y, sought), has_class(found.decisions, sought)
    by_split, steps = ranked.answers(table).steps_by_split(sought), answers.ranking(sought).weights(answers.weights)
    area, brier = areas(by_split), BrierLoss(target.n_outputs if isinstance(target, Classes) else 2)
    hits, given, actual = np.einsum("acr,r->ac", [is_own & is_given, is_given, is_own], answers.weights)
    f1 = f1_scores(is_own, is_given, answers.weights)
    squares = (brier if isinstance(target, Classes) else LabelsLoss("brier", brier)).per_row(found.outputs, answers.y)
    diagnostics["auc"], diagnostics["f1"] = _mean(area), _mean(f1)
    diagnostics["average_precision"] = _mean(np.where(actual > 0, average_precisions(steps), np.nan))
    diagnostics["brier"] = float(np.average(squares, weights=answers.weights))
    labels = [str(target.labels[code]) for code in sought]
    diagnostics["curves"] = curves(by_split, found.outputs.T.take(sought, axis=0), is_own, answers.weights, labels)
    if isinstance(target, Labels):
        by_label = zip(target.labels, *(each.tolist() for each in (hits, given, actual, f1, area)), strict=True)
        total = float(answers.weights.sum())
        diagnostics["per_label"] = {label: _label_scores(total, *figures) for label, *figures in by_label}
    else:
        _add_confusion(diagnostics, found.decisions, answers, target)
    return diagnostics


def on_folds_of_many_rows(tuned: Tuned, pools: Pools) -> OutOfSample | None:
    """Leave-one-out never scores two rows with one model, so it cannot tell how a model ranks them. Folds can."""
    splits, winner = tuned.splits, tuned.winner
    if isinstance(splits.sample.table.schema.target, Amount) or not splits.estimator.leaves_one_out(splits.sample):
        return None
    folds = KFold(folds=max(2, min(OWN_FOLDS, splits.sample.n_units // 2)), repeats=1)
    evaluation = Evaluation(
        winner.candidate.learner, tuned.fitted.path.grid, replace(splits, estimator=folds), KEPT_BYTES
    )
    evaluate([evaluation], pools, "Ranking the rows of each fold")
    is_fitted = np.isfinite(evaluation.scores().error[winner.position])
    return evaluation.out_of_sample(winner.position, pools) if is_fitted else None


def _add_distances(diagnostics: Diagnostics, predicted: Floats, y: Floats, weights: Floats) -> None:
    def mean(values: Floats) -> float:
        return float(np.average(values, weights=weights))

    squared, variance = mean((predicted - y) ** 2), mean((y - mean(y)) ** 2)
    diagnostics["rmse"], diagnostics["mae"] = math.sqrt(squared), mean(np.abs(predicted - y))
    diagnostics["r2"] = 1 - squared / variance if variance > 0 else None
    diagnostics["misses"] = misses(predicted, y, weights)


def _add_confusion(diagnostics: Diagnostics, decisions: Ints, answers: Answers, target: Classes) -> None:
    n = target.n_outputs
    order = sorted(range(n), key=lambda code: _display_order(target.labels[code]))
    cells = np.bincount(answers.y.astype(np.intp) * n + decisions, answers.weights, n * n)
    confusion = cells.reshape(n, n)[np.ix_(order, order)]
    labels = [str(target.labels[code]) for code in order]
    totals = zip(confusion.diagonal().tolist(), confusion.sum(0).tolist(), confusion.sum(1).tolist(), strict=True)
    counted = confusion.astype(int) if (confusion == confusion.round()).all() else confusion
    diagnostics["labels"], diagnostics["confusion"] = labels, counted.tolist()
    diagnostics["per_class"] = {label: _class_scores(*counts) for label, counts in zip(labels, totals, strict=True)}


def _class_scores(right: float, predicted: float, actual: float) -> ClassScores:
    return {"precision": right / predicted if predicted else None, "recall": right / actual if actual else None}


def _label_scores(total: float, hits: float, given: float, actual: float, f1: float, area: float) -> LabelScores:
    return {
        **_class_scores(hits, given, actual),
        "share": actual / total,
        "error": (given + actual - 2 * hits) / total,
        "f1": None if math.isnan(f1) else f1,
        "auc": None if math.isnan(area) else area,
    }


def _mean(scores: Floats) -> float | None:
    """Over the classes that could be judged."""
    return None if np.isnan(scores).all() else float(np.nanmean(scores))


def _display_order(label: Label) -> tuple[float, str]:
    return (math.inf, label) if isinstance(label, str) else (label, "")
