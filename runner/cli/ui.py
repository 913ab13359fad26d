"""`bestk ui`: the MLflow dashboard, opened on the error curves, or on the run or sweep that is named."""

import argparse
import contextlib
import sys
import webbrowser
from dataclasses import replace
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from runner.api import OUTPUTS
from runner.common.secrets import without_credentials
from runner.common.text import printable
from runner.results.layout import short_name
from runner.results.lookup import find_run, identities
from runner.results.record_file import read_identity
from runner.results.sweeps import find_sweep
from runner.tracking.dashboard import HOST, dashboard_pages, free_port, serving
from runner.tracking.destination import Destination, Wanted
from runner.tracking.settings import PREFIX, folder_tracker, parse_settings, stored_tracker, with_password
from runner.tracking.tracker import Mlflow
from runner.tracking.view import EXPERIMENTS_PAGE


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    outputs = Path(OUTPUTS).absolute()
    settings = parse_settings([word for word in arguments.words if word.startswith(PREFIX)])
    names = [word for word in arguments.words if not word.startswith(PREFIX)]
    if len(names) + ("experiment" in settings) > 1:
        raise BestkError("The dashboard opens on one thing. Name one run, one sweep or one experiment.")
    wanted, tracker = _named(names[0], outputs, settings) if names else _latest(outputs, settings)
    destination = tracker.destination(outputs)
    if destination.is_server:
        _show(without_credentials(destination.uri), _pages(destination, wanted), arguments.browser)
        return 0
    port = free_port(arguments.port)
    print("Starting MLflow ...", file=sys.stderr, flush=True)
    pages = _pages(destination, wanted)
    with serving(destination, port) as process, contextlib.suppress(KeyboardInterrupt):
        _show(f"http://{HOST}:{port}", pages, arguments.browser)
        print("Press Ctrl-C to stop.", file=sys.stderr, flush=True)
        if process.wait():
            raise BestkError("The MLflow server stopped unexpectedly. Start it again with `bestk ui`.")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bestk ui", description="Serve the MLflow dashboard to this machine alone, and open the error curves."
    )
    parser.add_argument(
        "words",
        nargs="*",
        metavar="RUN | SWEEP | tracking.KEY=VALUE",
        help="a run, a sweep or tracking.experiment (default: the latest run's experiment), "
        "and tracking.uri (default: this folder's store)",
    )
    parser.add_argument("--port", type=int, help="default: 5000, or another if that is taken")
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="only print the address")
    return parser


def _latest(outputs: Path, settings: dict[str, Any]) -> tuple[Wanted, Mlflow]:
    run_ids = [run.mlflow_run_id for run in identities(outputs).values() if run.mlflow_run_id]
    return Wanted(run_ids[-1:]), folder_tracker(outputs, settings)


def _named(name: str, outputs: Path, settings: dict[str, Any]) -> tuple[Wanted, Mlflow]:
    """A run or a sweep is looked for in the store that it was sent to."""
    if runs := find_sweep(name, outputs):
        wanted = Wanted([], "sweep", str(next(iter(runs.values())).sweep))
    else:
        folder = find_run(name, outputs)
        runs, wanted = {folder: read_identity(folder)}, Wanted([], "run", short_name(folder, outputs))
    run_ids = [run.mlflow_run_id for run in reversed(runs.values()) if run.mlflow_run_id]
    tracker = replace(stored_tracker(next(reversed(runs))), **settings)
    return wanted._replace(run_ids=run_ids), with_password(tracker)


def _pages(destination: Destination, wanted: Wanted) -> dict[str, str]:
    if pages := dashboard_pages(destination, wanted):
        return pages
    if wanted.kind:
        command = f"bestk sync {wanted.name if wanted.kind == 'run' else '--all'}"
        raise BestkError(
            f"The {wanted.kind} {wanted.name} is not in MLflow at {destination.shown}. "
            f"Unless it was deleted there, `{command}` logs it."
        )
    print(printable(f"There are no runs at {destination.shown} yet; `bestk` makes one."), file=sys.stderr)
    return {"": EXPERIMENTS_PAGE}


def _show(server: str, pages: dict[str, str], browser: bool) -> None:
    """A sweep over several tables or losses has a page for each."""
    urls = {name: f"{server.rstrip('/')}/{page}" for name, page in pages.items()}
    for name, url in urls.items():
        print(printable(f"Dashboard: {url}" + (f"  ({name})" if len(urls) > 1 else "")), flush=True)
    if browser:
        webbrowser.open(next(iter(urls.values())))
