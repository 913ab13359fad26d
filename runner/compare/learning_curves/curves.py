"""Finding learning curves among rankings."""

from collections.abc import Sequence
from dataclasses import dataclass

from runner.compare.learning_curves.outlook import Outlook, outlook
from runner.compare.ranking.group import Entry, Group
from runner.compare.runs.competitor import gather
from runner.compare.runs.names import method_names


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """One method, from the fewest rows to the most."""

    name: str
    rows: list[int]
    entries: list[Entry]
    outlook: Outlook


@dataclass(frozen=True, eq=False)
class LearningCurves:
    """Those of one table or population under one loss. The best on its most rows comes first."""

    largest: Group
    curves: list[LearningCurve]


def learning_curves(groups: Sequence[Group]) -> list[LearningCurves]:
    found = (_curves_of(same_question) for same_question in gather(groups, lambda group: group.question))
    return [each for each in found if each.curves]


def largest_groups(groups: Sequence[Group]) -> list[Group]:
    """Of those that differ only in their number of rows, the one with the most."""
    return [max(sizes, key=lambda group: group.rows) for sizes in gather(groups, lambda group: group.question)]


def _curves_of(groups: list[Group]) -> LearningCurves:
    groups = sorted(groups, key=lambda group: group.rows)
    points = [(group.rows, entry) for group in groups for entry in group.entries if entry.real_error]
    by_rows = [dict(same_method) for same_method in gather(points, lambda point: point[1].method)]
    lines = [(list(line), list(line.values())) for line in by_rows if len(line) > 1]
    lines.sort(key=lambda line: (-line[0][-1], line[1][-1].rank))
    names = method_names([entries[0].method for _, entries in lines])
    curves = [
        LearningCurve(name, rows, entries, outlook(rows, entries, groups[-1].bayes_error))
        for name, (rows, entries) in zip(names, lines, strict=True)
    ]
    return LearningCurves(groups[-1], curves)
