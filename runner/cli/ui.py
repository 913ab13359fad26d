"""`bestk ui`: the MLflow dashboard, opened on the error curves."""

import argparse
import contextlib
import sys
import webbrowser
from pathlib import Path

from learners.core.errors import BestkError
from runner.api import OUTPUTS
from runner.common.secrets import without_credentials
from runner.common.text import printable
from runner.results.lookup import all_runs
from runner.tracking.dashboard import HOST, free_port, prepare, serving
from runner.tracking.settings import folder_tracker, parse_settings
from runner.tracking.view import view_url


def main(argv: list[str]) -> int:
    arguments = _parser().parse_intermixed_args(argv)
    outputs = Path(OUTPUTS).absolute()
    runs = all_runs(outputs)
    settings = parse_settings(arguments.settings)
    tracker, must_exist = folder_tracker(runs, outputs, settings), "experiment" in settings
    destination = tracker.destination(outputs)
    if destination.is_server:
        server = without_credentials(destination.uri)
        _show(view_url(server, prepare(destination, must_exist)), arguments.browser)
        return 0
    port = free_port(arguments.port)
    if not runs:
        print(printable(f"There are no runs in {outputs} yet; `bestk` makes one."), file=sys.stderr)
    print("Starting MLflow ...", file=sys.stderr, flush=True)
    experiment_id = prepare(destination, must_exist)
    with serving(destination, port) as process, contextlib.suppress(KeyboardInterrupt):
        _show(view_url(f"http://{HOST}:{port}", experiment_id), arguments.browser)
        print("Press Ctrl-C to stop.", file=sys.stderr, flush=True)
        if process.wait():
            raise BestkError("The MLflow server stopped unexpectedly. Start it again with `bestk ui`.")
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bestk ui", description="Serve the MLflow dashboard to this machine alone, and open the error curves."
    )
    parser.add_argument(
        "settings",
        nargs="*",
        metavar="tracking.KEY=VALUE",
        help="tracking.experiment (default: the latest run's), tracking.uri (default: this folder's store)",
    )
    parser.add_argument("--port", type=int, help="default: 5000, or another if that is taken")
    parser.add_argument("--no-browser", dest="browser", action="store_false", help="only print the address")
    return parser


def _show(url: str, browser: bool) -> None:
    print(printable(f"Dashboard: {url}"), flush=True)
    if browser:
        webbrowser.open(url)
