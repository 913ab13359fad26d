"""A study's arrays as the plain values of result.json."""

import base64
import hashlib

import numpy as np

from learners.core.arrays import Floats
from runner.results.record import FlatRegion, Pairing, Point
from runner.study.curve import Curve
from runner.study.estimators import Bootstrap, KFold, LeaveOneOut
from runner.study.seeds import Purpose
from runner.study.sweep import HeldOut
from runner.study.tally import Blocks
from runner.study.tuning import Tuned

PAIRED_BLOCKS = 256


def plain_k(k: float) -> float:
    """12 leaves rather than 12.0."""
    return int(k) if float(k).is_integer() and abs(k) < 2**53 else float(k)


def points(curve: Curve, true: Floats | None) -> list[Point]:
    truths = np.full(len(curve.k), np.nan) if true is None else np.where(curve.fitted, true, np.nan)
    errors = np.array([curve.apparent, curve.estimated, curve.se, truths])
    columns = np.where(np.isfinite(errors), errors.astype(object), None).tolist()  # type: ignore[call-overload]
    return [
        {"k": plain_k(k), "apparent": apparent, "estimated": estimated, "se": se, "true": truth}
        for k, apparent, estimated, se, truth in zip(curve.k.tolist(), *columns, strict=True)
    ]


def flat_region(curve: Curve) -> FlatRegion:
    flat = curve.k[curve.within_se()]
    return {"simplest": plain_k(flat[0]), "most_complex": plain_k(flat[-1])}


def pairing(tuned: Tuned, held_out: HeldOut, data_digest: str) -> Pairing | None:
    """None for the whole-sample bootstrap, whose errors must not be tested as if they were out of sample."""
    swept, sweep = tuned.swept, tuned.swept.sweep
    estimator, sample, table = sweep.estimator, sweep.sample, sweep.sample.table
    if estimator.is_optimistic:
        return None
    errors = swept.losses.by_split[:, tuned.position]
    # The splits follow from these alone; the bootstrap's variants share theirs, and some schemes need no seed.
    match estimator:
        case Bootstrap():
            scheme: object = "bootstrap", sweep.seeds.seed
        case KFold():
            scheme = estimator.folds, estimator.stratified, sweep.seeds.seed
        case LeaveOneOut():
            scheme = "loo"
        case _ if table.time is not None and table.groups is None:
            scheme = estimator
        case _:
            scheme = estimator, sweep.seeds.seed
    digest = hashlib.sha256(repr((data_digest, scheme, swept.n_splits)).encode())
    for array in (np.packbits(sample.counts > 0), table.groups, table.time):
        digest.update(b"none" if array is None else array.tobytes())
    wrong_rows, block_errors = None, None
    if swept.n_splits == 1:
        losses = held_out.losses(table, sweep.loss)
        if sweep.loss.name == "zero_one" and table.groups is None:
            wrong_rows = base64.b64encode(np.packbits(losses > 0).tobytes()).decode()
        else:
            blocks = Blocks(sample, PAIRED_BLOCKS, sweep.seeds.rng(Purpose.BLOCKS)).place(held_out.rows).within
            block_errors = (np.bincount(blocks, losses) / np.bincount(blocks)).tolist()
    return {
        "splits_digest": digest.hexdigest()[:16],
        "errors": errors.tolist(),
        "test_to_train": swept.test_to_train * swept.n_splits / len(errors),
        "wrong_rows": wrong_rows,
        "block_errors": block_errors,
    }
