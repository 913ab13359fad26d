"""What a run's errors are errors of: a table, a target and a loss. Each such problem has its own experiment."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from runner.common.text import shorten
from runner.data.fields import DataSummary
from runner.results.record import Record

FRAME_NAME = "DataFrame"
PART_LENGTH = 40
NAMED_SETTINGS = 3


class Problem(NamedTuple):
    key: str
    name: str  # for people, and not always unique


def problem_of(record: Record, config: Mapping[str, Any], project: Path) -> Problem:
    """The same whatever the seed, the subset of rows and the columns left out, and after the project is moved."""
    data, settings = record["data"], _settings(record, config)
    place = _place(_group(config, "data").get("path") or data["source"], project) if data["source"] else None
    identity = [_table(data, place), data["target"], record["loss"], settings]
    key = hashlib.sha256(json.dumps(identity, sort_keys=True, default=str).encode()).hexdigest()[:32]
    table = place.as_posix() if place and not place.is_absolute() else data["name"]
    typed = [word for word in record["run"]["overrides"] if word.lstrip("+").partition("=")[0] in settings]
    details = [shorten(part, PART_LENGTH) for part in (data["target"], record["loss"], *typed[:NAMED_SETTINGS])]
    return Problem(key, f"{shorten(table, PART_LENGTH)}: {', '.join(details)}")


def _place(path: str, project: Path) -> Path:
    file, project = (project / Path(path).expanduser()).resolve(), project.resolve()
    return file.relative_to(project) if file.is_relative_to(project) else file


def _table(data: DataSummary, place: Path | None) -> list[object]:
    """A file that gains rows or has cells corrected is the same table. One with other columns is not."""
    if data["name"] == FRAME_NAME:
        return [data["whole_digest"]]
    columns = sorted([*data["numeric"], *data["nominal"], *data["text"], *data["ignored"]])
    return [place.as_posix() if place else data["name"], columns]


def _settings(record: Record, config: Mapping[str, Any]) -> dict[str, Any]:
    """Those that make it another table or another loss. All of a population's do, but for the number of rows."""
    data, loss = _group(config, "data"), _group(config, "loss")
    deciding = data.keys() - {"rows"} if record["population"] else data.keys() & {"sheet", "weight"}
    settings = {f"data.{key}": data[key] for key in deciding}
    if _depends_on_positive_class(record):
        settings["data.positive"] = record["goal"]["positive"]
    return settings | {f"loss.{key}": value for key, value in loss.items() if key != "name"}  # which may be `auto`


def _depends_on_positive_class(record: Record) -> bool:
    """Of two classes, each has the same AUC."""
    if record["loss"] == "auc":
        return len(record["data"]["classes"] or ()) > 2
    return record["loss"] in ("f1", "average_precision")


def _group(config: Mapping[str, Any], name: str) -> dict[str, Any]:
    settings = config.get(name) or {}
    return {key: value for key, value in settings.items() if value is not None and not key.startswith("_")}
