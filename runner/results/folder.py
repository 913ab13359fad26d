"""The run folder: the record of one run, which holds no path to itself and so may be moved or copied."""

import contextlib
import errno
import json
import math
import re
import secrets
import shutil
import warnings
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from filelock import FileLock

from learners.core.errors import BestkError
from runner.atomic import draft_folder, flush_folder, write_file, writing_folder
from runner.results.layout import CONFIG_FILE, MODEL_FOLDER, RECORD_FILE, RUN_FILES
from runner.results.migration import migrated
from runner.results.named_folder import check_named_folder, note_folder
from runner.results.record import FORMAT, Record
from runner.secrets import redact

if TYPE_CHECKING:
    from runner.results.model import Model
    from runner.results.run import Run

__all__ = ["CONFIG_FILE", "MODEL_FOLDER", "RECORD_FILE"]

NAME_PART_LENGTH = 24
LOCK_FILE = ".mlflow.lock"


def write_run(
    outputs: Path,
    finished: "Run",
    config_yaml: str,
    write_reports: Callable[[Path, Record, "Model"], None],
    folder: Path | None = None,
    tell: Callable[[str], None] = warnings.warn,
) -> Path:
    """Write the run whole or not at all: in a new folder under `outputs`, or in the `folder` that the user named.

    An earlier run in that folder moves to `outputs`, and `tell` is given a sentence that says so.
    """
    place = folder or outputs / _folder_name(finished.record)
    try:
        with _replacing_run(folder, outputs, tell) if folder else writing_folder(place) as draft:
            (draft / MODEL_FOLDER).mkdir()
            finished.model.save(draft / MODEL_FOLDER)
            record = _as_stored(finished.record, draft)
            (draft / CONFIG_FILE).write_text(redact(config_yaml), encoding="utf-8", errors="backslashreplace")
            finished.row_outputs.save(draft)
            write_reports(draft, record, finished.model)
            write_record(draft, record)
    except OSError as error:
        raise BestkError(_why_not_saved(folder or outputs, error)) from error
    return place


def _as_stored(record: Record, draft: Path) -> Record:
    run = record["run"].copy()
    run["overrides"], run["command"] = [redact(text) for text in run["overrides"]], redact(run["command"])
    return record | {"run": run, "model_bytes": sum(path.stat().st_size for path in (draft / MODEL_FOLDER).iterdir())}


@contextlib.contextmanager
def _replacing_run(folder: Path, outputs: Path, tell: Callable[[str], None]) -> Iterator[Path]:
    with draft_folder(folder) as draft:
        yield draft
        flush_folder(draft)
        note_folder(folder, outputs)
        with FileLock(folder / LOCK_FILE):
            check_named_folder(folder)
            if (folder / RECORD_FILE).exists():
                kept = outputs / _folder_name(read_record(folder))
                with writing_folder(kept) as copy:
                    for name in RUN_FILES:
                        if (folder / name).exists():
                            (shutil.copytree if (folder / name).is_dir() else shutil.copy2)(folder / name, copy / name)
                for name in reversed(RUN_FILES):
                    if (folder / name).exists():
                        (folder / name).rename(draft / f"earlier-{name}")
                tell(f"{folder} held an earlier run, which is now in {kept}.")
            for name in RUN_FILES:
                if (draft / name).exists():
                    (draft / name).rename(folder / name)


def write_record(folder: Path, record: Record) -> None:
    write_file(folder / RECORD_FILE, (json.dumps(_with_nulls(record), indent=2) + "\n").encode())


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
