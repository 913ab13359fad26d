"""A run's curves as stepped metrics.

`curve/...` has the same keys in every run, for programs. For people, each curve is logged again under a key that says
what it measures and what k counts. MLflow draws one chart for each key, so unlike things never share an axis.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from runner.report.error_scale import ErrorScale
from runner.results.record import Record

SERIES = ("estimated", "apparent", "true")
LARGEST_STEP = 2**53
WORDS_LENGTH = 60
UNROOTED_NAMES = {"squared": "squared error", "squared_log": "squared log error"}  # reports show these as roots


class Measurement(NamedTuple):
    key: str
    value: float
    step: int


class Curve(NamedTuple):
    series: str
    key: str
    k_key: str  # of the metric that holds k at the same steps
    least_k: float
    most_k: float


def curve_metrics(record: Record) -> Iterator[Measurement]:
    ks = [point["k"] for point in record["curve"]]
    is_rising = all(a < b for a, b in itertools.pairwise(ks))
    steps = list(map(int, ks)) if _can_be_steps(ks) and is_rising else range(len(ks))
    for name in (*SERIES, "se", "k"):
        yield from (Measurement(f"curve/{name}", value, step) for step, value in _values(record, name, steps))

    steps = list(map(int, ks)) if _can_be_steps(ks) else _ranks(ks)
    curves = curves_of(record)
    for curve in curves:
        for step, error in _values(record, curve.series, steps):
            yield Measurement(curve.key, _charted(error, record), step)
    if curves:
        yield from (Measurement(curves[0].k_key, k, step) for step, k in _values(record, "k", steps))


def curves_of(record: Record) -> list[Curve]:
    """Those worth a chart: a family of one has none.

    MLflow's own charts go by the step, and show about 20 characters of the key. The capital puts them above the rest.
    """
    ks = [point["k"] for point in record["curve"]]
    measure = _as_key(record["measure"])
    quantity = _as_key(UNROOTED_NAMES.get(record["loss"]) or ErrorScale.for_loss(record["loss"]).name)
    remark = "" if _can_be_steps(ks) else " - step is rank"
    return [
        Curve(series, f"By {measure}/{series} {quantity}{remark}", f"k/{measure}", min(ks), max(ks))
        for series in SERIES
        if len(list(_values(record, series, range(len(ks))))) > 1
    ]


def _charted(error: float, record: Record) -> float:
    """A score such as AUC is shown as the score. Any other error is as stored, and so agrees with the run table."""
    scale = ErrorScale.for_loss(record["loss"])
    return scale.value(error) if scale.higher_is_better else error


def _values(record: Record, name: str, steps: Sequence[int]) -> Iterator[tuple[int, float]]:
    points: Sequence[Mapping[str, Any]] = record["curve"]
    return ((step, float(point[name])) for step, point in zip(steps, points, strict=True) if point[name] is not None)


def _can_be_steps(ks: Sequence[float]) -> bool:
    return all(0 <= k < LARGEST_STEP and k == int(k) for k in ks) and len(set(ks)) == len(ks)


def _ranks(ks: Sequence[float]) -> list[int]:
    rank_at = {at: rank for rank, at in enumerate(sorted(range(len(ks)), key=ks.__getitem__), start=1)}
    return [rank_at[at] for at in range(len(ks))]


def _as_key(text: str) -> str:
    """A user's own learner or loss may have any name, and one key that MLflow refuses fails the whole batch."""
    return " ".join(re.findall(r"\w+", text[:WORDS_LENGTH], re.ASCII)) or "k"
