"""What paired tests between runs need."""

import base64
import hashlib

import numpy as np

from runner.study.fields import Pairing
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.tuner import Tuned
from runner.study.seeds import Purpose

PAIRED_BLOCKS = 256


def pairing(tuned: Tuned, found: OutOfSample, data_digest: str) -> Pairing | None:
    """None for the whole-sample bootstrap, whose errors must not be tested as if they were out of sample."""
    splits, evaluation = tuned.splits, tuned.winner.entrant.evaluation
    sample, table = splits.sample, splits.sample.table
    if splits.estimator.is_optimistic:
        return None
    scheme = splits.estimator.identity(sample, splits.seeds.seed)
    digest = hashlib.sha256(repr((data_digest, scheme, evaluation.n_splits)).encode())
    for array in (np.packbits(sample.counts > 0), table.groups, table.time):
        digest.update(b"none" if array is None else array.tobytes())
    errors, wrong_rows, block_errors = tuned.winner.scores.by_split[:, tuned.winner.position], None, None
    if evaluation.n_splits == 1 and splits.metric.counts_mistakes and table.groups is None:
        wrong_rows = base64.b64encode(np.packbits(found.losses > 0).tobytes()).decode()
    elif evaluation.n_splits == 1:
        scores = found.scores(sample, splits.metric, splits.seeds.rng(Purpose.BLOCKS), PAIRED_BLOCKS)
        has_rows = scores.weights > 0
        # Each block's sum over the mean block's weight: under uneven weights, its own would undo them.
        block_errors = (scores.sums[has_rows, 0] / scores.weights[has_rows].mean()).tolist()
    return {
        "splits_digest": digest.hexdigest()[:16],
        "errors": errors.tolist(),
        "test_to_train": evaluation.test_to_train * evaluation.n_splits / len(errors),
        "wrong_rows": wrong_rows,
        "block_errors": block_errors,
    }
