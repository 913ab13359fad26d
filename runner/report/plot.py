"""The chart of a run: apparent, estimated and true error against k, with the choice marked."""

import numpy as np

from learners.core.arrays import Floats
from runner.report.charts.axis import Axis
from runner.report.charts.line_chart import Level, LineChart, Region, Series
from runner.report.charts.png import chart_png
from runner.report.colours import BLUE, GREEN, GREY, ORANGE
from runner.report.curve import CurveArrays
from runner.report.error_scale import ErrorScale
from runner.report.wording import describe_k, run_title
from runner.results.record import Record

POINTS_DRAWN = 2000  # each adds a third of a kilobyte to the page


def plot_curve(record: Record) -> bytes:
    """A PNG."""
    title = f"{run_title(record)}: {describe_k(record['chosen']['k'], record['measure'])}"
    return chart_png(curve_chart(record), title)


def curve_chart(record: Record) -> LineChart:
    points = [record["curve"][position] for position in CurveArrays.of(record).thinned(POINTS_DRAWN)]
    curve, scale = CurveArrays.of(record | {"curve": points}), ErrorScale.of(record)
    levels = [Level("baseline", GREY, scale.value(record["baseline"]))]
    if record["population"] and (bayes := record["population"]["bayes_error"]) is not None:
        levels.append(Level(f"Bayes {scale.name}", GREEN, scale.value(bayes)))
    simplest, most_complex = curve.k[list(curve.flat)]
    return LineChart(
        f"{scale.title} against k, with a ring at the chosen k",
        Axis.for_k(curve.k, record["measure"]),
        _error_axis(record, curve, scale),
        _series(record, curve, scale),
        levels,
        Region("flat region", simplest, most_complex) if simplest != most_complex else None,
    )


def _series(record: Record, curve: CurveArrays, scale: ErrorScale) -> list[Series]:
    def shown(errors: Floats) -> list[float]:
        return [scale.value(error) for error in errors.tolist()]

    estimated = Series(
        "estimated (optimistic)" if record["resampling"]["optimistic"] else "estimated",
        BLUE,
        curve.k,
        shown(curve.estimated),
        band=(shown(curve.estimated - curve.se), shown(curve.estimated + curve.se)),
        texts=[_estimate(*pair, scale) for pair in zip(curve.estimated.tolist(), curve.se.tolist(), strict=True)],
        ring=curve.chosen,
    )
    true = [] if record["chosen"]["true"] is None else [Series("true", GREEN, curve.k, shown(curve.true))]
    return [estimated, Series("apparent", ORANGE, curve.k, shown(curve.apparent)), *true]


def _estimate(error: float, se: float, scale: ErrorScale) -> str:
    if np.isnan(error):
        return "not fitted"
    return scale.text(error) if np.isnan(se) else f"{scale.text(error)} ± {scale.spread(error, se)}"


def _error_axis(record: Record, curve: CurveArrays, scale: ErrorScale) -> Axis:
    """Neither a model that blows up nor a baseline far from the curve may flatten the part that matters."""
    errors = np.concatenate([curve.apparent, curve.estimated + np.nan_to_num(curve.se), curve.true])
    baseline, worst = record["baseline"], float(np.nanmax(errors))
    worst = min(worst, 2 * max(abs(baseline), abs(record["chosen"]["estimated"]))) or worst
    if baseline < 2 * worst or worst == 0:
        worst = max(worst, baseline)
    best = min(0.0, float(np.nanmin(errors)))
    low, high = scale.ends(best, worst + 0.06 * (worst - best) if worst > best else best + 1)
    title = f"{scale.title} ({'higher' if scale.higher_is_better else 'lower'} is better)"
    return Axis.even(title, low, high, scale.format, scale.tick)
