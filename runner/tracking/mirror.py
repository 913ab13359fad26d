"""Logging a finished run folder to MLflow exactly once, however often the attempt is cut short."""

import contextlib
import hashlib
import json
import re
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException

from runner.common.secrets import HIDDEN, model_may_hold_secret, redact, redact_settings, secrets_in
from runner.data.fields import DataSummary
from runner.results.folder import read_config
from runner.results.layout import CONFIG_FILE, REPORT_FILES, short_name
from runner.results.lookup import identities, read_runs
from runner.results.record import Record
from runner.results.record_file import ended_at, locked, read_record, store_run_id, with_run_id
from runner.tracking import content
from runner.tracking.curves import curve_metrics
from runner.tracking.deadline import LONGEST_SECONDS
from runner.tracking.description import description
from runner.tracking.experiments import experiment_for
from runner.tracking.logged_model import log_model
from runner.tracking.new_run import create_run
from runner.tracking.store import KEY_TAG, Store

DESCRIPTION_TAG = "mlflow.note.content"
FOLDER_TAG = "bestk.folder"
LOGGED_TAG = "bestk.logged"  # when logging began, in seconds since 1970
RECORD_ARTIFACT = "result_copy.json"  # under its own name, a search of outputs/ would find each run twice
LOCK_SECONDS = 120  # for another process that is logging the same folder


def mirror(store: Store, folder: Path, wait: float = LOCK_SECONDS, experiment_id: str | None = None) -> str:
    """Return the run's id, which reaches result.json last of all: a folder without one is still to be logged."""
    timeout = store.destination.timeout
    with store.deadline.allowing(timeout + wait), locked(folder, wait), store.deadline.allowing(timeout):
        record = read_record(folder)
        if record["mlflow_run_id"] and store.run(record["mlflow_run_id"]):
            return record["mlflow_run_id"]
        config = redact_settings(read_config(folder))
        experiment_id = experiment_id or experiment_for(store, record, config)
        run = _begun_before(store, experiment_id, record) or _begin(store, experiment_id, folder, record)
        run_id: str = run.info.run_id
        if run.info.status != "FINISHED":
            _complete(store, run, folder, record, config)
        store_run_id(folder, run_id)
        return run_id


def settle_abandoned_runs(store: Store) -> None:
    """Finish each run that a killed process left RUNNING, or mark it KILLED if its folder is not here."""
    client, running = store.client, store.our_runs("attributes.status = 'RUNNING'")
    if not running:
        return
    since = min(run.info.start_time for run in running) / 1000
    here = identities(Path(store.destination.outputs))
    recent = read_runs(folder for folder, run in here.items() if run.ended.timestamp() >= since)
    folders = {_key(record): folder for folder, record in recent.items()}
    for run in running:
        with contextlib.suppress(OSError, ValueError, MlflowException):  # in hand elsewhere, or past mending
            if folder := folders.get(run.data.tags[KEY_TAG]):
                if mirror(store, folder, wait=0, experiment_id=run.info.experiment_id) != run.info.run_id:
                    client.set_terminated(run.info.run_id, "KILLED")
                    client.delete_run(run.info.run_id)  # a twin, made by a request that was sent twice
            elif time.time() - float(run.data.tags[LOGGED_TAG]) > LONGEST_SECONDS:
                client.set_terminated(run.info.run_id, "KILLED")


def _key(record: Record) -> str:
    """The same for a folder that was renamed or copied."""
    identity = [record["run"]["started"], record["run"]["seconds"], record["run"]["fingerprint"]]
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def _begun_before(store: Store, experiment_id: str, record: Record) -> Run | None:
    runs: list[Run] = store.client.search_runs([experiment_id], f"tags.`{KEY_TAG}` = '{_key(record)}'")
    return max(runs, key=lambda run: run.info.status == "FINISHED", default=None)


def _begin(store: Store, experiment_id: str, folder: Path, record: Record) -> Run:
    name = short_name(folder, Path(store.destination.outputs))
    tags = {KEY_TAG: _key(record), FOLDER_TAG: name, LOGGED_TAG: str(int(time.time()))}
    return create_run(store, experiment_id, record, tags)


def _complete(store: Store, run: Run, folder: Path, record: Record, config: dict[str, Any]) -> None:
    """Safe to repeat: with the same timestamps, MLflow keeps one copy of each metric."""
    client, run_id, end_time = store.client, run.info.run_id, int(ended_at(record).timestamp() * 1000)
    tags = content.tags(record, config) | {DESCRIPTION_TAG: description(record, run.info.experiment_id, run_id)}
    try:
        model_id = None if model_may_hold_secret(config) else log_model(store, run, folder, record, config)
        singles, curves = content.single_metrics(record), curve_metrics(record)
        client.log_batch(
            run_id,
            [Metric(key, value, end_time, step, model_id) for key, value, step in singles]
            + [Metric(key, value, end_time, step) for key, value, step in curves],
            [Param(*param) for param in content.params(record, config).items()],
            [RunTag(*tag) for tag in tags.items()],
        )
        _log_lineage(store, run_id, record["data"])
        _log_files(store, run_id, folder)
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
        _drop_local_links(artifacts / "report.html")
        _hide_secrets(artifacts, read_config(folder))
        store.client.log_artifacts(run_id, scratch)


def _drop_local_links(report: Path) -> None:
    """MLflow previews the page alone, where a link to the sweep's comparison would lead nowhere."""
    if report.is_file():
        report.write_bytes(re.sub(rb"<nav>.*?</nav>", b"", report.read_bytes(), count=1))


def _hide_secrets(artifacts: Path, config: dict[str, Any]) -> None:
    """The first release hid only passwords, so its folders may hold tokens."""
    if secrets := [secret for secret in secrets_in(config) if secret != HIDDEN]:
        for path in artifacts.iterdir():
            if path.suffix != ".png":
                path.write_text(redact(path.read_text("utf-8"), secrets), "utf-8")
