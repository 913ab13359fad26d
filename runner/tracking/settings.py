"""The tracker of a command that makes no run: from a run's stored config, and from `tracking.KEY=VALUE` words."""

import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError, suggest
from runner.common.secrets import HIDDEN, redact, redact_settings
from runner.results.folder import read_config
from runner.results.record import Record
from runner.tracking.destination import STORE_FILE, URI_VARIABLE
from runner.tracking.tracker import Mlflow

PREFIX = "tracking."
KEYS = [field.name for field in fields(Mlflow)]


def is_tracked(record: Record) -> bool:
    return record["run"]["options"].get("tracking") != "none"


def stored_tracker(folder: Path) -> Mlflow:
    """As the run was configured, with its password hidden. The defaults for a run that was not tracked."""
    stored = read_config(folder).get("tracking") or {}
    return Mlflow(**{key: stored[key] for key in KEYS if key in stored})


def folder_tracker(runs: dict[Path, Record], outputs: Path, settings: dict[str, Any]) -> Mlflow:
    """The latest run's experiment in the default store; or in that run's own store, where there is no other."""
    folder = next((folder for folder in reversed(runs) if is_tracked(runs[folder])), None)
    latest = stored_tracker(folder) if folder else Mlflow()
    has_default_store = os.environ.get(URI_VARIABLE) or (outputs / STORE_FILE).exists()
    tracker = Mlflow(uri=None if has_default_store else latest.uri, experiment=latest.experiment)
    return with_password(replace(tracker, **settings))


def with_password(tracker: Mlflow) -> Mlflow:
    """No file holds the password, so it must come from the environment."""
    if tracker.uri is None or HIDDEN not in tracker.uri:
        return tracker
    if redact_settings(os.environ.get(URI_VARIABLE, "")) == redact_settings(tracker.uri):
        return replace(tracker, uri=os.environ[URI_VARIABLE])
    raise BestkError(
        f"The password of {redact_settings(tracker.uri)} was not stored. "
        f"Give the whole URI in {URI_VARIABLE} or as tracking.uri=URI."
    )


def parse_settings(words: Sequence[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for word in words:
        name, _, value = word.partition("=")
        key = name.removeprefix(PREFIX)
        if key not in KEYS:
            raise BestkError(f"There is no setting '{redact(name)}'. {suggest(name, [PREFIX + key for key in KEYS])}")
        if not value:
            raise BestkError(f"{name} needs a value, as in {name}=VALUE.")
        settings[key] = _seconds(value) if key == "timeout" else value
    return settings


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or float(text) == 0:
        raise BestkError(f"tracking.timeout must be a number of seconds above 0, not '{text}'.")
    return float(text)
