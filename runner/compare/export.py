"""A leaderboard for other programs: JSON by group, and CSV with a row for each entry."""

import csv
import io
import json
from dataclasses import asdict, fields, replace
from typing import Any

from runner.compare.board import FORMAT, LEVEL, Entry, Group, Interval, Leaderboard, PairedTest
from runner.report.text import spreadsheet_text


def as_json(board: Leaderboard) -> str:
    groups = [vars(group) | {"entries": [_plain(entry) for entry in group.entries]} for group in board.groups]
    return json.dumps({"format": FORMAT, "level": LEVEL, "groups": groups}, indent=2, allow_nan=False) + "\n"


def as_csv(board: Leaderboard) -> str:
    rows = [_row(entry, group) for group in board.groups for entry in group.entries]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(map(list, rows[:1]))
    writer.writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in rows
    )
    return text.getvalue()


def _plain(entry: Entry) -> dict[str, Any]:
    runs = [
        {"folder": folder.name, "seed": record["run"]["seed"], "mlflow_run_id": record["mlflow_run_id"]}
        for folder, record in entry.runs.items()
    ]
    return asdict(replace(entry, runs={})) | {"runs": runs}


def _row(entry: Entry, group: Group) -> dict[str, Any]:
    row: dict[str, Any] = {"data": group.data, "target": group.target, "rows": group.rows, "loss": group.loss}
    for key, value in _plain(entry).items():
        if key == "real_error":
            row |= dict(zip(("real_error", "low", "high"), _spread_out(value, Interval).values(), strict=True))
        elif key == "paired":
            row |= _spread_out(value, PairedTest)
        else:
            row |= value if key == "options" else {key: value}
    seeds, folders = " ".join(map(str, entry.seeds)), " ".join(folder.name for folder in entry.runs)
    return row | {"runs": folders, "seeds": seeds, "baseline": group.baseline}


def _spread_out(value: dict[str, Any] | None, kind: Any) -> dict[str, Any]:
    return value or dict.fromkeys(field.name for field in fields(kind))
