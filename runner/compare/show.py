"""A leaderboard in the terminal."""

import sys

from runner.common.text import shorten
from runner.compare.board import Group, Leaderboard
from runner.compare.entry_text import bounds, text_of
from runner.report.console import say, say_wrapped, screen_width, text_table

LONGEST_NAME = 60
# Each column's heading and side.
COLUMNS = {
    "rank": ("", ">"),
    "name": ("run", "<"),
    "k": ("chosen k", "<"),
    "real_error": ("real error", ">"),
    "interval": ("95% interval", "<"),
    "true": ("true", ">"),
    "estimated": ("estimated", ">"),
    "standing": ("standing", "<"),
    "p": ("Holm p", ">"),
}


def show_leaderboard(board: Leaderboard) -> None:
    for group in board.groups:
        say()
        say_wrapped(f"Leaderboard for {group.title}", style="bold")
        heading, *lines = _table(group)
        say(heading, style="dim")
        for entry, line in zip(group.entries, lines, strict=True):
            say(line, style={"best": "bold green", "tied": "green"}.get(entry.standing, ""))
        say()
        for sentence in [*group.verdict, bounds(group)]:
            say_wrapped(sentence, lead="  - ")
    say()


def _table(group: Group) -> list[str]:
    """Without the columns that are empty; and, on a narrow screen, without those that can be spared."""
    rows = [vars(text_of(entry, group)) | {"name": shorten(entry.name, LONGEST_NAME)} for entry in group.entries]
    columns = [column for column in COLUMNS if any(row[column] not in ("", "-") for row in rows)]
    spare = ["p", "true"]
    if all(entry.rank for entry in group.entries):
        spare.insert(0, "estimated")
    while True:
        table = [[COLUMNS[column][0] for column in columns], *([row[column] for column in columns] for row in rows)]
        lines = [f"  {line}" for line in text_table(table, "".join(COLUMNS[column][1] for column in columns))]
        if not spare or not sys.stdout.isatty() or max(map(len, lines)) <= screen_width():
            return lines
        dropped = spare.pop(0)
        columns = [column for column in columns if column != dropped]
