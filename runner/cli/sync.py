"""`bestk sync`: log to MLflow the runs that did not get there."""

import argparse
import contextlib
import sys
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from runner.api import OUTPUTS
from runner.common.atomic import clear_abandoned_drafts
from runner.common.text import printable
from runner.results.layout import short_name
from runner.results.lookup import find_run, survey
from runner.results.record import Record
from runner.results.record_file import read_record
from runner.tracking.destination import STORE_FILE
from runner.tracking.settings import (
    PREFIX,
    folder_tracker,
    is_tracked,
    parse_settings,
    stored_tracker,
    with_password,
)
from runner.tracking.sync_process import Answer, sync_process


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    outputs = Path(OUTPUTS).absolute()
    settings = parse_settings([word for word in arguments.words if word.startswith(PREFIX)])
    named = [find_run(word, outputs).absolute() for word in arguments.words if not word.startswith(PREFIX)]
    clear_abandoned_drafts(outputs)
    runs, unreadable = survey(outputs)
    chosen = {folder: read_record(folder) for folder in named} or {
        folder: record for folder, record in runs.items() if arguments.all or _is_waiting(record)
    }
    for error in unreadable.values():
        _complain(f"Left out: {error}")
    failures = _log(chosen, settings, outputs)
    if (outputs / STORE_FILE).exists() or any(map(is_tracked, runs.values())):  # mend it after a kill or a move
        with contextlib.suppress(BestkError):  # a password that is not at hand matters only to a run that waits
            sync_process().prepare(folder_tracker(outputs, settings).destination(outputs)).result()
    if not chosen:
        print(printable(f"Nothing to log: no run in {outputs} is waiting for MLflow."))
    if failures:
        _complain(
            f"Not logged: {failures} of {len(chosen)}. Their folders are unharmed. Run `bestk sync` again when the "
            "store answers, or name another, as in `bestk sync tracking.uri=sqlite:///outputs/mlflow.db`."
        )
    return 1 if failures else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bestk sync", description="Log to MLflow the runs that did not get there. No run is logged twice."
    )
    parser.add_argument(
        "words",
        nargs="*",
        metavar="RUN | tracking.KEY=VALUE",
        help="the runs (default: all that wait), and tracking.uri, .experiment or .timeout in place of each run's own",
    )
    parser.add_argument("--all", action="store_true", help="every run that the store lacks, as after deleting it")
    return parser


def _is_waiting(record: Record) -> bool:
    return is_tracked(record) and record["mlflow_run_id"] is None


def _log(runs: dict[Path, Record], settings: dict[str, Any], outputs: Path) -> int:
    """Return the number of failures."""
    sent: dict[Path, tuple[str, Future[Answer]]] = {}
    for folder in runs:
        try:
            tracker = with_password(replace(stored_tracker(folder), **settings))
        except BestkError as error:
            _complain(f"{short_name(folder, outputs)}: {error}")
            continue
        destination = tracker.destination(outputs)
        sent[folder] = destination.shown, sync_process().log(destination, folder)
    logged = 0
    for folder, (uri, future) in sent.items():
        name = short_name(folder, outputs)
        answer = future.result()
        if answer.error is not None:
            _complain(f"{name}: not logged at {uri} ({answer.error}).")
            continue
        logged += 1
        outcome = "was already" if answer.value == runs[folder]["mlflow_run_id"] else "is now"
        print(printable(f"{name} {outcome} run {answer.value} at {uri}"), flush=True)
    return len(runs) - logged


def _complain(text: str) -> None:
    print(printable(text), file=sys.stderr)
