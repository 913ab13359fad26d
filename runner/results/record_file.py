"""Reading and writing result.json."""

import contextlib
import functools
import json
import math
import os
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, cast

from filelock import FileLock

from learners.core.errors import BestkError
from runner.common.atomic import write_file
from runner.results.layout import RECORD_FILE
from runner.results.migration import migrated
from runner.results.record import FORMAT, Record
from runner.results.thinning import thinned

LOCK_FILE = ".mlflow.lock"
TAIL_BYTES = 2**15


class Identity(NamedTuple):
    """What it takes to find a run."""

    ended: datetime
    mlflow_run_id: str
    sweep: str | None


def write_record(folder: Path, record: Record) -> None:
    write_file(folder / RECORD_FILE, as_json(thinned(record)))


def read_record(folder: Path) -> Record:
    """In today's form, whichever format it was written in."""
    stored = _stored(folder)
    with _reporting_damage(folder):
        record = migrated(stored)
        _check_types(record)
        _check_sense(cast(Record, record))
    return cast(Record, record)


def read_identity(folder: Path) -> Identity:
    """bestk writes these entries last, so the megabytes of curve in a file of format 1 need not be read."""
    try:
        with (folder / RECORD_FILE).open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
            tail = file.read()
        return _identity(json.loads(b"{" + tail[tail.rindex(b'"mlflow_run_id"') :]))
    except (OSError, ValueError, LookupError, TypeError, OverflowError):  # laid out otherwise, or damaged
        return _identity(read_record(folder))


def with_run_id(folder: Path, run_id: str) -> bytes:
    """The content of result.json with this MLflow id, and otherwise as it was written: no format changes on disk."""
    return as_json(_stored(folder) | {"mlflow_run_id": run_id})


def store_run_id(folder: Path, run_id: str) -> None:
    """The file keeps its time, by which `latest` knows that it need not be read."""
    path = folder / RECORD_FILE
    before = path.stat()
    write_file(path, with_run_id(folder, run_id))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@contextlib.contextmanager
def locked(folder: Path, wait: float) -> Iterator[None]:
    """For whoever logs or replaces a finished run. Raises TimeoutError after `wait` seconds."""
    with FileLock(folder / LOCK_FILE, timeout=wait):
        yield
    with contextlib.suppress(OSError):
        (folder / LOCK_FILE).unlink()


def started_at(record: Record) -> datetime:
    return datetime.fromisoformat(record["run"]["started"]).astimezone(UTC)


def ended_at(record: Record) -> datetime:
    return started_at(record) + timedelta(seconds=record["run"]["seconds"])


def damaged(path: Path, reason: str) -> BestkError:
    return BestkError(f"{path} is damaged: {reason}. Restore it from a copy, or make the run again.")


def _identity(record: Record) -> Identity:
    return Identity(ended_at(record), str(record["mlflow_run_id"] or ""), record["run"]["sweep"])


def _stored(folder: Path) -> dict[str, Any]:
    path = folder / RECORD_FILE
    try:
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise BestkError(f"{folder} is not a run folder: cannot read {RECORD_FILE} ({error.strerror}).") from error
    except (ValueError, RecursionError) as error:
        raise damaged(path, "it is not JSON") from error
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
        raise damaged(path, "it has no format number")
    if stored["format"] > FORMAT:
        raise BestkError(f"{path} has format {stored['format']}, and this bestk reads up to {FORMAT}. Upgrade bestk.")
    return stored


@contextlib.contextmanager
def _reporting_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise damaged(folder / RECORD_FILE, f"it lacks {error}") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise damaged(folder / RECORD_FILE, str(error)) from error


def _check_types(record: dict[str, Any]) -> None:
    """Strictly, since the record is used as it stands: pydantic's copy would turn a whole k into a float."""
    from pydantic import ValidationError  # `bestk predict` does without it

    try:
        _validator().validate_python(record, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        if first["type"] == "missing":
            raise KeyError(place) from error
        raise ValueError(f"{place} {first['msg'].removeprefix('Input ')}") from error


@functools.cache
def _validator() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Record)


def _check_sense(record: Record) -> None:
    """What readers rely on, and types cannot say."""
    ended_at(record)
    if missing := {"learner", "estimator"} - record["run"]["options"].keys():
        raise KeyError(f"run.options.{min(missing)}")
    if not any(point["k"] == record["chosen"]["k"] and point["estimated"] is not None for point in record["curve"]):
        raise ValueError("the chosen k is not on the curve")
    if not any(entry["status"] == "chosen" for entry in record["search"]):
        raise ValueError("no candidate is the chosen one")
    if (scores := record["diagnostics"]) and (labels := scores["labels"]):
        is_square = [len(row) for row in scores["confusion"] or []] == [len(labels)] * len(labels)
        if not is_square or set(labels) != set(scores["per_class"] or {}):
            raise ValueError("the confusion matrix does not fit the classes")


def as_json(content: object) -> bytes:
    return (json.dumps(_with_nulls(content), indent=2) + "\n").encode()


def _with_nulls(value: object) -> object:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_nulls(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
