"""A leaderboard for other programs: JSON with all that was found, and CSV with a row for each entry."""

import csv
import io
import json
from dataclasses import asdict, fields, replace
from typing import Any

from runner.common.text import spreadsheet_text
from runner.compare.across_tables.ranks import TableRanks
from runner.compare.estimators.study import Accuracy, EstimatorStudy
from runner.compare.estimators.text import estimators_section
from runner.compare.leaderboard import Leaderboard
from runner.compare.learning_curves.curves import LearningCurve
from runner.compare.ranking.group import Entry, Group, Interval, PairedTest, Winner
from runner.compare.ranking.text import ranking_section
from runner.compare.recommendation import recommend
from runner.compare.runs.competitor import Competitor
from runner.compare.runs.names import folder_name
from runner.compare.statistics import LEVEL

FORMAT = 2


def as_dict(board: Leaderboard) -> dict[str, Any]:
    """The content of leaderboard.json."""
    content = {
        "format": FORMAT,
        "level": LEVEL,
        "recommendation": recommend(board).text,
        "best": board.best and _plain_winner(board.best),
        "failures": list(map(asdict, board.failures)),
        "groups": [_plain_group(group, board) for group in board.groups],
        "learning_curves": [
            _plain_curve(curve, found.largest) for found in board.learning_curves for curve in found.curves
        ],
        "across_tables": None,
    }
    if board.across_tables:
        first, *others = map(_plain_ranks, board.across_tables)
        content["across_tables"] = first | {"other_losses": others}
    return content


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


def _plain_group(group: Group, board: Leaderboard) -> dict[str, Any]:
    study = board.only_estimators(group)
    return {field.name: getattr(group, field.name) for field in fields(group)} | {
        "entries": [_plain(entry) for entry in group.entries],
        "winner": _plain_winner(group.winner),
        "verdict": list((estimators_section(study) if study else ranking_section(group)).sentences),
        "estimators": [estimator for study in board.estimators[group] for estimator in _plain_study(study)],
    }


def _plain(entry: Entry) -> dict[str, Any]:
    return asdict(replace(entry, runs=())) | {"runs": [_plain_run(run) for run in entry.runs]}


def _plain_winner(winner: Winner) -> dict[str, Any]:
    error = winner.real_error and asdict(winner.real_error)
    return {"name": winner.name, "real_error": error, "correction": winner.correction} | _plain_run(winner.run)


def _plain_run(run: Competitor) -> dict[str, Any]:
    return {"folder": folder_name(run), "seed": run.seed, "mlflow_run_id": run.record["mlflow_run_id"]}


def _plain_study(study: EstimatorStudy) -> list[dict[str, Any]]:
    return [
        {"name": estimator.name, "method": study.method, "entry": estimator.entry.name}
        | _spread_out((accuracy := estimator.accuracy()) and asdict(accuracy), Accuracy)
        | {"p_adjusted": study.p_values.get(estimator.name)}
        for estimator in study.estimators
    ]


def _plain_curve(curve: LearningCurve, group: Group) -> dict[str, Any]:
    points = [
        {"rows": rows, "real_error": entry.real_error and asdict(entry.real_error), "k": entry.k, "true": entry.true}
        for rows, entry in zip(curve.rows, curve.entries, strict=True)
    ]
    problem = {"data": group.data, "target": group.target, "loss": group.loss}
    return {"name": curve.name} | problem | {"more_rows_help": curve.outlook, "points": points}


def _plain_ranks(found: TableRanks) -> dict[str, Any]:
    names = [learner.name for learner in found.learners]
    return {
        "tables": [{"name": name, "loss": group.loss} for name, group in found.tables.items()],
        "mean_ranks": {learner.name: learner.mean_rank for learner in found.learners},
        "errors": {learner.name: list(learner.errors) for learner in found.learners},
        "relative_to_baseline": found.is_relative,
        "tests": [dict(vars(test)) for test in found.tests],
        "not_told_apart": [names[tie.start : tie.stop] for tie in found.ties],
    }


def _row(entry: Entry, group: Group) -> dict[str, Any]:
    row: dict[str, Any] = {"data": group.data, "target": group.target, "rows": group.rows, "loss": group.loss}
    for key, value in _plain(entry).items():
        if key == "real_error":
            row |= dict(zip(("real_error", "low", "high"), _spread_out(value, Interval).values(), strict=True))
        elif key == "paired":
            row |= _spread_out(value, PairedTest)
        else:
            row |= value if key == "options" else {"chosen_learner" if key == "learner" else key: value}
    seeds = " ".join(map(str, entry.seeds))
    folders = " ".join(filter(None, map(folder_name, entry.runs)))
    corrected = group.winner.real_error if entry is group.entries[0] else None
    row |= {"runs": folders, "seeds": seeds, "baseline": group.baseline}
    return row | {
        f"winner_{key}": value for key, value in _spread_out(corrected and asdict(corrected), Interval).items()
    }


def _spread_out(value: Any, kind: Any) -> dict[str, Any]:
    return value or dict.fromkeys(field.name for field in fields(kind))
