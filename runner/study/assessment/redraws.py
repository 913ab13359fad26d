"""The choice made again on redrawn rows, with no refits: how stable it is, and how much it flatters its winner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.quiet import quiet_libraries
from runner.study.search.curve import Curve, first_least
from runner.study.search.tally import Scores, merged
from runner.study.search.trial import Trial
from runner.study.search.tuner import Tuned, Tuner
from runner.study.seeds import Purpose

DRAWS = 400
MOST_BLOCKS = 256
MOST_CONTENDERS = 192
# A member this many standard errors above both the least error and the choice wins no draw.
HOPELESS = 6


class _Choices(NamedTuple):
    """What the rule picks from one trial, in each draw."""

    positions: Ints
    estimated: Floats


@dataclass(frozen=True, eq=False)
class Redraws:
    tuned: Tuned
    counts: Floats  # (draws, blocks): how often each block was drawn
    positions: Ints  # (trials, draws): the k chosen within each trial
    winners: Ints  # (draws,): the trial chosen

    @classmethod
    @quiet_libraries()  # BLAS threads would spin on after these small products, and slow the next fits
    def of(cls, tuner: Tuner, tuned: Tuned) -> "Redraws":
        weights = merged(tuned.winner.scores.weights, MOST_BLOCKS)
        drawn = tuner.seeds.rng(Purpose.REDRAWS).integers(len(weights), size=(DRAWS, len(weights)))
        drawn += len(weights) * np.arange(DRAWS)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.float64)
        return cls.on(counts[counts @ weights > 0], tuner, tuned)

    @classmethod
    @quiet_libraries()
    def on(cls, counts: Floats, tuner: Tuner, tuned: Tuned) -> "Redraws":
        positions, estimated = zip(*(_choose_again(tuner, trial, counts) for trial in tuned.trials), strict=True)
        return cls(tuned, counts, np.array(positions), first_least(np.transpose(estimated), tuner.scale))

    @property
    def positions_in_winner(self) -> Ints:
        positions: Ints = self.positions[self.tuned.trials.index(self.tuned.winner)]
        return positions

    @quiet_libraries()
    def corrected(self, judges: Sequence[Scores]) -> float:
        """Bootstrap bias correction (Tsamardinos et al., 2018): each draw's winner, on the rows that it left out.

        `judges` has an entry for each trial, with the same blocks as its curve but maybe from other splits. The mean
        is taken relative to the delivered model on the same rows, which has the same expectation and none of the noise
        of the draws.
        """
        winner, ceiling = self.tuned.winner, self.ceiling(judges)
        delivered = judges[self.tuned.trials.index(winner)]
        error = delivered.error[winner.position]
        if np.isnan(error):
            raise BestkError(
                f"The chosen k = {winner.k:g} cannot be fitted to the training parts that would assess it. "
                "Use estimator=kfold, or leave that value out of family.values."
            )
        left_out = (self.counts == 0).astype(np.float64)
        has_rows = left_out @ merged(delivered.weights, MOST_BLOCKS) > 0
        excesses = []
        for number, (judge, positions) in enumerate(zip(judges, self.positions, strict=True)):
            draws = has_rows & (self.winners == number) & (judge.error[positions] <= ceiling)
            chosen = _error_on(left_out[draws], judge, positions[draws])
            excesses.append(chosen - _error_on(left_out[draws], delivered, np.full(len(chosen), winner.position)))
        excess = np.concatenate(excesses)
        return max(float(error + (excess.mean() if len(excess) else 0)), 0.0)

    def ceiling(self, judges: Sequence[Scores]) -> float:
        """The most error that a member may have and yet stand in for the delivered one.

        A member that blows up on one row wins the draws that miss that row. It was not delivered, and its one
        unbounded loss would swamp the mean.
        """
        winner = self.tuned.winner
        delivered = judges[self.tuned.trials.index(winner)]
        if np.isfinite(self.tuned.splits.metric.worst):
            return np.inf
        return float(delivered.error[winner.position] + HOPELESS * delivered.se[winner.position])


def _choose_again(tuner: Tuner, trial: Trial, counts: Floats) -> _Choices:
    curve, at = trial.curve, _contenders(trial)
    sums, weights = (merged(each, counts.shape[1]) for each in (trial.scores.sums[:, at], trial.scores.weights))
    scored = counts @ sums / (counts @ weights)[:, None]
    no_information, bound = (None if part is None else part[at] for part in (trial.no_information, curve.bound))
    estimated = tuner.estimator.combine(curve.apparent[at], scored, no_information)
    chosen = tuner.selection.choose(Curve(curve.k[at], curve.apparent[at], estimated, curve.se[at], curve.scale, bound))
    return _Choices(at[chosen], estimated[np.arange(len(chosen)), chosen])


def _error_on(counts: Floats, scores: Scores, positions: Ints) -> Floats:
    """(draws,): the error of each draw's member, on the blocks that the draw counts."""
    members, index = np.unique(positions, return_inverse=True)
    sums: Floats = np.einsum("db,bd->d", counts, merged(scores.sums[:, members], MOST_BLOCKS)[:, index])
    return sums / (counts @ merged(scores.weights, MOST_BLOCKS))


def _contenders(trial: Trial) -> Ints:
    """Of a very long curve, members spread evenly over its part that could win: its neighbours are all but equal."""
    curve = trial.curve
    reach = trial.estimated + HOPELESS * (curve.se[trial.position] + curve.se)
    positions = (curve.estimated <= reach).nonzero()[0]
    if len(positions) > MOST_CONTENDERS:
        positions = positions[np.linspace(0, len(positions) - 1, MOST_CONTENDERS).astype(np.intp)]
    return np.union1d(positions, [trial.position])
