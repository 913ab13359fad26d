"""Whether more rows are likely to help.

Errors fall with the rows n roughly as floor + excess * n ** -rate. A few noisy points fit many such curves, so each is
weighed by how well it fits, and the answer is the share of that weight on curves that still fall.
The constants were set on the tuning populations of benchmarks/more_rows.py.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from learners.core.arrays import Floats
from runner.compare.ranking.group import Entry
from runner.compare.statistics import standard_error

Outlook = Literal["likely", "unlikely", "unclear"]

WORTHWHILE = 0.03  # the share of the error that twice the rows must remove
# A curve that falls slowly looks much like a flat one, so it takes more to say no than yes.
LIKELY, UNLIKELY = 0.7, 0.2
# The curves that are tried: the share of the last error that lies above the floor, and the rate.
EXCESS, RATE = (grid.ravel() for grid in np.meshgrid(np.geomspace(0.01, 1, 60), np.geomspace(0.25, 1.5, 30)))
# The early part of a curve, where a model has barely begun to learn, has another shape.
LAST_SIZES, LAST_SPAN = 3, 16
MISFIT = 0.01  # for each halving of the rows, the share by which an error may stray from any such curve
SHARED_LUCK = 0.7  # of an error's variance, what comes from the rows rather than from the splits and the choice of k
TRUE_TO_REAL = 0.5  # a true error varies between samples too, by about this share of a real error's noise


def outlook(rows: Sequence[int], entries: Sequence[Entry], bayes_error: float | None) -> Outlook:
    """`entries` have real errors, and come in the order of their `rows`."""
    last = entries[-1]
    signals = {record["signal"] for record in last.records}
    if "found" not in signals:
        # Where nothing has been learnt yet, a slope is only the baseline's luck.
        return "unlikely" if signals == {"none"} else "unclear"
    is_last = are_judged(rows)
    errors, noise = np.array([(error_of(entry), _noise_of(entry)) for entry in entries])[is_last].T
    floor = bayes_error or 0
    if errors[-1] <= floor:
        return "unlikely"
    excess = EXCESS * (1 - floor / errors[-1])
    chance = _chance_of_gain(np.array(rows)[is_last] / rows[-1], np.sqrt(errors), noise, excess)
    return "likely" if chance > LIKELY else "unlikely" if chance < UNLIKELY else "unclear"


def are_judged(rows: Sequence[int]) -> list[bool]:
    return [size * LAST_SPAN >= rows[-1] or size in rows[-LAST_SIZES:] for size in rows]


def error_of(entry: Entry) -> float:
    """The true error where it is known, and otherwise the real one."""
    assert entry.real_error is not None
    return entry.real_error.estimate if entry.true is None else entry.true


def _noise_of(entry: Entry) -> float:
    """That of the error's root, which unlike the error's own hardly depends on how the error happened to fall."""
    assert entry.real_error is not None
    noise = standard_error(np.sqrt(max(entry.real_error.low, 0)), np.sqrt(entry.real_error.high))
    return noise if entry.true is None else TRUE_TO_REAL * noise


def _chance_of_gain(shares: Floats, roots: Floats, noise: Floats, excess: Floats) -> float:
    """`shares` are of the most rows. The smaller sets lie within the larger, and share their luck."""
    overlap = np.sqrt(np.minimum.outer(shares, shares) / np.maximum.outer(shares, shares))
    correlation = SHARED_LUCK * overlap + (1 - SHARED_LUCK) * np.eye(len(shares))
    misfit = MISFIT / 2 * roots * np.log2(shares)
    precision = np.linalg.pinv(correlation * np.outer(noise, noise) + np.diag(misfit**2))
    # (curves, sizes). Each is then scaled to fit as well as it can.
    shapes = np.sqrt(1 - excess[:, None] + excess[:, None] * shares ** -RATE[:, None])
    log_fit = (shapes @ precision @ roots) ** 2 / (2 * (shapes @ precision * shapes).sum(axis=1))
    return float(np.average(excess * (1 - 2**-RATE) > WORTHWHILE, weights=np.exp(log_fit - log_fit.max())))
