"""Which columns are distributed otherwise than they were in training."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from learners.core.arrays import Floats, Ints
from learners.core.schema import Column, Schema
from learners.core.target import Classes, Labels
from runner.data.phrases import quote, shown_value
from runner.testing.fields import Histogram, Shift

# The chance that any column at all is named where none has moved.
FALSE_ALARMS = 0.05
# With enough rows chance explains nothing, and a shift as slight as this one explains no error.
LEAST_DISTANCE = 0.02
# Chi-squared is trusted only for bins in which the smaller table expects this many rows.
FEWEST_EXPECTED = 2


class Shifts(NamedTuple):
    """The furthest first."""

    of_columns: list[Shift]
    of_target: list[Shift]


def find_shifts(
    schema: Schema, histograms: list[Histogram], counts: list[Ints], rows_per_unit: tuple[float, float]
) -> Shifts:
    """`rows_per_unit` is of training, then of the test. The rows of a group may be all alike, so they count as one."""
    moved: list[tuple[Histogram, Shift]] = []
    for histogram, own in zip(histograms, counts, strict=True):
        before, now = np.array(histogram["counts"]) / rows_per_unit[0], own / rows_per_unit[1]
        if _chance_of(before, now) < FALSE_ALARMS / len(histograms):
            moved.append((histogram, _shift(schema, histogram, before / before.sum(), now / now.sum())))
    of_columns, of_target = dict[str, Shift](), dict[str, Shift]()
    for histogram, shift in sorted(moved, key=lambda pair: -pair[1]["distance"]):
        if shift["distance"] >= LEAST_DISTANCE or histogram["aspect"] == "target":  # a rare class may double on less
            (of_target if histogram["aspect"] == "target" else of_columns).setdefault(shift["column"], shift)
    return Shifts(list(of_columns.values()), list(of_target.values()))


def _chance_of(before: Floats, now: Floats) -> float:
    """By Pearson's test, with neighbouring bins joined until each is large enough."""
    table = np.array([before, now])
    sizes = table.sum(axis=1)
    joined = [np.zeros(2)]
    for counts in table.T:
        joined[-1] = joined[-1] + counts
        if joined[-1].sum() * sizes.min() / sizes.sum() >= FEWEST_EXPECTED:
            joined.append(np.zeros(2))
    if len(joined) < 3:
        return 1.0
    table = np.array([*joined[:-2], joined[-2] + joined[-1]]).T
    expected = np.outer(sizes, table.sum(axis=0)) / sizes.sum()
    return float(chdtrc(table.shape[1] - 1, ((table - expected) ** 2 / expected).sum()))


def _shift(schema: Schema, histogram: Histogram, before: Floats, now: Floats) -> Shift:
    column = _column_of(schema, histogram)
    gained, bins = max(_kinds_of_cell(column, histogram), key=lambda kind: (now - before)[kind[1]].sum())
    return {
        "column": column.date_column or column.name,
        "distance": float(np.abs(now - before).sum() / 2),
        "gained": f"{column.date_part} {gained}" if column.date_part else gained,
        "training_share": float(before[bins].sum()),
        "share": float(now[bins].sum()),
    }


def _column_of(schema: Schema, histogram: Histogram) -> Column:
    """Free text and the target are described as columns too."""
    position, target = histogram["position"], schema.target
    if histogram["aspect"] != "target":
        return schema.columns[position] if histogram["aspect"] == "value" else Column(schema.texts[position])
    if isinstance(target, Labels):
        return Column(target.labels[position], tuple(map(str, target.spellings[position])))
    return Column(target.name, tuple(map(str, target.labels)) if isinstance(target, Classes) else None)


def _kinds_of_cell(column: Column, histogram: Histogram) -> list[tuple[str, slice]]:
    """Each in words, with its bins."""
    kinds = [("empty or unknown" if column.is_nominal else "empty", slice(-1, None))]
    if histogram["aspect"] == "words":
        return kinds + [("a certain set of words", slice(at, at + 1)) for at in range(len(histogram["counts"]) - 1)]
    if column.levels is not None:
        names = [*(quote(column.levels[code]) for code in histogram["codes"] or []), "the rarer values"]
        return kinds + [(name, slice(at, at + 1)) for at, name in enumerate(names)]
    unit = " words" if histogram["aspect"] == "length" else ""
    below, above = ("before", "after") if column.is_date else ("below", "above")
    ends = [shown_value(edge, column.is_date) + unit for edge in histogram["edges"] or []]
    for at, end in enumerate(ends, 1):
        kinds += [(f"{below} {end}", slice(at)), (f"{above} {end}", slice(at, -1))]
    return [*kinds, ("filled", slice(-1))]
