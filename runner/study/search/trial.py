"""One candidate's curve, and the k that the rule picks from it."""

from dataclasses import dataclass, replace

import numpy as np

from learners.adapters.fit import capacity, wider
from learners.core.arrays import Floats
from learners.core.contract import End, Grid, Learner
from learners.core.errors import BestkError
from runner.execution.pools import Pools
from runner.study.search.candidates import Candidate
from runner.study.search.curve import Curve
from runner.study.search.evaluation import Evaluation, NothingFittedError
from runner.study.search.no_information import no_information_rate
from runner.study.search.selection import Selection, StructuralRisk
from runner.study.search.tally import Scores
from runner.study.search.work import Fitted, Summing

# Scoring all rows can cost as much as all the folds, as for neighbours. The slices do not depend on the threads.
ROWS_PER_SLICE, MOST_SLICES = 1024, 8
# A process's first fit also loads libraries and kernels. It shows by taking this many times as long as the splits'.
WARMING_UP = 2
ROWS_FOR_ENSEMBLE = 1000


@dataclass(frozen=True, eq=False)
class Entrant:
    """A candidate, its fit to the whole sample, and its evaluation at that fit's grid."""

    candidate: Candidate
    fitted: Fitted
    evaluation: Evaluation

    def wider_grid(self, end: End | None) -> Grid | None:
        learner = self.candidate.learner
        if end is None or learner.range_key:
            return None
        return wider(learner, self.fitted.path, end, self.evaluation.splits.sample)


@dataclass(frozen=True, eq=False)
class Trial:
    """An entrant that has been scored on every split."""

    entrant: Entrant
    scores: Scores
    curve: Curve
    no_information: Floats | None
    position: int

    @classmethod
    def of(cls, entrant: Entrant, selection: Selection, scale: float, pools: Pools) -> "Trial":
        learner, fitted, splits = entrant.candidate.learner, entrant.fitted, entrant.evaluation.splits
        estimator, sample, metric = splits.estimator, splits.sample, splits.metric
        scores, apparent = entrant.evaluation.scores(), _apparent_errors(entrant, pools)
        unfitted = np.where(fitted.path.fitted & np.isfinite(apparent + scores.error), 0, np.nan)
        if np.isnan(unfitted).all():
            raise nothing_fitted(learner, fitted.path.grid, f"every training part of {estimator.describe(sample)}")
        apparent = apparent + unfitted
        no_information = no_information_rate(fitted, sample, metric) if estimator.needs_no_information else None
        estimated = estimator.combine(apparent, scores.error + unfitted, no_information)
        curve = Curve(fitted.path.grid.k, apparent, estimated, scores.se + unfitted, scale)
        if isinstance(selection, StructuralRisk):
            if (capacities := capacity(learner, fitted.path, sample)) is None:
                raise no_capacity(entrant.candidate)
            worst = metric.worst_row(metric.weigh(sample))
            curve = replace(curve, bound=selection.bound(apparent, capacities, sample.n_units, worst))
        return cls(entrant, scores, curve, no_information, int(selection.choose(curve)))

    @property
    def candidate(self) -> Candidate:
        return self.entrant.candidate

    @property
    def k(self) -> float:
        return float(self.curve.k[self.position])

    @property
    def estimated(self) -> float:
        return float(self.curve.estimated[self.position])

    @property
    def fit_seconds(self) -> float:
        whole, typical = self.entrant.fitted.seconds, self.entrant.evaluation.fit_seconds
        return typical if whole > WARMING_UP * typical else whole


def nothing_fitted(learner: Learner, grid: Grid, where: str) -> NothingFittedError:
    tried = f"{grid.k[0]:g}" if len(grid) == 1 else f"{grid.k.min():g} to {grid.k.max():g}"
    return NothingFittedError(
        f"No k ({learner.measure.noun}: {tried}) could be fitted to {where}. "
        "Set values that need fewer rows with family.values, or use more folds or another learner."
    )


def no_capacity(candidate: Candidate) -> BestkError:
    return BestkError(
        f"selection=srm needs the capacity (VC dimension) of each model, and {candidate.name} with the family "
        f"'{candidate.learner.family_name}' has none. Use selection=min, one_se or tolerance."
    )


def _apparent_errors(entrant: Entrant, pools: Pools) -> Floats:
    metric = entrant.evaluation.splits.metric
    sample = metric.weigh(entrant.evaluation.splits.sample)
    if entrant.evaluation.searched:  # its models are many, and nothing is chosen by this error
        sample = sample.where(np.random.default_rng(0).random(sample.table.n_rows) * sample.size < ROWS_FOR_ENSEMBLE)
    n_slices = 1 if metric.compares_rows else min(max(len(sample.rows) // ROWS_PER_SLICE, 1), MOST_SLICES)
    slices = np.array_split(sample.rows, n_slices)
    totals = pools.run_here(Summing(entrant.fitted, metric, sample, rows) for rows in slices)
    errors: Floats = np.sum(list(totals), axis=0) / sample.weights.sum()
    return errors
