"""Jobs that Hydra's plugins start. A launcher answers only when all have ended, so each leaves a file as it ends."""

import contextlib
import math
import pickle
import tempfile
import threading
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from runner.common.atomic import write_file
from runner.common.failures import reason_of
from runner.common.progress import Progress
from runner.compare.failures import FailedJob
from runner.config.overrides import Override
from runner.config.planner import Planner
from runner.config.sweep_plan import SweepPlan, label_of, plan_job
from runner.experiment import Tables, score
from runner.sweep.jobs import FinishedJob, run_job
from runner.sweep.log import SweepLog

POLL_SECONDS = 0.2


@dataclass(frozen=True)
class JobRunner:
    """It is pickled for each job, and all the copies are equal."""

    planner: Planner = field(compare=False)
    sweep: str
    sweep_folder: Path | None  # as the user named it
    outputs: Path | None
    working_folder: Path
    ended_folder: Path

    def __call__(self, overrides: list[Override], point: list[Override], number: int) -> float:
        """The error to make small; infinity for a job that failed, so that a search goes on."""
        notes = _Notes()
        with contextlib.chdir(self.working_folder):
            try:
                planner, tables = _kept_between_jobs(self)
                experiment = tables.prepare(plan_job(planner, overrides, point, self.sweep_folder, number))
                if self.outputs:
                    experiment.check_folder()
                    experiment.job.tracker.start(self.outputs)
            except (Exception, SystemExit) as error:
                ended: FinishedJob | FailedJob = FailedJob(label_of(point), reason_of(error))
            else:
                ended, tracking = run_job(experiment, self.sweep, self.outputs, notes)
                if tracking and (warning := tracking.result().warning):
                    notes.note(warning)
        write_file(self.ended_folder / uuid.uuid4().hex, pickle.dumps((ended, notes.texts)))
        return score(ended.run.record) if isinstance(ended, FinishedJob) else math.inf


@contextlib.contextmanager
def watched_runner(
    plan: SweepPlan, sweep: str, outputs: Path | None, folder: Path, log: SweepLog
) -> Iterator[JobRunner]:
    """While the block lasts, each job that the runner ends is added to the log. All workers must reach `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    is_over = threading.Event()
    # Only this user can write to it, so its pickles are safe to read.
    with tempfile.TemporaryDirectory(prefix=".ended-", dir=folder) as ended_folder:

        def watch() -> None:
            while not is_over.wait(POLL_SECONDS):
                _read_ended(Path(ended_folder), log)

        watcher = threading.Thread(target=watch, name="bestk-sweep", daemon=True)
        watcher.start()
        try:
            # A new planner, since what the old one has merged may hold secrets.
            yield JobRunner(replace(plan.planner), sweep, plan.folder, outputs, Path.cwd(), Path(ended_folder))
        finally:
            is_over.set()
            watcher.join()
            _read_ended(Path(ended_folder), log)


class _Notes(Progress):
    def __init__(self) -> None:
        self.texts: list[str] = []

    def note(self, text: str) -> None:
        self.texts.append(text)


@lru_cache(maxsize=1)
def _kept_between_jobs(job_runner: JobRunner) -> tuple[Planner, Tables]:
    return replace(job_runner.planner), Tables()


def _read_ended(folder: Path, log: SweepLog) -> None:
    for path in sorted(folder.glob("[!.]*"), key=lambda path: path.stat().st_mtime_ns):
        ended, notes = pickle.loads(path.read_bytes())
        path.unlink()
        log.add(ended)
        for note in notes:
            log.note(note)
