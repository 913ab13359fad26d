"""`bestk.run`, `bestk.sweep` and `bestk.load`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from learners.core.errors import BestkError

if TYPE_CHECKING:
    import pandas as pd

    from runner.result import Result
    from runner.results.model import Model
    from runner.sweep.result import SweepResult

OUTPUTS = "outputs"


def run(
    *overrides: str,
    data: "pd.DataFrame | str | os.PathLike[str] | None" = None,
    target: Any = None,
    learner: Any = None,
    record: bool = True,
    config_dir: str | os.PathLike[str] | None = None,
) -> "Result":
    """Run one experiment. `overrides` are the words of the command line, such as "estimator=bootstrap".

    `target` is the name of a column, or a list of yes-or-no columns. `learner` is the name of an option, or a
    scikit-learn estimator. With `record=False` nothing is written: no run folder and no MLflow. A mistake raises
    BestkError.
    """
    if record:
        prepare_logging(overrides)

    from runner.config.call import plan_call

    job = plan_call(overrides, data, target, config_dir, learner)
    outputs = Path(OUTPUTS).absolute()
    if record:
        job.tracker.start(outputs)

    from runner.experiment import Experiment
    from runner.report.terminal import TerminalProgress
    from runner.result import Result
    from runner.results.record_file import read_record

    experiment = Experiment.prepare(job)
    if record:
        experiment.check_folder()
    with TerminalProgress() as progress:
        finished = experiment.conduct(progress)
        if not record:
            return Result(finished.record, finished.model, None)
        folder, tracking = experiment.keep(finished, outputs, progress.note)
        if warning := tracking.result().warning:
            progress.note(warning)
    model = _kept_in(folder, finished.model)
    return Result(read_record(folder) | {"curve": finished.record["curve"]}, model, folder)


def sweep(
    *overrides: str,
    data: "pd.DataFrame | str | os.PathLike[str] | None" = None,
    target: Any = None,
    record: bool = True,
    config_dir: str | os.PathLike[str] | None = None,
) -> "SweepResult":
    """Run every combination of the values in `overrides`, such as "learner=tree,knn", and rank the runs.

    The arguments are those of `run`. A job that fails is listed in the result's `failures`, and the others go on.
    """
    if record:
        prepare_logging(overrides)

    from runner.config.call import plan_sweep_call

    plan = plan_sweep_call(overrides, data, target, config_dir)
    outputs = Path(OUTPUTS).absolute() if record else None
    if outputs:
        plan.start_tracking(outputs)

    from runner.report.terminal import TerminalProgress
    from runner.sweep.engine import run_sweep

    with TerminalProgress() as progress:
        return run_sweep(plan, outputs, progress)


def load(run: str | os.PathLike[str]) -> "Model":
    """The model of a run: its folder, its MLflow run id or the start of that, "latest" or "best"."""
    from runner.results.layout import MODEL_FOLDER
    from runner.results.lookup import find_run
    from runner.results.model import Model

    if not isinstance(run, str | os.PathLike):
        raise BestkError(f"bestk.load takes a run folder, not {run!r}. A run made with record=False has none.")
    folder = find_run(os.fspath(run), Path(OUTPUTS))
    return _kept_in(folder, Model.load(folder / MODEL_FOLDER))


def _kept_in(folder: Path, model: "Model") -> "Model":
    from runner.tracking.evaluation_log import EvaluationLog

    return model.kept_in(folder.absolute(), EvaluationLog(folder.absolute(), Path(OUTPUTS).absolute()))


def prepare_logging(words: Iterable[object]) -> None:
    """MLflow is slow to import, so its process starts before the config is read. It writes nothing yet."""
    if "tracking=none" not in map(str, words):
        from runner.tracking.sync_process import sync_process

        sync_process()
