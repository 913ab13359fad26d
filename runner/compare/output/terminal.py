"""A comparison as plain text."""

import math
import sys
from itertools import groupby

from runner.common.text import shorten
from runner.compare.leaderboard import Leaderboard
from runner.compare.output.parts import main_parts
from runner.compare.recommendation import recommend
from runner.compare.section import Section
from runner.report.console import say, say_wrapped, screen_width, text_table

LONGEST_CELL = 60


def show_leaderboard(board: Leaderboard) -> None:
    width = screen_width() if sys.stdout.isatty() else math.inf
    for section in (part.section for part in main_parts(board)):
        say()
        say_wrapped(section.title, style="bold")
        heading, *lines = _table(section, width)
        say(heading, style="dim")
        are_best = [any(cell.is_best for cell in row) for row in section.rows]
        for is_best, rows in groupby(zip(are_best, lines, strict=True), key=lambda row: row[0]):
            say(*(line for _, line in rows), style="bold green" if is_best else "")
        say()
        for sentence in section.sentences:
            say_wrapped(sentence, lead="  - ")
    advice = recommend(board)
    say()
    say_wrapped(f"Recommendation: {advice.text}", style="bold")
    if advice.command:
        say(f"  {advice.command}")
    say()


def plain_lines(board: Leaderboard) -> list[str]:
    """With no styles and no wrapping."""
    lines = []
    for section in (part.section for part in main_parts(board)):
        lines += [section.title, *_table(section, math.inf), *(f"  {sentence}" for sentence in section.sentences)]
    return [*lines, f"Recommendation: {recommend(board).text}"]


def _table(section: Section, width: float) -> list[str]:
    """On a narrow screen, without the columns that can be spared."""
    columns = section.columns
    while True:
        texts = [[each.heading, *(shorten(cell.text, LONGEST_CELL) for cell in each.cells)] for each in columns]
        sides = "".join(">" if column.is_number else "<" for column in columns)
        lines = [f"  {line}" for line in text_table(list(zip(*texts, strict=True)), sides)]
        spare = [column for column in columns if column.is_spare]
        if not spare or max(map(len, lines)) <= width:
            return lines
        columns.remove(spare[-1])
