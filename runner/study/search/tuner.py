"""From a sample to one model: k is chosen within each candidate, and then one candidate among them."""

from dataclasses import dataclass, replace

import numpy as np

from learners.core.contract import Grid
from learners.core.errors import BestkError
from learners.core.predictor import Predictor
from learners.core.sample import Sample
from runner.execution.pools import Pools
from runner.study.metrics.metric import Metric
from runner.study.resampling.estimator import Estimator
from runner.study.search.blocks import Blocks, most_blocks
from runner.study.search.candidates import Candidate
from runner.study.search.curve import end_of_least, first_least
from runner.study.search.evaluation import Evaluation, NothingFittedError, evaluate
from runner.study.search.out_of_sample import OutOfSample
from runner.study.search.own_search import OwnSearch
from runner.study.search.race import Dropped, hopeless, looks
from runner.study.search.selection import Selection
from runner.study.search.splits import SharedSplits
from runner.study.search.trial import Entrant, Trial, nothing_fitted
from runner.study.search.work import Attempt, Fit, Fitted
from runner.study.seeds import Purpose, Seeds

MOST_WIDENINGS = 4
# Models held until the choice is made, to save fitting them again for their out-of-sample outputs.
KEPT_BYTES = 400e6


@dataclass(frozen=True, eq=False)
class Tuned:
    trials: tuple[Trial, ...]  # in the order of the candidates. One that could not be fitted has none
    dropped: tuple[Dropped, ...]
    winner: Trial

    @property
    def splits(self) -> SharedSplits:
        return self.winner.entrant.evaluation.splits

    @property
    def fitted(self) -> Fitted:
        return self.winner.entrant.fitted

    def model(self) -> Predictor:
        return self.fitted.path.at(self.winner.position)

    def out_of_sample(self, pools: Pools) -> OutOfSample:
        return self.winner.entrant.evaluation.out_of_sample(self.winner.position, pools)


@dataclass(frozen=True, eq=False)
class Tuner:
    """The whole procedure of choosing, which nested cross-validation repeats on each training part.

    Candidates share their splits and their seeds, so each gets the curve that it would get alone.
    """

    candidates: tuple[Candidate, ...]
    metric: Metric
    estimator: Estimator
    selection: Selection
    seeds: Seeds
    scale: float = 0.0  # the error of the best constant, against which rounding is judged
    calibrates: bool = False

    def run(self, sample: Sample, pools: Pools, keep: bool = False) -> Tuned:
        """`keep` makes `Tuned.out_of_sample` nearly free."""
        running, dropped = self._race(self._entrants(sample, pools, KEPT_BYTES * keep), pools)
        trials, failures = [], []
        for entrant in running:
            try:
                trials.append(self._widened(Trial.of(entrant, self.selection, self.scale, pools), pools))
            except NothingFittedError as failure:
                failures.append(failure)
        if not trials and dropped:  # their leader failed on a later split
            return replace(self, candidates=tuple(each.entrant.candidate for each in dropped)).run(sample, pools, keep)
        if not trials:
            raise failures[0]
        winner = trials[int(first_least(np.array([trial.estimated for trial in trials]), self.scale))]
        return Tuned(tuple(trials), tuple(dropped), winner)

    def _entrants(self, sample: Sample, pools: Pools, keep_bytes: float) -> list[Entrant]:
        grids = {each: each.learner.grid for each in self.candidates if isinstance(each.learner, OwnSearch)}
        fits, failures = self._whole_fits([each for each in self.candidates if each not in grids], sample, pools)
        grids |= {candidate: fit.path.grid for candidate, fit in fits.items()}
        if not grids:
            raise failures[0]
        blocks = Blocks(sample, most_blocks(max(map(len, grids.values()))), self.seeds.rng(Purpose.BLOCKS))
        splits, entrants = SharedSplits(self.estimator, sample, self.metric, self.seeds, blocks), []
        for candidate in (each for each in self.candidates if each in grids):
            evaluation = Evaluation(candidate.learner, grids[candidate], splits, keep_bytes / len(grids))
            entrants.append(Entrant(candidate, fits.get(candidate) or evaluation.search(pools), evaluation))
        return entrants

    def _whole_fits(
        self, candidates: list[Candidate], sample: Sample, pools: Pools
    ) -> tuple[dict[Candidate, Fitted], list[BestkError]]:
        """With the reason for each candidate that has none."""
        pools.progress.start("Fitting all rows", len(candidates))
        fits, failures = {}, list[BestkError]()
        attempts = pools.run_here(Attempt(self._fit(candidate, sample, None)) for candidate in candidates)
        for candidate, fit in zip(candidates, attempts, strict=True):
            pools.progress.advance()
            if isinstance(fit, BestkError):
                failures.append(NothingFittedError(str(fit)))
            elif fit.path.fitted.any():
                fits[candidate] = fit
            else:
                failures.append(nothing_fitted(candidate.learner, fit.path.grid, "these rows"))
        return fits, failures

    def _race(self, running: list[Entrant], pools: Pools) -> tuple[list[Entrant], list[Dropped]]:
        splits, dropped = running[0].evaluation.splits, list[Dropped]()
        label = self.estimator.describe(splits.sample)
        for stop in looks(splits.count) if self.selection.stays_near_least else ():
            racing = [entrant for entrant in running if entrant.evaluation.n_splits < stop]
            if len(racing) < 2:
                break
            evaluate([entrant.evaluation for entrant in racing], pools, f"{label}, {len(racing)} candidates", stop)
            dropped += hopeless(racing, self.scale)
            running = [entrant for entrant in running if all(each.entrant is not entrant for each in dropped)]
        evaluate([entrant.evaluation for entrant in running], pools, label)
        return running, dropped

    def _widened(self, trial: Trial, pools: Pools) -> Trial:
        """While the least error lies at an end of a default range, extend the range and score it again."""
        candidate, first = trial.candidate, trial.entrant.evaluation
        for _ in range(MOST_WIDENINGS):
            if (grid := trial.entrant.wider_grid(end_of_least(trial.curve.estimated, self.scale))) is None:
                break
            pools.progress.start("Widening the range of k", 1)
            fitted = self._fit(candidate, first.splits.sample, grid).run(first.splits.sample.table)
            pools.progress.advance()
            evaluation = Evaluation(candidate.learner, fitted.path.grid, first.splits, first.keep_bytes)
            evaluate([evaluation], pools, self.estimator.describe(first.splits.sample))
            trial = Trial.of(Entrant(candidate, fitted, evaluation), self.selection, self.scale, pools)
        return trial

    def _fit(self, candidate: Candidate, sample: Sample, grid: Grid | None) -> Fit:
        return Fit(candidate.learner, self.metric, grid, self.seeds.branch(Purpose.FULL_FIT), sample.counts)
