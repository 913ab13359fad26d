"""Logging a finished run folder to MLflow exactly once, however often the attempt is cut short."""

import contextlib
import getpass
import hashlib
import json
import tempfile
import time
from pathlib import Path
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException

from runner.data.fields import DataSummary
from runner.results.folder import (
    MODEL_FOLDER,
    RECORD_FILE,
    read_config,
    read_record,
    write_record,
)
from runner.results.record import Record
from runner.results.record_file import ended_at, started_at
from runner.tracking import content
from runner.tracking.locks import WAIT_SECONDS, holding
from runner.tracking.messages import LONGEST_REQUEST_SECONDS
from runner.tracking.model_package import DATA_FOLDER, write_package
from runner.tracking.pulse import pulse
from runner.tracking.store import Store

KEY_TAG = "bestk.key"
FOLDER_TAG = "bestk.folder"
LOGGED_TAG = "bestk.logged"  # when logging began, in seconds since 1970
LOCK_FILE = ".mlflow.lock"
RECORD_ARTIFACT = "result_copy.json"  # under its own name, a search of outputs/ would find each run twice
SLOWEST_UPLOAD = 100_000  # bytes a second


def mirror(store: Store, folder: Path, wait: float = WAIT_SECONDS) -> str:
    """Return the run's id, which reaches result.json last of all: a folder without one is still to be logged."""
    with holding(folder / LOCK_FILE, wait):
        record = read_record(folder)
        run_id = record["mlflow_run_id"]
        if run_id is None or not _is_in(store, run_id):
            run = _begun_before(store, record) or _begin(store, folder, record)
            run_id = record["mlflow_run_id"] = run.info.run_id
            if run.info.status != "FINISHED":
                _complete(store, run_id, folder, record)
            write_record(folder, record)
    with contextlib.suppress(OSError):
        (folder / LOCK_FILE).unlink()  # whoever locks it next finds nothing to do
    return run_id


def settle_abandoned_runs(store: Store, outputs: Path) -> None:
    """Finish each run that a killed process left RUNNING, or mark it KILLED if its folder is not here."""
    experiments = [experiment.experiment_id for experiment in store.client.search_experiments()]
    for run in store.client.search_runs(experiments, f"attributes.status = 'RUNNING' AND tags.`{KEY_TAG}` != ''"):
        folder = outputs / Path(run.data.tags[FOLDER_TAG]).name
        with contextlib.suppress(OSError, ValueError, MlflowException):  # in hand elsewhere, or past mending
            if (folder / RECORD_FILE).is_file():
                if mirror(store._replace(experiment_id=run.info.experiment_id), folder, wait=0) != run.info.run_id:
                    store.client.set_terminated(run.info.run_id, "KILLED")
                    store.client.delete_run(run.info.run_id)  # a twin, made by a request that was sent twice
            elif time.time() - float(run.data.tags[LOGGED_TAG]) > LONGEST_REQUEST_SECONDS:
                store.client.set_terminated(run.info.run_id, "KILLED")


def _key(record: Record) -> str:
    """The same for a folder that was renamed or copied."""
    identity = [record["run"]["started"], record["run"]["seconds"], record["run"]["fingerprint"]]
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def _is_in(store: Store, run_id: str) -> bool:
    try:
        store.client.get_run(run_id)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return False
    return True


def _begun_before(store: Store, record: Record) -> Run | None:
    runs: list[Run] = store.client.search_runs([store.experiment_id], f"tags.`{KEY_TAG}` = '{_key(record)}'")
    return max(runs, key=lambda run: run.info.status == "FINISHED", default=None)


def _begin(store: Store, folder: Path, record: Record) -> Run:
    tags = {KEY_TAG: _key(record), FOLDER_TAG: folder.name, LOGGED_TAG: str(int(time.time()))}
    tags["mlflow.runColor"] = content.colour(folder)
    with contextlib.suppress(KeyError, OSError):  # a container's user may have no name
        tags["mlflow.user"] = getpass.getuser()
    start_time = int(started_at(record).timestamp() * 1000)
    return store.client.create_run(store.experiment_id, start_time, tags, content.run_name(record))


def _complete(store: Store, run_id: str, folder: Path, record: Record) -> None:
    """Safe to repeat: with the same timestamps, MLflow keeps one copy of each metric."""
    client, end_time = store.client, int(ended_at(record).timestamp() * 1000)
    config = read_config(folder)
    try:
        client.log_batch(
            run_id,
            [Metric(key, value, end_time, step) for key, value, step in content.metrics(record)],
            [Param(*param) for param in content.params(record, config).items()],
            [RunTag(*tag) for tag in content.tags(record, run_id).items()],
        )
        _log_lineage(store, run_id, record["data"])
        _log_artifacts(store, run_id, folder, record, config)
    except Exception:
        with contextlib.suppress(MlflowException):
            client.set_terminated(run_id, "FAILED")
        raise
    client.set_terminated(run_id, "FINISHED", end_time)


def _log_lineage(store: Store, run_id: str, data: DataSummary) -> None:
    inputs = [DatasetInput(Dataset(**content.dataset(data)), [InputTag("mlflow.data.context", "training")])]
    try:
        store.client.log_inputs(run_id, inputs)
    except MlflowException:  # two runs raced to register the dataset, which now exists
        store.client.log_inputs(run_id, inputs)


def _log_artifacts(store: Store, run_id: str, folder: Path, record: Record, config: dict[str, Any]) -> None:
    size = sum(path.stat().st_size for path in (folder / MODEL_FOLDER).iterdir())
    with tempfile.TemporaryDirectory(prefix="bestk-") as scratch, pulse.excused(size / SLOWEST_UPLOAD):
        made = Path(scratch)
        write_record(made, record)
        (made / RECORD_FILE).rename(made / RECORD_ARTIFACT)
        write_package(made / MODEL_FOLDER, folder, record, config)
        store.client.log_artifacts(run_id, scratch)
        store.client.log_artifacts(run_id, str(folder / MODEL_FOLDER), f"{MODEL_FOLDER}/{DATA_FOLDER}")
        for name in content.REPORT_FILES:
            if (folder / name).is_file():
                store.client.log_artifact(run_id, str(folder / name))
