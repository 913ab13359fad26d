"""From a sample to a chosen k: fit all rows, sweep the splits, widen the range if need be, and apply the rule."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from learners.core.arrays import Floats
from learners.core.contract import Grid, Learner, ModelPath
from learners.core.loss import Loss
from learners.core.sample import Sample
from learners.core.table import Table
from runner.study.curve import Curve
from runner.study.design import no_capacity
from runner.study.estimators import Estimator
from runner.study.seeds import Purpose, Seeds
from runner.study.selection import Selection, StructuralRisk
from runner.study.sweep import Bench, NothingFittedError, Sweep, Swept
from runner.study.tally import Blocks, most_blocks

End = Literal["simplest", "most_complex"]

MOST_WIDENINGS = 4
QUANTILES = 32
ROWS_PER_SLICE, MOST_SLICES = 8192, 8
# A process's first fit also loads libraries and kernels. It shows by taking this many times as long as the splits'.
WARMING_UP = 2


@dataclass(frozen=True, eq=False)
class Tuned:
    path: ModelPath  # fitted to the whole sample
    fit_seconds: float
    swept: Swept
    curve: Curve
    no_information: Floats | None
    position: int

    @property
    def end_of_least_error(self) -> End | None:
        """The end of the range that has less error than all the rest of it, if either has."""
        is_least = self.curve.near_least(self.curve.estimated)
        if len(is_least) == 1 or is_least.sum() > 1:
            return None
        return "simplest" if is_least[0] else "most_complex" if is_least[-1] else None


@dataclass(frozen=True, eq=False)
class Tuning:
    """The whole procedure, which nested cross-validation repeats on each training part."""

    learner: Learner
    loss: Loss
    estimator: Estimator
    selection: Selection
    seeds: Seeds
    baseline: float

    def run(self, sample: Sample, bench: Bench, keep: bool = False) -> Tuned:
        tuned = self._run_on(None, sample, bench, keep)
        for _ in range(MOST_WIDENINGS):
            if (grid := self.wider_grid(tuned, sample)) is None:
                break
            tuned = self._run_on(grid, sample, bench, keep)
        return tuned

    def wider_grid(self, tuned: Tuned, sample: Sample) -> Grid | None:
        end = tuned.end_of_least_error
        if end is None or self.learner.family.values is not None:
            return None
        return self.learner.wider(tuned.path.grid, end, sample)

    def fit(self, sample: Sample, grid: Grid | None = None) -> ModelPath:
        return self.learner.fit(sample, self.loss, grid, self.seeds.rng(Purpose.FULL_FIT))

    def _run_on(self, grid: Grid | None, sample: Sample, bench: Bench, keep: bool) -> Tuned:
        bench.progress.start("Fitting all rows" if grid is None else "Widening the range of k", 1)
        started = time.perf_counter()
        path = self.fit(sample, grid)
        fit_seconds = time.perf_counter() - started
        bench.progress.advance()
        if not path.fitted.any():
            raise self._nothing_fitted(path, "these rows")

        blocks = Blocks(sample, most_blocks(len(path.grid)), self.seeds.rng(Purpose.BLOCKS))
        sweep = Sweep(self.learner, self.loss, path.grid, self.estimator, sample, self.seeds, blocks)
        label = self.estimator.describe(sample)
        swept, apparent = _sweep_beside_apparent_error(sweep, path, bench, label, keep)
        if fit_seconds > WARMING_UP * swept.fit_seconds:
            fit_seconds = swept.fit_seconds

        unfitted = np.where(path.fitted & np.isfinite(apparent + swept.losses.mean), 0, np.nan)
        if np.isnan(unfitted).all():
            raise self._nothing_fitted(path, f"every training part of {label}")
        apparent = apparent + unfitted
        no_information = no_information_rate(path, sample, self.loss) if self.estimator.needs_no_information else None
        estimated = self.estimator.combine(apparent, swept.losses.mean + unfitted, no_information)
        curve = Curve(path.grid.k, apparent, estimated, swept.losses.se + unfitted, self.baseline)
        if isinstance(self.selection, StructuralRisk):
            if (capacity := self.learner.capacity(path, sample)) is None:
                raise no_capacity(self.learner)
            curve = replace(curve, bound=self.selection.bound(apparent, capacity, sample.n_units, self.loss))
        return Tuned(path, fit_seconds, swept, curve, no_information, int(self.selection.choose(curve)))

    def _nothing_fitted(self, path: ModelPath, where: str) -> NothingFittedError:
        k = path.grid.k
        tried = f"{k[0]:g}" if len(k) == 1 else f"{k.min():g} to {k.max():g}"
        return NothingFittedError(
            f"No k ({self.learner.measure.noun}: {tried}) could be fitted to {where}. "
            "Set values that need fewer rows with family.values, or use more folds or another learner."
        )


def _sweep_beside_apparent_error(
    sweep: Sweep, path: ModelPath, bench: Bench, label: str, keep: bool
) -> tuple[Swept, Floats]:
    """For neighbours, scoring all rows costs as much as all the folds. The slices do not depend on the threads."""
    sample = sweep.sample
    n_slices = min(max(len(sample.rows) // ROWS_PER_SLICE, 1), MOST_SLICES)

    def summed_losses(number: int) -> Floats:
        counts, rows = np.zeros_like(sample.counts), np.array_split(sample.rows, n_slices)[number]
        counts[rows] = sample.counts[rows]
        return _summed_losses(path, Sample(sample.table, counts), sweep.loss)

    if bench.threads == 1:
        return sweep.run(bench, label, keep), np.sum(list(map(summed_losses, range(n_slices))), axis=0) / sample.size
    beside = ThreadPoolExecutor(bench.threads)
    try:
        sums = beside.map(summed_losses, range(n_slices))
        return sweep.run(bench, label, keep), np.sum(list(sums), axis=0) / sample.size
    finally:
        beside.shutdown(wait=False, cancel_futures=True)


def mean_losses(path: ModelPath, sample: Sample, loss: Loss) -> Floats:
    return _summed_losses(path, sample, loss) / sample.size


def _summed_losses(path: ModelPath, sample: Sample, loss: Loss) -> Floats:
    sums: Floats = path.sum_losses(sample, loss, np.zeros(len(sample.rows), np.intp), 1)[0]
    return sums


def no_information_rate(path: ModelPath, sample: Sample, loss: Loss) -> Floats:
    """The mean loss over every pairing of one row's output with another's target.

    That is the loss were all targets one value, averaged over the values. For absolute error, over quantiles.
    """
    table = sample.table
    y = np.repeat(table.y, sample.counts)

    def if_all_were(value: float) -> Floats:
        constant = Table(table.schema, table.x, np.full(table.n_rows, value, table.y.dtype))
        return mean_losses(path, Sample(constant, sample.counts), loss)

    if loss.name == "squared":
        return if_all_were(y.mean()) + float(y.var())
    if loss.name == "absolute" and len(y) > QUANTILES:
        y = np.quantile(y, (np.arange(QUANTILES) + 0.5) / QUANTILES)
    values, counts = np.unique(y, return_counts=True)
    rate: Floats = np.average([if_all_were(value) for value in values], axis=0, weights=counts)
    return rate
