"""95% intervals around an error."""

import math
from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats
from learners.core.sample import Sample
from runner.study.metrics.answers import has_class
from runner.study.metrics.metric import Metric
from runner.study.metrics.score import Score
from runner.study.search.tally import Scores
from runner.study.student import student_quantile

Z = 1.959963984540054
# Cross-validation scores other models than the one delivered, and those share most of their rows, so it misses by
# more than independent rows would. Repeats average some of that away, though less of it on a table small enough to be
# nested. These factors and the one below were set on the tuning cells of benchmarks/calibration.py.
CROSS_VALIDATION_WIDENING = 1.3
REPEATED_WIDENING, REPEATED_ON_FEW_ROWS_WIDENING = 1.15, 1.25
NESTED_WIDENING = 1.5  # alone, with no folds of the curve to lean on
# More rows shrink the standard error faster than they settle which tree is grown. On this many, the delivered model's
# own luck may add as much variance again.
ROWS_TO_DOUBLE_VARIANCE = 25_000
# A sample that has missed the worst rows has a low error and a low standard error too, and only its skew to show for
# it. So the upper end moves out by this many standard errors for each unit of skew. The bootstrap-t does the same less
# surely, and has no bound once a single row dominates.
ROOM_FOR_SKEW = 5


@dataclass(frozen=True)
class Scatter:
    """How one model's error scatters over the rows that scored it. Counts are of as many evenly weighted ones."""

    error: float
    se: float
    rows: float
    blocks: float
    units: float
    skew: float = 0.0  # of the error: 1 where a single block makes all the scatter

    @classmethod
    def of(cls, scores: Scores, position: int, metric: Metric) -> "Scatter":
        scored, error = scores.scored, float(scores.error[position])
        weights = scored.weights[scored.rows]
        rows, units = (
            _effective_count(each) * _evenness_of_classes(scored, metric)
            for each in (weights, np.bincount(scored.units, weights).astype(np.float64))
        )
        deviations = scores.sums[:, position] - scores.weights * error
        skew = float(np.sum((deviations / (np.linalg.norm(deviations) or 1)) ** 3))
        return cls(error, float(scores.se[position]), rows, _effective_count(scores.weights), units, skew)

    @property
    def is_of_even_rows(self) -> bool:
        return math.isclose(self.rows, self.blocks) and math.isclose(self.rows, round(self.rows))

    @property
    def relative_se(self) -> float:
        return self.se / self.error if self.error > 0 and self.blocks > 1 else 1.0


def interval(estimate: float, scatter: Scatter, metric: Metric, widening: float = 1.0) -> tuple[float, float]:
    """Wilson's where a row's loss has a largest value; otherwise symmetric in the logarithm, as losses are skewed."""
    top, z = metric.worst, student_quantile(round(scatter.blocks) - 1)
    if math.isinf(top):
        factor = math.exp(min(widening * z * scatter.relative_se, 30))
        return estimate / factor, estimate * factor
    # As many independent all-or-nothing rows as would give this standard error.
    n = scatter.units
    if scatter.se > 1e-6 * scatter.error and 0 < scatter.error < top:
        n = scatter.error * (top - scatter.error) / scatter.se**2
    if metric.counts_mistakes and scatter.is_of_even_rows:
        n, z = scatter.rows, Z
    elif metric.counts_mistakes or metric.name == "balanced":
        n = min(n, scatter.rows)
    low, high = wilson(estimate / top, n, widening * z)
    # The dearest mistake may be too rare to have shown in these rows.
    unseen = (top - estimate) * Z**2 / (scatter.units + Z**2)
    return min(low * top, estimate), max(high * top, estimate + unseen, estimate)


def with_luck_of_the_fit(widening: float, units: int) -> float:
    return math.sqrt(widening**2 + min(units / ROWS_TO_DOUBLE_VARIANCE, 1))


def room_for_worse_rows(estimate: float, scatter: Scatter, metric: Metric) -> float:
    """What to add to the upper end where nothing limits a row's loss."""
    return ROOM_FOR_SKEW * max(scatter.skew, 0) * estimate * scatter.relative_se if math.isinf(metric.worst) else 0.0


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


def _effective_count(weights: Floats) -> float:
    """Kish's."""
    return float(1 / np.sum((weights / weights.sum()) ** 2))


def _evenness_of_classes(scored: Sample, metric: Metric) -> float:
    """A score rests as much on a class as on the rest, however few its rows. This is Kish's factor for that."""
    if not isinstance(metric, Score):
        return 1.0
    shares = has_class(scored.table.y[scored.rows], metric.sought).mean(axis=1)
    return max(float(np.mean(4 * shares * (1 - shares))), 1 / len(scored.rows))
