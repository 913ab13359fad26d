"""Logging a finished run folder to MLflow exactly once, however often the attempt is cut short."""

import contextlib
import getpass
import hashlib
import json
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException

from runner.common.secrets import HIDDEN, model_may_hold_secret, redact, redact_settings, secrets_in
from runner.data.fields import DataSummary
from runner.results.folder import model_bytes, read_config
from runner.results.layout import CONFIG_FILE, MODEL_FOLDER, REPORT_FILES, short_name
from runner.results.lookup import all_runs
from runner.results.record import Record
from runner.results.record_file import ended_at, locked, read_record, started_at, store_run_id, with_run_id
from runner.tracking import content
from runner.tracking.deadline import LONGEST_SECONDS
from runner.tracking.model_package import DATA_FOLDER, write_package
from runner.tracking.store import Store

KEY_TAG = "bestk.key"
FOLDER_TAG = "bestk.folder"
LOGGED_TAG = "bestk.logged"  # when logging began, in seconds since 1970
RECORD_ARTIFACT = "result_copy.json"  # under its own name, a search of outputs/ would find each run twice
SLOWEST_UPLOAD = 100_000  # bytes a second
LOCK_SECONDS = 120  # for another process that is logging the same folder


def mirror(store: Store, folder: Path, wait: float = LOCK_SECONDS) -> str:
    """Return the run's id, which reaches result.json last of all: a folder without one is still to be logged."""
    timeout = store.destination.timeout
    with store.deadline.allowing(timeout + wait), locked(folder, wait), store.deadline.allowing(timeout):
        record = read_record(folder)
        if record["mlflow_run_id"] and _is_in(store, record["mlflow_run_id"]):
            return record["mlflow_run_id"]
        run = _begun_before(store, record) or _begin(store, folder, record)
        run_id: str = run.info.run_id
        if run.info.status != "FINISHED":
            _complete(store, run_id, folder, record)
        store_run_id(folder, run_id)
        return run_id


def settle_abandoned_runs(store: Store) -> None:
    """Finish each run that a killed process left RUNNING, or mark it KILLED if its folder is not here."""
    client = store.client
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    running = client.search_runs(experiments, f"attributes.status = 'RUNNING' AND tags.`{KEY_TAG}` != ''")
    here = all_runs(Path(store.destination.outputs)) if running else {}
    folders = {_key(record): folder for folder, record in here.items()}
    for run in running:
        with contextlib.suppress(OSError, ValueError, MlflowException):  # in hand elsewhere, or past mending
            if folder := folders.get(run.data.tags[KEY_TAG]):
                if mirror(store._replace(experiment_id=run.info.experiment_id), folder, wait=0) != run.info.run_id:
                    client.set_terminated(run.info.run_id, "KILLED")
                    client.delete_run(run.info.run_id)  # a twin, made by a request that was sent twice
            elif time.time() - float(run.data.tags[LOGGED_TAG]) > LONGEST_SECONDS:
                client.set_terminated(run.info.run_id, "KILLED")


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
    name = short_name(folder, Path(store.destination.outputs))
    tags = {KEY_TAG: _key(record), FOLDER_TAG: name, LOGGED_TAG: str(int(time.time()))}
    tags["mlflow.runColor"] = content.colour(folder)
    with contextlib.suppress(KeyError, OSError):  # a container's user may have no name
        tags["mlflow.user"] = getpass.getuser()
    start_time = int(started_at(record).timestamp() * 1000)
    return store.client.create_run(store.experiment_id, start_time, tags, content.run_name(record))


def _complete(store: Store, run_id: str, folder: Path, record: Record) -> None:
    """Safe to repeat: with the same timestamps, MLflow keeps one copy of each metric."""
    client, end_time = store.client, int(ended_at(record).timestamp() * 1000)
    config = redact_settings(read_config(folder))
    try:
        client.log_batch(
            run_id,
            [Metric(key, value, end_time, step) for key, value, step in content.metrics(record)],
            [Param(*param) for param in content.params(record, config).items()],
            [RunTag(*tag) for tag in content.tags(record, config, run_id).items()],
        )
        _log_lineage(store, run_id, record["data"])
        _log_files(store, run_id, folder)
        if not model_may_hold_secret(config):
            _log_model(store, run_id, folder, config)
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


def _log_files(store: Store, run_id: str, folder: Path) -> None:
    """By name: out_of_sample.npz holds the target of each row, and the user's own files may hold anything."""
    with tempfile.TemporaryDirectory(prefix="bestk-") as scratch:
        artifacts = Path(scratch)
        (artifacts / RECORD_ARTIFACT).write_bytes(with_run_id(folder, run_id))
        for name in (CONFIG_FILE, *REPORT_FILES):
            if (folder / name).is_file():
                shutil.copyfile(folder / name, artifacts / name)
        _hide_secrets(artifacts, read_config(folder))
        store.client.log_artifacts(run_id, scratch)


def _log_model(store: Store, run_id: str, folder: Path, config: dict[str, Any]) -> None:
    with tempfile.TemporaryDirectory(prefix="bestk-") as package:
        write_package(Path(package), folder, run_id, config)
        store.client.log_artifacts(run_id, package, MODEL_FOLDER)
    with store.deadline.allowing(store.destination.timeout + model_bytes(folder) / SLOWEST_UPLOAD):
        store.client.log_artifacts(run_id, str(folder / MODEL_FOLDER), f"{MODEL_FOLDER}/{DATA_FOLDER}")


def _hide_secrets(artifacts: Path, config: dict[str, Any]) -> None:
    """The first release hid only passwords, so its folders may hold tokens."""
    if secrets := [secret for secret in secrets_in(config) if secret != HIDDEN]:
        for path in artifacts.iterdir():
            if path.suffix != ".png":
                path.write_text(redact(path.read_text("utf-8"), secrets), "utf-8")
