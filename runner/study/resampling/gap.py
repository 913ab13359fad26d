"""The gap in time between the rows that a model learns from and those that score it."""

import re
from dataclasses import replace
from typing import Annotated

import numpy as np
from annotated_types import Ge

from learners.core.errors import BestkError
from learners.core.sample import Sample
from learners.core.table import Table

# A count of distinct times, which are rows where no two share one; or a duration such as 30d.
Gap = Annotated[int, Ge(0)] | str

SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "w": 604_800}
NEEDS_TIME = "estimator.gap needs the column that orders the rows. Add data.time=COLUMN."


def seconds_in(duration: str) -> float:
    if not (parts := re.fullmatch(rf"(\d+(?:\.\d+)?) ?({'|'.join(SECONDS)})", duration)):
        raise BestkError(
            f"estimator.gap is '{duration}'. It must be a whole number of time steps or, for dates, a duration such "
            f"as 30d. The units are {', '.join(SECONDS)}."
        )
    return float(parts[1]) * SECONDS[parts[2]]


def table_with_gap(table: Table, gap: Gap) -> Table:
    if not gap:
        return table
    if table.time is None:
        raise BestkError(NEEDS_TIME)
    if isinstance(gap, str):
        return replace(table, gap=seconds_in(gap))  # dates are held as seconds
    steps = np.unique(table.time, return_inverse=True)[1]
    return replace(table, time=steps.astype(np.float64), gap=float(gap))


def check_room_for_gap(sample: Sample, test_fraction: float) -> None:
    time, gap = sample.table.time, sample.table.gap
    if time is None or not gap:
        return
    time = time[sample.rows]
    if time.min() + gap >= np.quantile(time, 1 - test_fraction, method="higher"):
        raise BestkError(
            f"estimator.gap leaves no row to learn from before the latest {test_fraction:.0%}. Make it or "
            "estimator.test_fraction smaller. A whole number counts distinct times, and a duration needs dates."
        )


def gap_in_words(gap: Gap) -> str:
    if not gap:
        return ""
    return f", with a gap of {gap}" + ("" if isinstance(gap, str) else f" time step{'s' * (gap > 1)}")
