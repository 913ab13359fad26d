"""Which parts a comparison shows, so that the terminal, the page and the picture agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from runner.compare.across_tables.ranks import TableRanks
from runner.compare.across_tables.text import ranks_section
from runner.compare.estimators.charts import estimator_charts
from runner.compare.estimators.text import estimators_section
from runner.compare.leaderboard import Leaderboard
from runner.compare.learning_curves.charts import learning_charts
from runner.compare.learning_curves.text import curves_section
from runner.compare.ranking.charts import ranking_charts
from runner.compare.ranking.group import Entry, Group
from runner.compare.ranking.text import ranking_section
from runner.compare.section import Section
from runner.report.charts.line_chart import LineChart

MOST_STUDIES = 6  # of estimators on one problem: those of the best methods. leaderboard.json has them all


@dataclass(frozen=True, eq=False)
class Part:
    section: Section
    charts: Callable[[], list[LineChart]] = list
    entries: Sequence[Entry] = ()  # whose runs and warnings are listed with it
    ranks: TableRanks | None = None
    is_minor: bool = False  # a learning curve shows its errors already


def problem_parts(board: Leaderboard) -> list[Part]:
    curves = [curve.entries for found in board.learning_curves for curve in found.curves]
    ends, earlier = {entries[-1] for entries in curves}, {entry for entries in curves for entry in entries[:-1]}
    parts = []
    for group in board.groups:
        is_minor = earlier.issuperset(group.entries) or (len(group.entries) == 1 and group.entries[0] in ends)
        parts += [replace(part, is_minor=is_minor) for part in _parts_of(group, board)]
    return parts


def overall_parts(board: Leaderboard) -> list[Part]:
    """Those that draw on several problems."""
    curves = [Part(curves_section(found), partial(learning_charts, found)) for found in board.learning_curves]
    return curves + [Part(ranks_section(found), ranks=found) for found in board.across_tables]


def main_parts(board: Leaderboard) -> list[Part]:
    return [part for part in problem_parts(board) if not part.is_minor] + overall_parts(board)


def _parts_of(group: Group, board: Leaderboard) -> list[Part]:
    """Where the runs differ only in their estimators, there are no models to rank."""
    studies = board.estimators[group][:MOST_STUDIES]
    parts = [Part(estimators_section(study), partial(estimator_charts, study)) for study in studies]
    if not board.only_estimators(group):
        parts.insert(0, Part(ranking_section(group), partial(ranking_charts, group)))
    return [replace(parts[0], entries=group.entries), *parts[1:]]
