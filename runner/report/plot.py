"""The picture of a run: apparent, estimated and true error against k, with the choice marked."""

from typing import Any

import numpy as np

from runner.report.chart import INK, MUTED, PALETTE, Chart
from runner.report.curve import CurveArrays
from runner.report.wording import describe_k, describe_resampling, error_format, run_title
from runner.results.record import Record

ESTIMATED, APPARENT, TRUE = PALETTE[:3]
FLAT = "#fdf6de"
POINTS_DRAWN = 300
POINTS_MARKED = 30


def plot_curve(record: Record) -> bytes:
    """A PNG."""
    return draw_curve(record).png()


def draw_curve(record: Record) -> Chart:
    curve = CurveArrays.of(record)
    title = f"{run_title(record)}: {describe_k(record['chosen']['k'], record['measure'])}"
    chart = Chart(title, _subtitle(record))
    bottom, top = _error_range(record, curve)
    chart.k_axis(curve.k, record["measure"])
    chart.error_axis(record["loss"], top, bottom)
    chart.legend(
        _draw_errors(chart, record, curve, top) | _draw_bounds(chart, record, top) | _draw_choice(chart, curve)
    )
    return chart


def _subtitle(record: Record) -> str:
    real, show = record["real_error"], error_format(record)
    if real is None:
        return describe_resampling(record)
    interval = f"95%: {show(real['low'])} to {show(real['high'])}"
    return f"Real error {show(real['estimate'])} ({interval}); {describe_resampling(record)}"


def _error_range(record: Record, curve: CurveArrays) -> tuple[float, float]:
    """Neither a model that blows up nor a baseline far above the curve may flatten the part that matters."""
    errors = np.concatenate([curve.apparent, curve.estimated + np.nan_to_num(curve.se), curve.true])
    baseline, highest = record["baseline"], float(np.nanmax(errors))
    highest = min(highest, 2 * max(abs(baseline), abs(record["chosen"]["estimated"]))) or highest
    if baseline < 2 * highest or highest == 0:
        highest = max(highest, baseline)
    bottom = min(0.0, float(np.nanmin(errors)))
    return bottom, highest + 0.06 * (highest - bottom)


def _draw_errors(chart: Chart, record: Record, curve: CurveArrays, top: float) -> dict[str, Any]:
    shown = curve.thinned(POINTS_DRAWN)
    k, estimated = curve.k[shown], curve.estimated[shown]
    se = np.where(estimated <= top, curve.se[shown], np.nan)  # the band of a point off the scale would flood the chart
    marker = "o" if len(k) <= POINTS_MARKED else ""

    def line(errors: Any, colour: str) -> Any:
        return chart.axes.plot(k, errors, color=colour, linewidth=1.9, marker=marker, markersize=3.5)[0]

    band = chart.axes.fill_between(k, estimated - se, estimated + se, color=ESTIMATED, alpha=0.16, linewidth=0)
    name = "estimated (optimistic)" if record["resampling"]["optimistic"] else "estimated"
    handles = {"apparent error": line(curve.apparent[shown], APPARENT)}
    handles[f"{name} ± 1 standard error"] = band, line(estimated, ESTIMATED)
    if record["chosen"]["true"] is not None:
        handles["true error"] = line(curve.true[shown], TRUE)
    if len(beyond := k[estimated > top]):
        marks = chart.axes.plot(beyond, [top] * len(beyond), "^", color=ESTIMATED, markersize=5, clip_on=False)
        handles["off the scale"] = marks[0]
    unfitted = k[np.isnan(estimated)]
    if len(unfitted):
        foot = chart.axes.get_xaxis_transform()
        handles["not fitted"] = chart.axes.plot(unfitted, [0.04] * len(unfitted), "x", color=MUTED, transform=foot)[0]
    return handles


def _draw_bounds(chart: Chart, record: Record, top: float) -> dict[str, Any]:
    """No model is worth having above the baseline, and none can go below the Bayes error."""
    show, baseline = error_format(record), record["baseline"]
    name = "majority rule" if record["data"]["classes"] else "baseline"
    label = f"{name}, {show(baseline)}{' (off the scale)' * (baseline > top)}"
    handles = {label: chart.axes.axhline(baseline, color=MUTED, linewidth=1.1, linestyle=(0, (5, 3)))}
    bayes = record["population"]["bayes_error"] if record["population"] else None
    if bayes is not None:
        handles[f"Bayes error, {show(bayes)}"] = chart.axes.axhline(bayes, color=TRUE, linewidth=1.3, linestyle=":")
    return handles


def _draw_choice(chart: Chart, curve: CurveArrays) -> dict[str, Any]:
    k, handles = curve.k[curve.chosen], dict[str, Any]()
    if curve.flat[0] != curve.flat[1]:
        handles["flat region"] = chart.axes.axvspan(*curve.k[list(curve.flat)], color=FLAT, linewidth=0, zorder=0)
    chart.axes.axvline(k, color=INK, linewidth=0.8, alpha=0.55)
    ring = {"markersize": 10, "markerfacecolor": "none", "markeredgewidth": 1.8, "color": INK, "clip_on": False}
    handles["chosen k"] = chart.axes.plot(k, curve.estimated[curve.chosen], "o", **ring)[0]  # type: ignore[arg-type]
    return handles
