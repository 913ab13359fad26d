"""A leaderboard for other programs: JSON by group, and CSV with a row for each entry."""

import copy
import csv
import io
import json
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from runner.common.text import spreadsheet_text
from runner.compare.board import FORMAT, LEVEL, Entry, Group, Interval, Leaderboard, PairedTest, Winner
from runner.compare.settings import Competitor


def as_dict(board: Leaderboard) -> dict[str, Any]:
    """The content of leaderboard.json."""
    groups = [
        vars(group) | {"entries": [_plain(entry) for entry in group.entries], "winner": _plain_winner(group.winner)}
        for group in board.groups
    ]
    return copy.deepcopy({"format": FORMAT, "level": LEVEL, "groups": groups})


def as_json(board: Leaderboard) -> str:
    return json.dumps(as_dict(board), indent=2, allow_nan=False) + "\n"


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
    return asdict(replace(entry, runs=())) | {"runs": [_plain_run(run) for run in entry.runs]}


def _plain_winner(winner: Winner) -> dict[str, Any]:
    error = winner.real_error and asdict(winner.real_error)
    return {"name": winner.name, "real_error": error, "correction": winner.correction} | _plain_run(winner.run)


def _plain_run(run: Competitor) -> dict[str, Any]:
    folder = run.folder and _portable(run.folder)
    return {"folder": folder, "seed": run.record["run"]["seed"], "mlflow_run_id": run.record["mlflow_run_id"]}


def _portable(folder: Path) -> str:
    """So that the project can be moved: the name of a folder in outputs/, or else its path from here."""
    project, folder = Path.cwd().resolve(), folder.resolve()
    if folder.parent == (project / "outputs").resolve():
        return folder.name
    return (folder.relative_to(project) if folder.is_relative_to(project) else folder).as_posix()


def _row(entry: Entry, group: Group) -> dict[str, Any]:
    row: dict[str, Any] = {"data": group.data, "target": group.target, "rows": group.rows, "loss": group.loss}
    for key, value in _plain(entry).items():
        if key == "real_error":
            row |= dict(zip(("real_error", "low", "high"), _spread_out(value, Interval).values(), strict=True))
        elif key == "paired":
            row |= _spread_out(value, PairedTest)
        else:
            row |= value if key == "options" else {"chosen_learner" if key == "learner" else key: value}
    seeds, folders = (
        " ".join(map(str, entry.seeds)),
        " ".join(_portable(run.folder) for run in entry.runs if run.folder),
    )
    corrected = group.winner.real_error if entry is group.entries[0] else None
    row |= {"runs": folders, "seeds": seeds, "baseline": group.baseline}
    return row | {
        f"winner_{key}": value for key, value in _spread_out(corrected and asdict(corrected), Interval).items()
    }


def _spread_out(value: Any, kind: Any) -> dict[str, Any]:
    return value or dict.fromkeys(field.name for field in fields(kind))
