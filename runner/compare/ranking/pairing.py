"""Which test two sets of runs allow, and its result."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from learners.core.arrays import Floats, Ints
from runner.compare.runs.competitor import Competitor
from runner.compare.statistics import Variance, corrected_variance, mcnemar, pooled_variance, t_test
from runner.study.fields import Pairing

# Fewer holdouts of the same rows say too little about their scatter, so the rows within them speak instead.
FEWEST_HOLDOUTS = 5


@dataclass(frozen=True)
class SplitErrors:
    """What a test needs of one run."""

    pairing: Pairing
    real_error: float


# By the digests of the table and of its splits. Subsets of one table overlap, and so count as resamples of it.
ErrorsBySplits = dict[tuple[str, str], SplitErrors]
Pair = tuple[SplitErrors, SplitErrors]


@dataclass(frozen=True)
class Significance:
    test: str
    difference: float  # the first's error less the second's
    p: float


def errors_of(runs: Sequence[Competitor]) -> ErrorsBySplits:
    """An optimistic estimator scores training rows, which says nothing of a difference in real error."""
    return {
        (run.table_digest, pairing["splits_digest"]): SplitErrors(pairing, real_error["estimate"])
        for run in runs
        if (pairing := run.record["pairing"]) and (real_error := run.record["real_error"])
        if not run.record["resampling"]["optimistic"]
    }


def paired_test(first: ErrorsBySplits, second: ErrorsBySplits) -> Significance | None:
    """None where they share no splits. Splits that only one of them has play no part."""
    by_rows: dict[str, list[Pair]] = defaultdict(list)
    for key in sorted(first.keys() & second.keys()):
        by_rows[key[0]].append((first[key], second[key]))
    samples = list(by_rows.values())
    variances = [variance for variance in map(_variance, samples) if variance]
    if not samples or len(variances) < len(samples):
        return None
    means = np.array([_differences(pairs).mean() for pairs in samples])
    real = fmean(fmean(one.real_error - other.real_error for one, other in pairs) for pairs in samples)
    difference = lesser(float(means.mean()), real)
    if _are_resamples(samples[0]):
        return Significance("corrected t", difference, t_test(difference, pooled_variance(means, variances)))
    if len(samples) == len(samples[0]) == 1 and (by_row := _row_differences(samples[0][0])) is not None:
        # Rows of lead: one row is worth the same share of the error in both runs.
        lead = difference / means[0] * by_row.sum() if means[0] else 0.0
        return Significance("McNemar", difference, mcnemar(lead, int(np.count_nonzero(by_row))))
    return Significance("paired t", difference, t_test(difference, pooled_variance(means, variances)))


def lesser(on_splits: float, real: float) -> float:
    """Each run chose its k on these very splits, which flatters the one with more to choose from.

    Real errors are free of that, so a difference counts only as far as they show it too.
    """
    return min(on_splits, real, key=abs) if on_splits * real > 0 else 0.0


def _differences(pairs: list[Pair]) -> Floats:
    """Other seeds on the same rows are further resamples of them, not new evidence."""
    return np.concatenate([np.subtract(one.pairing["errors"], other.pairing["errors"]) for one, other in pairs])


def _are_resamples(pairs: list[Pair]) -> bool:
    return len(pairs[0][0].pairing["errors"]) > 1 or len(pairs) >= FEWEST_HOLDOUTS


def _variance(pairs: list[Pair]) -> Variance | None:
    if _are_resamples(pairs):
        return corrected_variance(_differences(pairs), fmean(one.pairing["test_to_train"] for one, _ in pairs))
    variances = [variance for variance in map(_variance_of_holdout, pairs) if variance]
    if len(variances) < len(pairs):
        return None
    # However much the holdouts overlap, their mean varies no more than one of them does.
    return Variance(fmean(variance.value for variance in variances), min(variance.degrees for variance in variances))


def _variance_of_holdout(pair: Pair) -> Variance | None:
    one, other = (scores.pairing for scores in pair)
    if (by_row := _row_differences(pair)) is not None:
        n_rows = _scored_rows(one) or _scored_rows(other) or len(by_row)
        return corrected_variance(by_row[:n_rows].astype(np.float64), 0) if n_rows > 1 else None
    blocks, other_blocks = one["block_errors"] or [], other["block_errors"] or []
    return corrected_variance(np.subtract(blocks, other_blocks), 0) if len(blocks) == len(other_blocks) > 1 else None


def _row_differences(pair: Pair) -> Ints | None:
    """1 where the first alone is wrong and -1 where the second is, padded with up to 7 zeros."""
    one, other = (scores.pairing["wrong_rows"] for scores in pair)
    return None if one is None or other is None else _bits(one) - _bits(other)


def _scored_rows(pairing: Pairing) -> int | None:
    wrong = int(_bits(pairing["wrong_rows"] or "").sum())
    return round(wrong / pairing["errors"][0]) if wrong else None


def _bits(text: str) -> Ints:
    return np.unpackbits(np.frombuffer(base64.b64decode(text), np.uint8)).astype(np.intp)
