"""The choice made again on redrawn rows, with no refits: how stable it is, and how much it flatters its winner."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.loss import CostLoss
from learners.fitting.quiet import quiet_libraries
from runner.results.record import Stability
from runner.study.curve import Curve
from runner.study.seeds import Purpose
from runner.study.tally import Losses
from runner.study.tuning import Tuned, Tuning

DRAWS = 400
MOST_BLOCKS = 256
MOST_CONTENDERS = 192
# A member this many standard errors above both the least error and the choice wins no draw.
HOPELESS = 6


@dataclass(frozen=True, eq=False)
class Redraws:
    tuned: Tuned
    contenders: Ints  # positions in the curve
    counts: Floats  # (draws, blocks): how often each block was drawn
    winners: Ints  # for each draw, an index into `contenders`

    @classmethod
    @quiet_libraries()  # BLAS threads would spin on after these small products, and slow the next fits
    def of(cls, tuning: Tuning, tuned: Tuned) -> "Redraws":
        curve, at = tuned.curve, _contenders(tuned)
        sums, sizes = _merged(tuned.swept.losses, at)
        n_blocks = len(sizes)
        drawn = tuning.seeds.rng(Purpose.REDRAWS).integers(n_blocks, size=(DRAWS, n_blocks))
        drawn += n_blocks * np.arange(DRAWS)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.float64)
        counts = counts[counts @ sizes > 0]
        scored = counts @ sums / (counts @ sizes)[:, None]
        no_information, bound = (None if part is None else part[at] for part in (tuned.no_information, curve.bound))
        estimated = tuning.estimator.combine(curve.apparent[at], scored, no_information)
        redrawn = Curve(curve.k[at], curve.apparent[at], estimated, curve.se[at], curve.scale, bound)
        return cls(tuned, at, counts, tuning.selection.choose(redrawn))

    def stability(self) -> Stability:
        curve, positions = self.tuned.curve, self.contenders[self.winners]
        flat = curve.within_se().nonzero()[0]
        tenth = len(positions) // 10
        low, high = sorted(curve.k[np.sort(positions)[[tenth, -1 - tenth]]].tolist())
        return {
            "same": float(np.mean(positions == self.tuned.position)),
            "in_flat_region": float(np.mean((flat[0] <= positions) & (positions <= flat[-1]))),
            "low": low,
            "high": high,
        }

    @quiet_libraries()
    def corrected(self, judge: Losses) -> float:
        """Bootstrap bias correction (Tsamardinos et al., 2018): each draw's winner, on the rows that it left out.

        `judge` has the same blocks as the curve, but may come from other splits. The mean is taken relative to the
        chosen k on the same rows, which has the same expectation and none of the noise of the draws.
        """
        position = self.tuned.position
        if np.isnan(judge.mean[position]):
            raise BestkError(
                f"The chosen k = {self.tuned.curve.k[position]:g} cannot be fitted to the training parts that would "
                "assess it. Use estimator=kfold, or leave that value out of family.values."
            )
        sums, sizes = _merged(judge, self.contenders)
        left_out = (self.counts == 0).astype(np.float64)
        n_left_out = left_out @ sizes
        usable = (n_left_out > 0) & ~np.isnan(judge.mean[self.contenders[self.winners]])
        if not isinstance(self.tuned.swept.sweep.loss, CostLoss):
            # A member that blows up on one row wins the draws that miss that row. It was not delivered, and its one
            # unbounded loss would swamp the mean.
            usable &= judge.mean[self.contenders[self.winners]] <= judge.mean[position] + HOPELESS * judge.se[position]
        excess = sums.T[self.winners] - sums[:, np.searchsorted(self.contenders, position)]
        excesses = np.einsum("db,db->d", left_out, excess)[usable] / n_left_out[usable]
        return max(float(judge.mean[position] + (excesses.mean() if len(excesses) else 0)), 0.0)


def _contenders(tuned: Tuned) -> Ints:
    """Of a very long curve, members spread evenly over its part that could win: its neighbours are all but equal."""
    curve = tuned.curve
    reach = curve.estimated[tuned.position] + HOPELESS * (curve.se[tuned.position] + curve.se)
    positions = (curve.estimated <= reach).nonzero()[0]
    if len(positions) > MOST_CONTENDERS:
        positions = positions[np.linspace(0, len(positions) - 1, MOST_CONTENDERS).astype(np.intp)]
    return np.union1d(positions, [tuned.position])


def _merged(losses: Losses, positions: Ints) -> tuple[Floats, Floats]:
    n_blocks = len(losses.sizes)
    if n_blocks <= MOST_BLOCKS:
        return losses.sums[:, positions], losses.sizes
    starts = np.arange(MOST_BLOCKS) * n_blocks // MOST_BLOCKS
    return np.add.reduceat(losses.sums[:, positions], starts), np.add.reduceat(losses.sizes, starts)
