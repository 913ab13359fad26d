"""The run folder: the record of one run, which holds no path to itself and so may be moved or copied."""

import errno
import json
import math
import re
import secrets
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from learners.core.errors import BestkError
from runner.results.files import files_under, replace_file
from runner.results.migration import migrated
from runner.results.record import FORMAT, Record
from runner.secrets import redact

if TYPE_CHECKING:
    from runner.results.model import Model
    from runner.results.run import Run

RECORD_FILE = "result.json"
CONFIG_FILE = "config.yaml"
MODEL_FOLDER = "model"
NAME_PART_LENGTH = 24


def write_run(
    outputs: Path, finished: "Run", config_yaml: str, write_reports: Callable[[Path, Record, "Model"], None]
) -> Path:
    """Write a new folder under `outputs`, whole or not at all. Fills in the record's `model_bytes`."""
    from runner.results.staging import staged

    record, model = finished.record, finished.model
    run = record["run"]
    run["overrides"], run["command"] = [redact(text) for text in run["overrides"]], redact(run["command"])
    folder = outputs / _folder_name(record)
    try:
        with staged(folder) as draft:
            (draft / MODEL_FOLDER).mkdir()
            model.save(draft / MODEL_FOLDER)
            record["model_bytes"] = sum(path.stat().st_size for path in files_under(draft / MODEL_FOLDER))
            (draft / CONFIG_FILE).write_text(redact(config_yaml), encoding="utf-8", errors="backslashreplace")
            finished.row_outputs.save(draft)
            write_reports(draft, record, model)
            write_record(draft, record)
    except OSError as error:
        raise BestkError(_why_not_saved(outputs, error)) from error
    return folder


def write_record(folder: Path, record: Record) -> None:
    replace_file(folder / RECORD_FILE, (json.dumps(_with_nulls(record), indent=2) + "\n").encode())


def read_record(folder: Path) -> Record:
    path = folder / RECORD_FILE
    try:
        record = json.loads(path.read_bytes())
    except OSError as error:
        raise BestkError(f"{folder} is not a run folder: cannot read {RECORD_FILE} ({error.strerror}).") from error
    except ValueError as error:
        raise _damaged(path, "it is not JSON") from error
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        raise _damaged(path, "it has no format number")
    if record["format"] > FORMAT:
        raise BestkError(f"{path} has format {record['format']}, and this bestk reads up to {FORMAT}. Upgrade bestk.")
    try:
        record = migrated(record)
    except (KeyError, TypeError) as error:
        raise _damaged(path, f"it lacks {error}") from error
    if missing := Record.__required_keys__ - record.keys():
        raise _damaged(path, f"it lacks {', '.join(sorted(missing))}")
    try:
        ended_at(cast(Record, record))
    except (KeyError, TypeError, ValueError, OverflowError) as error:  # it would stop every listing of the runs
        raise _damaged(path, "it does not say when the run was made") from error
    return cast(Record, record)


def started_at(record: Record) -> datetime:
    return datetime.fromisoformat(record["run"]["started"]).astimezone(UTC)


def ended_at(record: Record) -> datetime:
    return started_at(record) + timedelta(seconds=record["run"]["seconds"])


def read_config(folder: Path) -> dict[str, Any]:
    import yaml

    path = folder / CONFIG_FILE
    try:
        config = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise _damaged(path, "it cannot be read as YAML") from error
    if not isinstance(config, dict):
        raise _damaged(path, "it holds no settings")
    return config


def _folder_name(record: Record) -> str:
    """Such as 2027-01-02_103015_wine_tree_3fa9c1. The random end keeps apart runs of the same second."""
    parts = [Path(record["data"]["name"]).stem, record["run"]["options"]["learner"]]
    words = [re.sub(r"[\W_]+", "-", part)[:NAME_PART_LENGTH].strip("-") for part in parts]
    return "_".join([f"{datetime.now():%Y-%m-%d_%H%M%S}", *filter(None, words), secrets.token_hex(3)])


def _with_nulls(value: object) -> object:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_nulls(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _why_not_saved(outputs: Path, error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        cause, cure = "the disk is full", "Free some space"
    else:
        cause, cure = error.strerror or str(error), "Work in a folder that you can write to"
    return f"The run could not be saved in {outputs}: {cause}. {cure} and run it again. Earlier runs are unharmed."


def _damaged(path: Path, reason: str) -> BestkError:
    return BestkError(f"{path} is damaged: {reason}. Restore it from a copy, or make the run again.")
