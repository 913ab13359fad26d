"""95% intervals around a mean loss."""

import math
from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Ints
from learners.core.loss import CostLoss, Loss
from runner.study.tally import Losses

Z = 1.959963984540054
# Cross-validation scores other models than the one delivered, and those share most of their rows, so it misses by
# more than independent rows would. The factors come from the calibration study (docs/calibration.md).
CROSS_VALIDATION_WIDENING = 1.35
NESTED_WIDENING = 1.5


@dataclass(frozen=True)
class Spread:
    """How one member's losses scatter over the rows that scored it."""

    mean: float
    se: float
    rows: float
    blocks: int
    units: int

    @classmethod
    def of(cls, losses: Losses, position: int, groups: Ints | None) -> "Spread":
        rows = float(losses.sizes.sum())
        units = int(rows) if groups is None else len(np.unique(groups[losses.scored]))
        return cls(float(losses.mean[position]), float(losses.se[position]), rows, int(np.sum(losses.sizes > 0)), units)


def interval(estimate: float, spread: Spread, loss: Loss, widening: float = 1.0) -> tuple[float, float]:
    """Wilson's where the loss has a largest value; otherwise symmetric in the logarithm, as losses are skewed."""
    if not isinstance(loss, CostLoss):
        relative_se = spread.se / spread.mean if spread.mean > 0 and spread.blocks > 1 else 1.0
        factor = math.exp(min(widening * student_quantile(spread.blocks - 1) * relative_se, 30))
        return estimate / factor, estimate * factor
    top = float(loss.costs.max())
    z = widening * (Z if spread.blocks == spread.rows else student_quantile(spread.blocks - 1))
    # As many independent all-or-nothing rows as would give this standard error.
    n = float(spread.units)
    if spread.se > 1e-6 * spread.mean and 0 < spread.mean < top:
        n = spread.mean * (top - spread.mean) / spread.se**2
    if loss.name == "zero_one":
        n = spread.rows if spread.blocks == spread.rows else min(n, spread.rows)
    low, high = wilson(estimate / top, n, z)
    # The dearest mistake may be too rare to have shown in these rows.
    unseen = (top - estimate) * Z**2 / (spread.units + Z**2)
    most = 1.0 if loss.name == "balanced" else np.inf
    return min(low * top, estimate), max(min(max(high * top, estimate + unseen), most), estimate)


def wilson(share: float, n: float, z: float = Z) -> tuple[float, float]:
    share = min(share, 1.0)
    centre = (share + z * z / (2 * n)) / (1 + z * z / n)
    half = z * math.sqrt(share * (1 - share) / n + (z / (2 * n)) ** 2) / (1 + z * z / n)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def clopper_pearson(wrong: int, n: int) -> tuple[float, float]:
    from scipy.special import betaincinv

    low = betaincinv(wrong, n - wrong + 1, 0.025) if wrong else 0
    high = betaincinv(wrong + 1, n - wrong, 0.975) if wrong < n else 1
    return float(low), float(high)


def student_quantile(freedom: int) -> float:
    """The 97.5% point of Student's t, by Fisher's series: importing SciPy would take longer than a small study."""
    if freedom <= 2:
        return 4.303 if freedom == 2 else 12.706
    terms = (Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96, (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    return Z + sum(term / float(freedom**power) for power, term in enumerate(terms, 1))
