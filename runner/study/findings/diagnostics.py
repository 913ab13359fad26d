"""What the chosen model gets right and wrong, from outputs on rows that it never saw.

scikit-learn has these scores, and the tests check against it, but importing it takes longer than a small study.
"""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.table import Table
from learners.core.target import Amount, Label
from runner.execution.pools import Pools
from runner.study.fields import ClassScores, Diagnostics
from runner.study.resampling.automatic import OWN_FOLDS
from runner.study.resampling.kfold import KFold
from runner.study.search.evaluation import Evaluation, evaluate
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tuner import KEPT_BYTES, Tuned


def diagnose(found: OutOfSample, ranked: OutOfSample, table: Table) -> Diagnostics:
    """The AUC comes from `ranked`, whose splits must each hold several rows."""
    y, decisions, target = table.y[found.rows], found.decisions, table.schema.target
    diagnostics = cast(Diagnostics, dict.fromkeys(Diagnostics.__annotations__))
    if isinstance(target, Amount):
        squared, variance = float(np.mean((decisions - y) ** 2)), float(y.var())
        diagnostics["rmse"], diagnostics["mae"] = math.sqrt(squared), float(np.abs(decisions - y).mean())
        diagnostics["r2"] = 1 - squared / variance if variance > 0 else None
        return diagnostics
    n = target.n_outputs
    order = sorted(range(n), key=lambda code: _display_order(target.labels[code]))
    confusion = np.bincount(y.astype(np.intp) * n + decisions, minlength=n * n).reshape(n, n)[np.ix_(order, order)]
    labels = [str(target.labels[code]) for code in order]
    totals = zip(confusion.diagonal().tolist(), confusion.sum(0).tolist(), confusion.sum(1).tolist(), strict=True)
    diagnostics["labels"], diagnostics["confusion"] = labels, confusion.tolist()
    diagnostics["per_class"] = {label: _class_scores(*counts) for label, counts in zip(labels, totals, strict=True)}
    diagnostics["auc"] = area_under_roc(ranked.outputs, table.y[ranked.rows], ranked.splits)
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


def area_under_roc(outputs: Floats, y: Ints, splits: Ints) -> float | None:
    """Each class against the rest, averaged over the classes. A tie counts half. The rows come split by split.

    Only rows that one model scored are compared. Across splits, a model that lacks some rows of a class gives that
    class a little less, so that even a constant would seem to rank them last.
    """
    n_classes, starts = outputs.shape[1], np.flatnonzero(np.diff(splits)) + 1
    won, pairs = np.zeros((2, n_classes))
    for scores, truth in zip(np.split(outputs, starts), np.split(y, starts), strict=True):
        # With two classes, the second's area is the first's.
        for code in [0] if n_classes == 2 else np.unique(truth):
            everyone, own = np.sort(scores[:, code]), np.sort(scores[truth == code, code])
            twice_beaten = everyone.searchsorted(own, "left").sum() + everyone.searchsorted(own, "right").sum()
            won[code] += (twice_beaten - len(own) ** 2) / 2
            pairs[code] += len(own) * (len(truth) - len(own))
    return float(np.mean(won[pairs > 0] / pairs[pairs > 0])) if pairs.any() else None


def _class_scores(right: int, predicted: int, actual: int) -> ClassScores:
    return {"precision": right / predicted if predicted else None, "recall": right / actual if actual else None}


def _display_order(label: Label) -> tuple[float, str]:
    return (math.inf, label) if isinstance(label, str) else (label, "")
