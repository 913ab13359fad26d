"""The one flow behind every run: read, study, write the run folder, mirror it."""

import os
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from learners.core.errors import BestkError
from runner.common.failures import hiding_secrets
from runner.common.fingerprint import fingerprint, versions
from runner.common.progress import Progress
from runner.common.secrets import model_may_hold_secret, redact
from runner.config.yaml_files import write_yaml
from runner.data.dataset import Dataset
from runner.data.sources import Frame
from runner.execution.threads import meanwhile
from runner.job import Job
from runner.results.coefficients import coefficients
from runner.results.folder import write_run
from runner.results.model import Model, Origin
from runner.results.named_folder import check_named_folder
from runner.results.record import FORMAT, Record
from runner.results.reference import TrainingRows, reference_of
from runner.results.row_outputs import RowOutputs
from runner.results.run import Run
from runner.study.design.design import Plan
from runner.study.explanation.permutation import shares
from runner.study.study import conduct
from runner.tracking.tracker import Tracked

SECRET_IN_MODEL = (
    "The learner was given a secret, which the saved model may hold, so the model is not sent to MLflow. "
    "To share it, have your code read the secret from the environment when it is needed."
)


@dataclass(frozen=True, eq=False)
class Experiment:
    """A job with its table, found fit for each other. Each step is apart, so that a caller can show it at once."""

    job: Job
    dataset: Dataset
    plan: Plan
    fingerprint: str

    @classmethod
    def prepare(cls, job: Job, dataset: Dataset | None = None) -> "Experiment":
        dataset = dataset or _load(job)
        return cls(job, dataset, job.design.plan(dataset.table), fingerprint(job.config, dataset.summary["digest"]))

    def check_folder(self) -> None:
        """Whether the run can be kept where the user wants it, asked before the work is done."""
        if self.job.folder:
            check_named_folder(self.job.folder)

    def conduct(self, progress: Progress, sweep: str | None = None) -> Run:
        job, dataset = self.job, self.dataset
        started, clock = datetime.now(UTC), time.perf_counter()
        # A study starts with one fit, which leaves the other cores free.
        with hiding_secrets(job.secrets), meanwhile(partial(TrainingRows.of, dataset.table), job.n_jobs) as described:
            conclusion = conduct(dataset, self.plan, job.executor, job.n_jobs, progress)
            training = described()
        schema = dataset.table.schema
        warnings = [*dataset.warnings, *conclusion.findings["warnings"]]
        if model_may_hold_secret(job.config):
            warnings.append(SECRET_IN_MODEL)
        record: Record = {
            "format": FORMAT,
            "data": dataset.summary,
            **conclusion.findings,
            "warnings": list(dict.fromkeys(redact(warning, job.secrets) for warning in warnings)),
            "importances": shares(conclusion.findings["explanation"], schema),
            "coefficients": coefficients(conclusion.predictor, schema),
            "model_bytes": None,
            "mlflow_run_id": None,
            "run": {
                "options": job.options | self._estimator_used(),
                "overrides": list(job.overrides),
                "command": job.command,
                "seed": job.design.seed,
                "fingerprint": self.fingerprint,
                "versions": dict(versions()),
                "started": started.isoformat(),
                "seconds": time.perf_counter() - clock,
                "swept": list(job.swept),
                "sweep": sweep,
            },
        }
        reference, origin = reference_of(record, dataset.table, training), Origin(hashes=training.hashes)
        model = Model(schema, conclusion.loss, conclusion.predictor, dataset.spelling, reference, origin)
        rows = RowOutputs.of(dataset.table, self.plan.metric, conclusion.out_of_sample, conclusion.outer_folds)
        return Run(record, model, rows)

    def _estimator_used(self) -> dict[str, str]:
        """What `auto` came to. An option of the user's own keeps its name."""
        return {"estimator": self.plan.estimator.option} if self.job.options.get("estimator") == "auto" else {}

    def keep(self, run: Run, outputs: Path, tell: Callable[[str], None]) -> tuple[Path, Future[Tracked]]:
        """The folder is whole before tracking hears of it, and tracking goes on in the background."""
        from runner.report.files import write_reports  # the verdict does not wait for Jinja and Pillow

        to_outputs = os.path.relpath(outputs, self.job.folder) if self.job.folder else ".."
        write = partial(write_reports, to_outputs=to_outputs)
        folder = write_run(outputs, run, write_yaml(self.job.config), write, self.job.folder, tell)
        return folder, self.job.tracker.submit(folder, outputs)


class Tables:
    """Prepares the jobs of a sweep, reading each table once, or failing to once."""

    def __init__(self) -> None:
        self._read: dict[tuple[Hashable, int | None], Dataset | BestkError] = {}

    def prepare(self, job: Job) -> Experiment:
        whole = self._once(replace(job, source=job.source.whole), _load)
        return Experiment.prepare(job, self._once(job, lambda job: job.source.part_of(whole, job.design.seed)))

    def _once(self, job: Job, load: Callable[[Job], Dataset]) -> Dataset:
        key = (table_of(job), job.design.seed if job.source.depends_on_seed else None)
        if key not in self._read:
            try:
                self._read[key] = load(job)
            except BestkError as error:
                self._read[key] = error
        dataset = self._read[key]
        if isinstance(dataset, BestkError):
            raise dataset
        return dataset


def table_of(job: Job) -> Hashable:
    """Equal for the jobs of a sweep that read the same. They share any DataFrame, so only its options count."""
    return repr(job.source) if isinstance(job.source, Frame) else job.source


def score(record: Record) -> float:
    """What a sweeper should make small: the real error, or without an assessment the estimated one."""
    return record["real_error"]["estimate"] if record["real_error"] else record["chosen"]["estimated"]


def _load(job: Job) -> Dataset:
    with hiding_secrets(job.secrets):
        return job.source.load(job.design.seed)
