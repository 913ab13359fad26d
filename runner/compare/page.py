"""The files of a comparison: leaderboard.csv, leaderboard.json, curves.png and report.html."""

from pathlib import Path

from runner.common.atomic import write_file
from runner.compare.board import LEVEL, Group, Leaderboard
from runner.compare.curves import draw_curves, side_by_side
from runner.compare.entry_text import bounds, text_of
from runner.compare.export import as_csv, as_json
from runner.report.html import render

JSON_FILE = "leaderboard.json"


def write_comparison(board: Leaderboard, folder: Path) -> None:
    plots = [draw_curves(group).png() for group in board.groups]
    sections = [
        {"group": group, "plot": plot, "bounds": bounds(group), "rows": _rows(group), "warnings": _warnings(group)}
        for group, plot in zip(board.groups, plots, strict=True)
    ]
    page = render("compare/templates/comparison.html.jinja", sections=sections, level=LEVEL)
    folder.mkdir(parents=True, exist_ok=True)
    write_file(folder / "leaderboard.csv", as_csv(board).encode(errors="backslashreplace"))
    write_file(folder / JSON_FILE, as_json(board).encode())
    write_file(folder / "report.html", page.encode())
    if plots:
        write_file(folder / "curves.png", side_by_side(plots))


def _rows(group: Group) -> list[dict[str, object]]:
    """Each entry with its words, and its interval as percentages of the span of all the intervals."""
    intervals = [entry.real_error for entry in group.entries if entry.real_error]
    low = min((interval.low for interval in intervals), default=0)
    span = max((interval.high for interval in intervals), default=0) - low or 1
    rows: list[dict[str, object]] = []
    for entry in group.entries:
        real = entry.real_error
        bar = {name: round(100 * (value - low) / span, 1) for name, value in vars(real).items()} if real else None
        rows.append({"entry": entry, "cells": text_of(entry, group), "bar": bar})
    return rows


def _warnings(group: Group) -> dict[str, list[str]]:
    """Each warning once, with the entries that gave it."""
    names: dict[str, list[str]] = {}
    for entry in group.entries:
        for warning in dict.fromkeys(warning for record in entry.records for warning in record["warnings"]):
            names.setdefault(warning, []).append(entry.name)
    return names
