"""Bias correction for outputs: each fold is answered by the member that the rows of the other folds choose.

Whole folds, since a score such as AUC compares only the outputs of one model.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from runner.execution.pools import Pools
from runner.study.assessment.redraws import Redraws
from runner.study.delivery import Delivered
from runner.study.resampling.automatic import OWN_FOLDS
from runner.study.search.evaluation import Evaluation
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.splits import SharedSplits
from runner.study.search.tally import Scores
from runner.study.search.tuner import Tuner


def as_other_rows_choose(
    tuner: Tuner,
    redraws: Redraws,
    delivered: Delivered,
    found: OutOfSample,
    evaluations: Sequence[Evaluation],
    judges: Sequence[Scores],
    pools: Pools,
) -> OutOfSample:
    """`found` are the delivered model's answers on the splits of `evaluations`, whose scores are `judges`."""
    tuned, table = redraws.tuned, redraws.tuned.splits.sample.table
    folds = found.splits % OWN_FOLDS  # splits of a single row are taken many at a time
    again = Redraws.on(_blocks_outside(tuned.splits, found.rows, folds, tuned.winner.scores.weights), tuner, tuned)
    own, ceiling = (tuned.trials.index(tuned.winner), tuned.winner.position), redraws.ceiling(judges)
    folds_of = defaultdict(list)
    for fold in np.unique(folds).tolist():
        trial = int(again.winners[fold])
        position = int(again.positions[trial, fold])
        if (trial, position) != own and judges[trial].error[position] <= ceiling:
            folds_of[trial, position].append(fold)
    if not folds_of:
        return found
    others = []
    for (trial, position), its_folds in folds_of.items():
        numbers = set(found.splits[np.isin(folds, its_folds)].tolist())
        answers = evaluations[trial].out_of_sample(position, pools, numbers)
        others.append(_part(answers, np.isin(answers.splits % OWN_FOLDS, its_folds)))
    replaced = delivered.calibrated(OutOfSample.joined(others), table, tuner.metric)
    joined = OutOfSample.joined([_part(found, ~np.isin(found.splits, replaced.splits)), replaced])
    return _part(joined, np.argsort(joined.splits, kind="stable")).decided(table, tuner.metric)


def _blocks_outside(splits: SharedSplits, rows: Ints, folds: Ints, weights: Floats) -> Floats:
    """(folds, blocks): the share of each block that lies outside the fold; all of each, if nothing scored would."""
    (touched, within), n_blocks = splits.blocks.place(rows), splits.blocks.count
    inside = np.bincount(folds * n_blocks + touched[within], minlength=OWN_FOLDS * n_blocks).reshape(-1, n_blocks)
    outside = 1 - inside / np.maximum(inside.sum(axis=0), 1)
    return np.where((outside * weights).any(axis=1, keepdims=True), outside, 1.0)


def _part(answers: OutOfSample, index: Flags | Ints) -> OutOfSample:
    return OutOfSample._make(array[index] for array in answers)
