"""The tracker of a command that makes no run: from a run's stored config, and from `tracking.KEY=VALUE` words."""

import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError, suggest
from runner.common.secrets import HIDDEN, redact, redact_settings
from runner.results.folder import read_config
from runner.results.lookup import all_runs
from runner.results.record import Record
from runner.tracking.destination import STORE_FILE, URI_VARIABLE
from runner.tracking.problem import problem_of
from runner.tracking.tracker import Mlflow

PREFIX = "tracking."
KEYS = [field.name for field in fields(Mlflow)]


def is_tracked(record: Record) -> bool:
    return record["run"]["options"].get("tracking") != "none"


def stored_tracker(folder: Path) -> Mlflow:
    """As the run was configured, with its password hidden. The defaults for a run that was not tracked."""
    stored = read_config(folder).get("tracking") or {}
    return Mlflow(**{key: stored[key] for key in KEYS if key in stored})


def experiment_name(folder: Path, record: Record, outputs: Path) -> str:
    """The name that the run's experiment was given. It may have another in MLflow by now."""
    config = read_config(folder)
    return (config.get("tracking") or {}).get("experiment") or problem_of(record, config, outputs.parent).name


def folder_tracker(outputs: Path, settings: dict[str, Any]) -> Mlflow:
    """The default store; or the latest tracked run's own, where there is no other."""
    latest = Mlflow()
    if not (os.environ.get(URI_VARIABLE) or (outputs / STORE_FILE).exists()):
        tracked = [folder for folder, record in all_runs(outputs).items() if is_tracked(record)]
        latest = stored_tracker(tracked[-1]) if tracked else latest
    return with_password(replace(Mlflow(uri=latest.uri), **settings))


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
