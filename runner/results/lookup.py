"""Finding runs by what people call them. The folders are the index, so MLflow is not needed."""

import contextlib
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from learners.core.errors import BestkError
from runner.results.best import best_run
from runner.results.layout import RECORD_FILE, short_name, time_in_names
from runner.results.named_folder import noted_folders
from runner.results.record import Record
from runner.results.record_file import Identity, ended_at, read_identity, read_record

LATEST = "latest"
BEST = "best"
LISTED_RUNS = 5


def all_runs(outputs: Path) -> dict[Path, Record]:
    """Every readable run, in the order in which they ended."""
    return survey(outputs)[0]


def read_runs(folders: Iterable[Path]) -> dict[Path, Record]:
    """As `all_runs`, of these folders. `identities` tells which are worth reading."""
    return _read(folders)[0]


def identities(outputs: Path) -> dict[Path, Identity]:
    """In the order in which the runs ended. Quick, however long their curves are."""
    found = {}
    for folder in _run_folders(outputs):
        with contextlib.suppress(BestkError):
            found[folder] = read_identity(folder)
    return dict(sorted(found.items(), key=lambda run: (run[1].ended, run[0])))


def survey(outputs: Path) -> tuple[dict[Path, Record], dict[Path, BestkError]]:
    """`all_runs`, and the folders that it leaves out, each with the reason."""
    return _read(_run_folders(outputs))


def find_run(reference: str | Path, outputs: Path) -> Path:
    """`reference` is a run folder, its name in `outputs`, an MLflow run id or its prefix, "latest" or "best"."""
    text = str(reference)
    for folder in (Path(text).expanduser(), outputs / text):
        if text and (folder / RECORD_FILE).is_file():
            return folder
    if text == LATEST:
        return _latest(outputs)
    if text == BEST:
        return best_run(outputs)
    ids = {run.mlflow_run_id: folder for folder, run in reversed(identities(outputs).items())}
    matches = {run_id: folder for run_id, folder in ids.items() if text and run_id.startswith(text.lower())}
    if len(matches) == 1:
        return matches.popitem()[1]
    if matches:
        listed = ", ".join(list(matches)[:LISTED_RUNS])
        raise BestkError(f"'{text}' begins {len(matches)} MLflow run ids, such as {listed}. Give more of the id.")
    if text and Path(text).is_dir():
        raise BestkError(f"{text} is not a run folder: it has no {RECORD_FILE}. {_what_there_is(outputs)}")
    raise BestkError(
        f"There is no run '{text}'. Give a run folder, an MLflow run id or its first characters, '{LATEST}' or "
        f"'{BEST}'. {_what_there_is(outputs)}"
    )


def _read(folders: Iterable[Path]) -> tuple[dict[Path, Record], dict[Path, BestkError]]:
    runs, unreadable = {}, {}
    for folder in sorted(folders):
        try:
            runs[folder] = read_record(folder)
        except BestkError as error:
            unreadable[folder] = error
    return dict(sorted(runs.items(), key=lambda run: ended_at(run[1]))), unreadable


def _run_folders(outputs: Path) -> dict[Path, float]:
    """Each with the time at which its record was written, the newest first."""
    folders = {folder.resolve(): folder for folder in [*noted_folders(outputs), *outputs.glob("[!.]*/")]}
    written = {}
    for folder in folders.values():
        with contextlib.suppress(OSError):
            written[folder] = (folder / RECORD_FILE).stat().st_mtime
    return dict(sorted(written.items(), key=lambda run: (run[1], run[0]), reverse=True))


def _latest(outputs: Path) -> Path:
    """A record is written after its run has ended, so files older than the end of one run hold no later one.

    That usually leaves one to read. Copying only makes files newer; where an archive has made them older than
    their runs, all are read.
    """
    folders = _run_folders(outputs)
    latest: tuple[datetime, Path] | None = None
    unreadable = {}
    for folder, written in folders.items():
        if latest and written < latest[0].timestamp() <= folders[latest[1]]:
            break
        try:
            run = read_identity(folder).ended, folder
            latest = max(latest or run, run)
        except BestkError as error:
            unreadable[folder] = error
    for folder, reason in unreadable.items():
        # Answering with an older run in its place would be silently wrong.
        if latest is None or _may_be_later(folder, latest[0], outputs):
            raise reason
    if latest is None:
        raise BestkError(_what_there_is(outputs))
    return latest[1]


def _may_be_later(folder: Path, time: datetime, outputs: Path) -> bool:
    """Of a run that cannot be read. The names that bestk gives begin with the time."""
    return folder in noted_folders(outputs) or (folder.name[:1].isdigit() and folder.name > time_in_names(time))


def _what_there_is(outputs: Path) -> str:
    runs = list(_run_folders(outputs))
    if not runs:
        return f"There are no runs in {outputs} yet. Make one with `bestk`, or go to the folder where you ran it."
    return f"The newest in {outputs}: {', '.join(short_name(folder, outputs) for folder in runs[:LISTED_RUNS])}."
