"""The one flow behind the command line and `bestk.run`: read, study, write the run folder, mirror it."""

import time
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from learners.core.errors import BestkError
from runner.config.yaml_files import write_yaml
from runner.data.dataset import Dataset, DataSource
from runner.fingerprint import fingerprint, versions
from runner.job import Job
from runner.progress import Progress
from runner.results.folder import write_run
from runner.results.model import Model
from runner.results.record import FORMAT, Record
from runner.study.study import conduct
from runner.tracking.tracker import Tracked


@dataclass(frozen=True, eq=False)
class Experiment:
    """A job with its table, found fit for each other. Each step is apart, so that a caller can show it at once."""

    job: Job
    dataset: Dataset
    fingerprint: str

    @classmethod
    def prepare(cls, job: Job, dataset: Dataset | None = None) -> "Experiment":
        dataset = dataset or job.source.load(job.design.seed)
        job.design.check(dataset.table)
        return cls(job, dataset, fingerprint(job.config, dataset.summary["digest"]))

    def conduct(self, progress: Progress, sweep: str | None = None) -> tuple[Record, Model]:
        job, dataset = self.job, self.dataset
        started, clock = datetime.now(UTC), time.perf_counter()
        outcome = conduct(dataset, job.design, job.executor, job.n_jobs, progress)
        schema = dataset.table.schema
        shares = outcome.predictor.importances(schema)
        names = [column.name for column in schema.columns]
        record: Record = {
            "format": FORMAT,
            "data": dataset.summary,
            **outcome.findings,
            "warnings": list(dict.fromkeys([*dataset.warnings, *outcome.findings["warnings"]])),
            "importances": None if shares is None else dict(zip(names, shares.tolist(), strict=True)),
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
                "sweep": sweep,
            },
        }
        return record, Model(schema, outcome.loss, outcome.predictor, dataset.spelling)

    def _estimator_used(self) -> dict[str, str]:
        """Only where it is not the one picked, whose name may be the user's own."""
        used = self.job.design.estimator_for(self.dataset.table)
        return {} if used is self.job.design.estimator else {"estimator": used.option}

    def keep(self, record: Record, model: Model, outputs: Path) -> tuple[Path, Future[Tracked]]:
        """The folder is whole before tracking hears of it, and tracking goes on in the background."""
        folder = write_run(outputs, record, model, write_yaml(self.job.config))
        return folder, self.job.tracker.submit(folder)


class Tables:
    """Prepares the jobs of a sweep, reading each table once, or failing to once."""

    def __init__(self) -> None:
        self._read: dict[tuple[DataSource, int | None], Dataset | BestkError] = {}

    def prepare(self, job: Job) -> Experiment:
        key = (job.source, job.design.seed if job.source.depends_on_seed else None)
        if key not in self._read:
            try:
                self._read[key] = job.source.load(job.design.seed)
            except BestkError as error:
                self._read[key] = error
        dataset = self._read[key]
        if isinstance(dataset, BestkError):
            raise dataset
        return Experiment.prepare(job, dataset)


def score(record: Record) -> float:
    """What a sweeper should make small: the real error, or without an assessment the estimated one."""
    return record["real_error"]["estimate"] if record["real_error"] else record["chosen"]["estimated"]
