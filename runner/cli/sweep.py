"""`bestk -m ...`: check every job, run those not yet done, and end with the leaderboard."""

from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from omegaconf import DictConfig, OmegaConf

from learners.core.errors import BestkError
from runner.config.overrides import Override, expand, label_of, read_override
from runner.config.planner import Planner
from runner.job import Job
from runner.tracking.tracker import NoTracking, Tracked

if TYPE_CHECKING:
    from runner.cli.tally import Tally
    from runner.experiment import Experiment

LISTED_FAILURES = 10


@dataclass(frozen=True)
class Entry:
    label: str
    overrides: list[Override]
    job: Job


def sweep(planner: Planner, overrides: list[Override], outputs: Path) -> int:
    hydra = planner.composer.hydra_settings(overrides)
    params = OmegaConf.select(hydra, "sweeper.params") or {}
    asked = [*(read_override(f"{key}={values}") for key, values in params.items()), *overrides]
    swept = {override.key for override in asked if override.is_sweep}
    is_grid = hydra.sweeper._target_.endswith(".BasicSweeper")
    # A sweeper that searches makes up its jobs as it goes, so only one like them can be checked.
    options_of = planner.composer.options_of
    combinations = expand(asked if is_grid else [each.first(options_of) for each in asked], options_of)
    entries = [_entry(planner, combination, swept) for combination in combinations]
    for tracker in {entry.job.tracker for entry in entries}:
        tracker.start(outputs)

    from runner.cli.launch import Launch
    from runner.cli.tally import Tally
    from runner.report.terminal import TerminalProgress
    from runner.results.lookup import all_runs
    from runner.resume import SWEEPS_FOLDER, new_sweep_name, note_as_last, resume

    ready, refused = _prepare(entries)
    with TerminalProgress() as progress:
        tally = Tally(progress, len(entries) if is_grid else None)
        for label, reason in refused:
            tally.failed(label, reason)
        if is_grid:
            name, folders = resume([experiment.fingerprint for _, experiment in ready], all_runs(outputs))
        else:
            name, folders = new_sweep_name(), [None] * len(ready)
        note_as_last(name, outputs)
        tracking = [_skip(entry, folder, tally) for (entry, _), folder in zip(ready, folders, strict=True) if folder]
        waiting = deque(pair for pair, folder in zip(ready, folders, strict=True) if folder is None)
        ready.clear()  # so that each table is freed after its last job
        launch = Launch(planner, hydra, outputs, outputs / SWEEPS_FOLDER / name, swept)
        if not is_grid:
            launch.search(overrides, tally)
        elif _runs_here(hydra):
            tracking += _run_here(waiting, name, outputs, tally)
        elif waiting:
            launch.jobs([entry.overrides for entry, _ in waiting], tally)
        is_tracked = any(not isinstance(entry.job.tracker, NoTracking) for entry in entries)
        if is_tracked and tracking:
            progress.start("Logging to MLflow", len(tracking))
        for future in tracking:
            if warning := future.result().warning:
                tally.note(warning)
            progress.advance()
    return _conclude(tally, outputs / SWEEPS_FOLDER / name, is_tracked)


def _entry(planner: Planner, overrides: list[Override], swept: set[str]) -> Entry:
    label = label_of(overrides, swept)
    try:
        return Entry(label, overrides, planner.plan(overrides))
    except BestkError as error:
        raise BestkError(f"{label}: {error}\nNo job was started.") from None


def _prepare(entries: list[Entry]) -> tuple[list[tuple[Entry, "Experiment"]], list[tuple[str, str]]]:
    """A job that does not fit its table has failed, and the others go on."""
    from runner.cli.tally import reason_of
    from runner.experiment import Tables
    from runner.report.terminal import show_data

    tables, shown = Tables(), set()
    ready, refused = [], []
    for entry in entries:
        try:
            experiment = tables.prepare(entry.job)
        except Exception as error:
            refused.append((entry.label, reason_of(error)))
            continue
        ready.append((entry, experiment))
        if entry.job.source not in shown:
            shown.add(entry.job.source)
            show_data(experiment.dataset.summary)
    if not ready:
        reasons = list(dict.fromkeys(reason for _, reason in refused))
        raise BestkError("\n".join([*reasons[:LISTED_FAILURES], "No job was started."]))
    return ready, refused


def _skip(entry: Entry, folder: Path, tally: "Tally") -> Future[Tracked]:
    """The interruption may have come between writing the folder and logging it."""
    tally.finished(entry.label, folder, earlier=True)
    return entry.job.tracker.submit(folder)


def _runs_here(hydra: DictConfig) -> bool:
    return hydra.launcher._target_.endswith(".BasicLauncher") and not hydra.callbacks and not hydra.job.env_set


def _run_here(
    waiting: "deque[tuple[Entry, Experiment]]", name: str, outputs: Path, tally: "Tally"
) -> list[Future[Tracked]]:
    from runner.cli.tally import reason_of

    tracking = []
    while waiting:
        entry, experiment = waiting.popleft()
        try:
            folder, future = experiment.keep(experiment.conduct(tally, name), outputs)
        except (Exception, SystemExit) as error:  # a user's own learner may do either
            tally.failed(entry.label, reason_of(error))
        else:
            tracking.append(future)
            tally.finished(entry.label, folder)
    return tracking


def _conclude(tally: "Tally", folder: Path, is_tracked: bool) -> int:
    from runner.compare.leaderboard import leaderboard
    from runner.compare.page import write_comparison
    from runner.compare.show import show_leaderboard
    from runner.report.console import say
    from runner.results.folder import read_record

    if tally.runs:
        board = leaderboard({run: read_record(run) for run in tally.runs})  # now with their MLflow ids
        show_leaderboard(board)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            write_comparison(board, folder)
        except OSError as error:
            raise BestkError(f"The runs are saved, but the sweep's report is not: {error.strerror}.") from None
        say(f"Report:    {folder.relative_to(folder.parents[2]) / 'report.html'}")
        say("Dashboard: bestk ui" if is_tracked else "Dashboard: bestk sync RUN, then bestk ui")
    if tally.failures:
        heading = f"{len(tally.failures)} of {len(tally.failures) + len(tally.runs)} jobs failed."
        raise BestkError("\n  ".join([heading, *tally.failures[:LISTED_FAILURES]]))
    return 0
