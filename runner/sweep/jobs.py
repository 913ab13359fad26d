"""Running one job of a sweep, in this process or in a launcher's worker."""

from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from runner.common.failures import reason_of
from runner.common.progress import Progress
from runner.compare.failures import FailedJob
from runner.compare.runs.competitor import Competitor
from runner.experiment import Experiment
from runner.results.model import Model
from runner.tracking.tracker import Tracked


@dataclass(frozen=True, eq=False)
class FinishedJob:
    label: str
    run: Competitor
    model: Model | None = None  # held only where no folder has it


def run_job(
    experiment: Experiment, sweep: str, outputs: Path | None, progress: Progress
) -> tuple[FinishedJob | FailedJob, Future[Tracked] | None]:
    """How the job ended, and its logging, which goes on in the background. Without `outputs` nothing is written."""
    job = experiment.job
    try:
        run = experiment.conduct(progress, sweep)
        if outputs is None:
            return FinishedJob(job.label, Competitor(None, run.record, job.config, run.row_outputs), run.model), None
        folder, tracking = experiment.keep(run, outputs, progress.note)
    except (Exception, SystemExit) as error:  # a user's own learner may do either
        return FailedJob(job.label, reason_of(error)), None
    return FinishedJob(job.label, Competitor(folder, run.record, job.config)), tracking
