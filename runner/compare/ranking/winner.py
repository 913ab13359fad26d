"""The error of a comparison's winner. It won partly by luck, so its own real error is too low."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from learners.core.arrays import Floats
from runner.compare.ranking.group import Entry, Interval, Winner
from runner.compare.runs.competitor import Competitor, independent_samples
from runner.compare.runs.row_losses import RowLosses, row_losses
from runner.compare.statistics import standard_error
from runner.report.error_scale import ErrorScale

DRAWS = 2000
BLOCKS = 256
RATES = ("zero_one", "balanced", "hamming", "subset")


def winner_of(entries: Sequence[Entry]) -> Winner:
    """`entries` are in order. Of several seeds the lowest is delivered: the luckiest would be another choice."""
    best, own = entries[0], entries[0].real_error
    if own is None:
        return Winner(best.name, best.runs[0], None, None)
    # An entry that is worse beyond doubt could not have won, and takes no share of the luck.
    rivals = [entry for entry in entries if entry.real_error and not entry.is_worse_than_best]
    if len(rivals) == 1:
        return Winner(best.name, best.runs[0], own, "none")
    nested = _luck_by_nesting(rivals)
    method, luck = ("redraws", _luck_by_redraws(rivals)) if nested is None else ("nested", nested)
    loss, luck = best.record["loss"], max(luck, 0)
    most = 1.0 if loss in RATES or ErrorScale.for_loss(loss).higher_is_better else np.inf
    # The luck is itself an estimate, so the interval keeps its lower end.
    corrected = Interval(min(own.estimate + luck, most), own.low, min(own.high + luck, most))
    return Winner(best.name, best.runs[0], corrected, method)


def _luck_by_nesting(rivals: Sequence[Entry]) -> float | None:
    """For each row, the loss of the rival that looked best without that row, less the loss of the winner.

    Each rival stored both, so the choice among them is cross-validated with no refit.
    None unless all of them were nested on the same rows.
    """
    samples = [_by_sample(entry) for entry in rivals]
    if any(entry.optimistic for entry in rivals) or len(set(map(frozenset, samples))) > 1:
        return None
    errors = np.array([[_real_error(by_sample[digest]) for digest in samples[0]] for by_sample in samples])
    lucks = []
    for number, digest in enumerate(samples[0]):
        by_rival = []
        for by_sample in samples:
            if (rows := _nested_rows(by_sample[digest])) is None:
                return None
            by_rival.append(rows)
        weights, losses, estimates = np.stack(by_rival, axis=1)
        if rivals[0].record["population"]:
            # The other samples count in the choice too, and unlike subsets of a table owe nothing to this one's rows.
            estimates += (errors.sum(axis=1) - errors[:, number])[:, None]
        estimates[weights == 0] = np.inf
        is_picked = (estimates <= estimates.min(axis=0)) & (weights > 0)
        shares = is_picked / np.maximum(is_picked.sum(axis=0), 1) * weights
        lucks.append(float(np.average(losses, weights=shares) - np.average(losses[0], weights=weights[0])))
    return fmean(lucks)


def _nested_rows(runs: Sequence[Competitor]) -> Floats | None:
    """(3, rows): each row's weight, loss and estimate, as means over the seeds that scored it."""
    nested = [each for each in map(row_losses, runs) if each and each.estimates is not None]
    if len(nested) < len(runs):
        return None
    rows = np.array([[each.weights, each.losses, each.estimates] for each in nested])
    is_scored = rows[:, :1] > 0
    means: Floats = (rows * is_scored).sum(axis=0) / np.maximum(is_scored.sum(axis=0), 1)
    return means


def _luck_by_redraws(rivals: Sequence[Entry]) -> float:
    """Add noise like the rows' own to every error, pick the least, and read its error with that noise taken off.

    The two are independent, so the reading is free of the pick's luck, as out-of-bag rows are in a bootstrap.
    """
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(DRAWS, BLOCKS))
    digests = dict.fromkeys(run.digest for entry in rivals for run in entry.runs)
    # Runs on the same rows share their noise. Each other sample reads the draws from another place.
    offsets = {digest: offset for offset, digest in enumerate(digests)}

    def noise_of(run: Competitor) -> Floats:
        if rows := row_losses(run):
            return np.roll(draws @ _deviations(rows), offsets[run.digest])
        # A run of format 1 kept no rows. To take its luck as its own, shared with no rival, errs on the safe side.
        real = run.record["real_error"]
        assert real is not None
        return rng.normal(size=DRAWS) * standard_error(real["low"], real["high"])

    def pooled_noise(entry: Entry) -> Floats:
        overlap = len(_by_sample(entry)) / independent_samples(entry.runs)
        pooled: Floats = np.mean([noise_of(run) for run in entry.runs], axis=0) * np.sqrt(overlap)
        return pooled

    noise = np.transpose([pooled_noise(entry) for entry in rivals])
    noise = np.vstack([noise, -noise])  # so that a rival that always wins keeps its error exactly
    errors = np.array([_real_error(entry.runs) for entry in rivals])
    picked = np.argmin(errors + noise, axis=1)
    return float(np.mean(errors[picked] - noise[np.arange(len(noise)), picked]) - errors[0])


def _deviations(rows: RowLosses) -> Floats:
    """(blocks,): what each block of whole groups adds to the error, beyond what its weight would give it."""
    excess = rows.weights * (rows.losses - np.average(rows.losses, weights=rows.weights)) / rows.weights.sum()
    blocks = np.unique(rows.groups, return_inverse=True)[1] % BLOCKS
    # A sample of the rows would overstate the noise.
    deviations: Floats = np.bincount(blocks, excess, BLOCKS) * np.sqrt(rows.share_kept)
    return deviations


def _by_sample(entry: Entry) -> dict[str, list[Competitor]]:
    runs = defaultdict(list)
    for run in entry.runs:
        runs[run.digest].append(run)
    return dict(runs)


def _real_error(runs: Sequence[Competitor]) -> float:
    return fmean(error["estimate"] for run in runs if (error := run.record["real_error"]))
