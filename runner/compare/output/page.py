"""report.html: the recommendation, then what holds over several problems, then each problem."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from runner.compare.across_tables import text as across_tables
from runner.compare.leaderboard import Leaderboard
from runner.compare.output.parts import overall_parts, problem_parts
from runner.compare.ranking.group import Entry
from runner.compare.recommendation import recommend
from runner.compare.runs.competitor import Competitor
from runner.report.charts.svg import chart_svg
from runner.report.html import render

PAGE_FILE = "report.html"
# A page of hundreds of charts is slow to make and to open. Each run's own page has its curve.
MOST_CHARTS = 30
MOST_OPEN_PARTS = 3


def as_page(board: Leaderboard, folder: Path) -> str:
    overall, problems = overall_parts(board), problem_parts(board)
    is_crowded = sum(not part.is_minor for part in problems) > MOST_OPEN_PARTS or bool(board.across_tables)
    parts, n_charts = [], 0
    for part in overall + problems:
        is_open = part in overall or not (part.is_minor or is_crowded)
        charts = part.charts() if n_charts < MOST_CHARTS else []
        n_charts += len(charts)
        parts.append((part, is_open, list(map(chart_svg, charts))))
    return render(
        "compare/output/templates/comparison.html.jinja",
        board=board,
        advice=recommend(board),
        parts=parts,
        link=partial(_link, folder.resolve()),
        warnings_of=_warnings,
        across_tables=across_tables,
    )


def _link(folder: Path, run: Competitor) -> str:
    """Relative, so that it holds after the project is moved."""
    assert run.place is not None
    page = run.place / PAGE_FILE
    if page.drive != folder.drive:
        return page.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(page, folder)).as_posix()))


def _warnings(entries: Sequence[Entry]) -> dict[str, list[str]]:
    """Each warning once, with the entries that gave it."""
    names: dict[str, list[str]] = {}
    for entry in entries:
        for warning in dict.fromkeys(warning for record in entry.records for warning in record["warnings"]):
            names.setdefault(warning, []).append(entry.name)
    return names
