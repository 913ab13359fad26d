"""The run folder: the record of one run, which holds no path to itself and so may be moved or copied."""

import errno
import warnings
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from learners.core.errors import BestkError
from runner.common.atomic import writing_folder
from runner.common.secrets import redact
from runner.results.layout import CONFIG_FILE, MODEL_FOLDER, TRAINING_HASHES_FILE, new_folder_name
from runner.results.named_folder import writing_named_folder
from runner.results.record import Record
from runner.results.record_file import damaged, write_record

if TYPE_CHECKING:  # they bring NumPy and Arrow, which a reader of records does without
    from runner.results.model import Model
    from runner.results.run import Run

SAFE_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # the first is far quicker, but not in every build


def write_run(
    outputs: Path,
    finished: "Run",
    config_yaml: str,
    write_reports: Callable[[Path, Record, "Model"], None],
    folder: Path | None = None,
    tell: Callable[[str], None] = warnings.warn,
) -> Path:
    """Write the run whole or not at all: in a new folder under `outputs`, or in the `folder` that the user named.

    An earlier run in that folder moves to `outputs`, and `tell` is given a sentence that says so. `config_yaml` is
    written as it is: only as settings, not as text, can a secret be told from the name of a column.
    """
    place = folder or outputs / new_folder_name(finished.record, datetime.now())
    try:
        with writing_named_folder(folder, outputs, tell) if folder else writing_folder(place) as draft:
            (draft / MODEL_FOLDER).mkdir()
            finished.model.save(draft / MODEL_FOLDER)
            record = _without_secrets(finished.record) | {"model_bytes": model_bytes(draft)}
            (draft / CONFIG_FILE).write_text(config_yaml, encoding="utf-8", errors="backslashreplace")
            finished.row_outputs.save(draft)
            if hashes := finished.model.origin.hashes:
                hashes.save(draft / TRAINING_HASHES_FILE, record["data"]["digest"])
            write_reports(draft, record, finished.model)
            write_record(draft, record)
    except OSError as error:
        raise BestkError(_why_not_saved(folder or outputs, error)) from error
    return place


def read_config(folder: Path) -> dict[str, Any]:
    path = folder / CONFIG_FILE
    try:
        config = yaml.load(path.read_bytes(), SAFE_LOADER)
    except (OSError, yaml.YAMLError) as error:
        raise damaged(path, "it cannot be read as YAML") from error
    if not isinstance(config, dict):
        raise damaged(path, "it holds no settings")
    return config


def model_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in (folder / MODEL_FOLDER).iterdir())


def _without_secrets(record: Record) -> Record:
    run = record["run"]
    return record | {"run": run | {"overrides": list(map(redact, run["overrides"])), "command": redact(run["command"])}}


def _why_not_saved(place: Path, error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        cause, cure = "the disk is full", "Free some space"
    else:
        cause, cure = error.strerror or str(error), "Work in a folder that you can write to"
    return f"The run could not be saved in {place}: {cause}. {cure} and run it again. Earlier runs are unharmed."
