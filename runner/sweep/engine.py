"""The course of a sweep: read each table once, run the jobs that are not yet done, and rank all of its runs."""

import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from learners.core.errors import BestkError
from runner.common.failures import reason_of
from runner.common.progress import Progress
from runner.compare.failures import LISTED_FAILURES, FailedJob, failure_summary, save_failures
from runner.compare.leaderboard import leaderboard, rank_runs
from runner.compare.runs.competitor import Competitor
from runner.config.launch import launch_grid, launch_search
from runner.config.sweep_plan import SweepPlan
from runner.data.fields import DataSummary
from runner.experiment import Experiment, Tables, table_of
from runner.results.layout import SWEEPS_FOLDER
from runner.results.lookup import read_runs
from runner.results.sweeps import find_sweep, new_sweep_name, note_as_last, resume, runs_to_resume
from runner.sweep.jobs import FinishedJob, run_job
from runner.sweep.log import SweepLog
from runner.sweep.report import write_report
from runner.sweep.result import SweepResult
from runner.sweep.workers import watched_runner
from runner.tracking.tracker import Tracked


def run_sweep(
    plan: SweepPlan, outputs: Path | None, progress: Progress, show_data: Callable[[DataSummary], None] | None = None
) -> SweepResult:
    """Without `outputs`, nothing is written and nothing is resumed."""
    waiting, refused = _prepare(plan, outputs, show_data)
    log = SweepLog(progress, len(plan.jobs) if plan.is_grid else None)
    for job in refused:
        log.add(job)
    name, tracking = _skip_finished(waiting, outputs, log) if outputs and plan.is_grid else (new_sweep_name(), [])
    if outputs:
        note_as_last(name, outputs)
    try:
        tracking += _run(plan, waiting, name, outputs, log)
    finally:
        if outputs:
            save_failures(log.failed, outputs / SWEEPS_FOLDER / name)
    if plan.is_tracked and tracking:
        progress.start("Logging to MLflow", len(tracking))
        for logging in tracking:
            if warning := logging.result().warning:
                log.note(warning)
            progress.advance()
    return _rank(plan, name, outputs, log)


def _prepare(
    plan: SweepPlan, outputs: Path | None, show_data: Callable[[DataSummary], None] | None
) -> tuple[dict[int, Experiment], list[FailedJob]]:
    """The jobs that can run, by number. One that does not fit its table has failed, and the others go on."""
    tables, shown = Tables(), set()
    ready, refused = {}, []
    for number, job in enumerate(plan.jobs):
        try:
            experiment = tables.prepare(job)
            if outputs:
                experiment.check_folder()
        except Exception as error:
            refused.append(FailedJob(job.label, reason_of(error)))
            continue
        ready[number] = experiment
        table = table_of(replace(job, source=job.source.whole))
        if show_data and table not in shown:
            shown.add(table)
            show_data(experiment.dataset.summary)
    if not ready:
        reasons = list(dict.fromkeys(job.reason for job in refused))
        raise BestkError("\n".join([*reasons[:LISTED_FAILURES], "No job was started."]))
    return ready, refused


def _skip_finished(waiting: dict[int, Experiment], outputs: Path, log: SweepLog) -> tuple[str, list[Future[Tracked]]]:
    """Takes out of `waiting` what an earlier sweep has done. Returns the sweep's name, and those runs' logging."""
    runs, tracking = runs_to_resume({each.fingerprint for each in waiting.values()}, outputs), []
    name, folders = resume([(each.fingerprint, each.job.folder) for each in waiting.values()], runs)
    for number, folder in zip(list(waiting), folders, strict=True):
        if folder:
            job = waiting.pop(number).job
            log.add(FinishedJob(job.label, Competitor(folder, runs[folder], job.config)), earlier=True)
            tracking.append(job.tracker.submit(folder, outputs))  # the sweep may have stopped before it was logged
    return name, tracking


def _run(
    plan: SweepPlan, waiting: dict[int, Experiment], name: str, outputs: Path | None, log: SweepLog
) -> list[Future[Tracked]]:
    """Empties `waiting`, and returns the logging that may still be going on."""
    tracking = []
    if not plan.needs_plugins:
        for number in list(waiting):  # each is let go of, so that a table is freed after its last job
            ended, logging = run_job(waiting.pop(number), name, outputs, log)
            log.add(ended)
            tracking += [logging] if logging else []
    elif numbers := list(waiting):
        waiting.clear()  # the workers read their own tables
        _launch(plan, numbers, name, outputs, log)
    return tracking


def _launch(plan: SweepPlan, numbers: list[int], name: str, outputs: Path | None, log: SweepLog) -> None:
    place = nullcontext(plan.folder or outputs / SWEEPS_FOLDER / name) if outputs else tempfile.TemporaryDirectory()
    try:
        with place as folder, watched_runner(plan, name, outputs, Path(folder), log) as job_runner:
            if plan.is_grid:
                launch_grid(plan, numbers, job_runner, Path(folder))
            else:
                launch_search(plan, job_runner, Path(folder))
    except Exception as error:  # a worker was killed, or there is no Slurm here
        reason = " ".join(reason_of(error).splitlines()[:2])
        log.add(FailedJob("Hydra's launcher or sweeper", f"{reason} Run the sweep again to do the jobs that are left."))


def _rank(plan: SweepPlan, name: str, outputs: Path | None, log: SweepLog) -> SweepResult:
    if not log.finished:
        raise BestkError(failure_summary(log.failed, 0))
    if outputs is None:
        board, folder = rank_runs((job.run for job in log.finished), log.failed), None
    else:
        # Read again: the runs now have their MLflow ids, and one may have made way for a later one in its folder.
        board = leaderboard(read_runs(find_sweep(name, outputs)), log.failed)
        folder = write_report(board, outputs / SWEEPS_FOLDER / name, plan.folder, log.note)
    models = {job.run: job.model for job in log.finished if job.model}
    return SweepResult(name, board, folder, len(log.finished), models, outputs)
