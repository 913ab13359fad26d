"""The delivered model's error, free of the luck of having been chosen."""

from dataclasses import dataclass, replace

import numpy as np

from learners.core.arrays import Flags
from learners.core.sample import Sample
from runner.results.record import RealError
from runner.study import nested
from runner.study.assessment import Nested
from runner.study.estimators import one_pass
from runner.study.intervals import CROSS_VALIDATION_WIDENING, NESTED_WIDENING, Spread, clopper_pearson, interval
from runner.study.redraws import Redraws
from runner.study.seeds import Purpose
from runner.study.sweep import Bench, HeldOut
from runner.study.tally import MOST_BLOCKS, Blocks, Score, Tally
from runner.study.tuning import Tuned, Tuning

OWN_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Judged:
    error: RealError
    rows: Flags  # the table rows that it rests on


def by_bias_correction(tuning: Tuning, tuned: Tuned, redraws: Redraws, bench: Bench) -> Judged:
    sweep, losses = tuned.swept.sweep, tuned.swept.losses
    if not tuning.estimator.judges_full_fit:
        estimator = one_pass(sweep.sample, OWN_FOLDS)
        own = replace(sweep, estimator=estimator, seeds=sweep.seeds.branch(Purpose.ASSESSMENT))
        losses = own.run(bench, f"Assessing by {estimator.describe(sweep.sample)}").losses
    estimate = redraws.corrected(losses)
    spread = Spread.of(losses, tuned.position, sweep.sample.table.groups)
    return _judged("bbc", estimate, interval(estimate, spread, tuning.loss, CROSS_VALIDATION_WIDENING), losses.scored)


def by_nesting(tuning: Tuning, tuned: Tuned, redraws: Redraws, nesting: Nested, bench: Bench) -> Judged:
    """Nesting is unbiased but noisy, and bias correction the reverse, so the interval lies around their midpoint."""
    sample = tuned.swept.sweep.sample
    values = tuning.learner.family.values
    has_choice = values is None or len(values) > 1
    spread, rows = _spread(nested.cross_validate(tuning, sample, nesting, has_choice, bench), sample, tuning)
    if tuning.estimator.judges_full_fit:
        midpoint = (spread.mean + redraws.corrected(tuned.swept.losses)) / 2
        low, high = interval(midpoint, spread, tuning.loss, CROSS_VALIDATION_WIDENING)
    else:
        low, high = interval(spread.mean, spread, tuning.loss, NESTED_WIDENING)
    return _judged("nested", spread.mean, (min(low, spread.mean), max(high, spread.mean)), rows)


def on_final_set(tuning: Tuning, held_out: HeldOut, final_set: Sample) -> Judged:
    spread, rows = _spread(held_out, final_set, tuning)
    if tuning.loss.name == "zero_one" and final_set.n_units == final_set.size:
        ends = clopper_pearson(round(spread.mean * final_set.size), final_set.size)
    else:
        ends = interval(spread.mean, spread, tuning.loss)
    return _judged("final_set", spread.mean, ends, rows)


def roughly(tuning: Tuning, tuned: Tuned, redraws: Redraws, held_out: HeldOut) -> Judged:
    """With no further fit, and only to say whether the baseline is beaten when no assessment was asked for."""
    spread, rows = _spread(held_out, tuned.swept.sweep.sample, tuning)
    estimate = max(spread.mean, redraws.corrected(tuned.swept.losses))
    return _judged("none", estimate, interval(estimate, spread, tuning.loss, CROSS_VALIDATION_WIDENING), rows)


def _spread(held_out: HeldOut, sample: Sample, tuning: Tuning) -> tuple[Spread, Flags]:
    table, rows = sample.table, held_out.rows
    losses = held_out.losses(table, tuning.loss)
    blocks = Blocks(sample, MOST_BLOCKS, tuning.seeds.rng(Purpose.BLOCKS))
    touched, index = blocks.place(rows)
    tally = Tally(sample, blocks, n_members=1, n_splits=1)
    sums, weights = np.bincount(index, losses).astype(np.float64), np.bincount(index).astype(np.float64)
    tally.add_split(rows, touched, Score.of(sums[:, None], weights, np.ones(1, np.bool_)))
    summed = tally.losses()
    return Spread.of(summed, 0, table.groups), summed.scored


def _judged(method: str, estimate: float, ends: tuple[float, float], rows: Flags) -> Judged:
    return Judged({"estimate": estimate, "low": ends[0], "high": ends[1], "method": method}, rows)
