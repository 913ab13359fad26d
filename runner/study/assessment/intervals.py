"""95% intervals around an error."""

import math
from dataclasses import dataclass

import numpy as np

from runner.study.metrics.metric import Metric
from runner.study.search.tally import Scores
from runner.study.student import student_quantile

Z = 1.959963984540054
# Cross-validation scores other models than the one delivered, and those share most of their rows, so it misses by
# more than independent rows would. The factors were set on the tuning populations of benchmarks/calibration.py.
CROSS_VALIDATION_WIDENING = 1.35
NESTED_WIDENING = 1.5


@dataclass(frozen=True)
class Scatter:
    """How one model's error scatters over the rows that scored it."""

    error: float
    se: float
    rows: int
    blocks: int
    units: int
    worst_row: float

    @classmethod
    def of(cls, scores: Scores, position: int, metric: Metric) -> "Scatter":
        scored, blocks = scores.scored, np.count_nonzero(scores.weights)
        error, se = float(scores.error[position]), float(scores.se[position])
        return cls(error, se, scored.size, int(blocks), scored.n_units, metric.worst_row(scored))


def interval(estimate: float, scatter: Scatter, metric: Metric, widening: float = 1.0) -> tuple[float, float]:
    """Wilson's where a row's loss has a largest value; otherwise symmetric in the logarithm, as losses are skewed."""
    top, is_by_row = scatter.worst_row, scatter.blocks == scatter.rows
    if math.isinf(top):
        relative_se = scatter.se / scatter.error if scatter.error > 0 and scatter.blocks > 1 else 1.0
        factor = math.exp(min(widening * student_quantile(scatter.blocks - 1) * relative_se, 30))
        return estimate / factor, estimate * factor
    # As many independent all-or-nothing rows as would give this standard error.
    n = float(scatter.units)
    if scatter.se > 1e-6 * scatter.error and 0 < scatter.error < top:
        n = scatter.error * (top - scatter.error) / scatter.se**2
    if metric.counts_mistakes and top == 1:
        n = scatter.rows if is_by_row else min(n, scatter.rows)
    low, high = wilson(estimate / top, n, widening * (Z if is_by_row else student_quantile(scatter.blocks - 1)))
    # The dearest mistake may be too rare to have shown in these rows.
    unseen = (top - estimate) * Z**2 / (scatter.units + Z**2)
    return min(low * top, estimate), max(min(max(high * top, estimate + unseen), metric.worst), estimate)


def wilson(share: float, n: float, z: float = Z) -> tuple[float, float]:
    """SciPy's takes whole counts only, and `n` is an effective number of rows."""
    share = min(share, 1.0)
    centre = (share + z * z / (2 * n)) / (1 + z * z / n)
    half = z * math.sqrt(share * (1 - share) / n + (z / (2 * n)) ** 2) / (1 + z * z / n)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def clopper_pearson(wrong: int, n: int) -> tuple[float, float]:
    from scipy.stats import binomtest

    low, high = binomtest(wrong, n).proportion_ci()
    return float(low), float(high)
