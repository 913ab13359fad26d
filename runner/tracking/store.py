"""Opening an MLflow store and its experiment, whatever has happened to them since the last time."""

import contextlib
import sqlite3
from pathlib import Path
from typing import NamedTuple

import sqlalchemy
from mlflow import MlflowClient
from mlflow.entities import Experiment, LifecycleStage
from mlflow.exceptions import MlflowException
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from mlflow.utils.file_utils import local_file_uri_to_path

from runner.results.files import replace_file
from runner.tracking.destination import ARTIFACTS_FOLDER, Destination
from runner.tracking.locks import holding
from runner.tracking.view import VIEW_TAG, experiment_tags


class Store(NamedTuple):
    client: MlflowClient
    experiment_id: str


def open_store(destination: Destination) -> Store:
    artifacts = None if destination.is_server else _prepare_database(destination).as_uri()
    client = MlflowClient(destination.uri)
    experiment = _experiment(client, destination.experiment, artifacts)
    if experiment.lifecycle_stage == LifecycleStage.DELETED:
        _restore(client, experiment.experiment_id)
    if VIEW_TAG not in experiment.tags:
        with contextlib.suppress(MlflowException):  # one may be allowed to add runs, yet not to edit the experiment
            for key, value in experiment_tags().items():
                client.set_experiment_tag(experiment.experiment_id, key, value)
    return Store(client, experiment.experiment_id)


def _prepare_database(destination: Destination) -> Path:
    """Return the folder for its artifacts."""
    url = sqlalchemy.make_url(destination.uri)
    if url.get_backend_name() != "sqlite":
        sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect().close()  # MLflow retries for minutes
        return Path(destination.outputs) / ARTIFACTS_FOLDER
    if url.database in (None, "", ":memory:"):
        raise ValueError("the URI names no file")
    file = Path(str(url.database)).absolute()
    artifacts = file.with_name(ARTIFACTS_FOLDER)
    if not _is_made(file):
        _create_sqlite(file, artifacts)
    _follow_move(file, artifacts)
    return artifacts


def _is_made(file: Path) -> bool:
    return file.exists() and file.stat().st_size > 0


def _create_sqlite(file: Path, artifacts: Path) -> None:
    """Build in memory and put in place whole: a store whose creation was raced or killed never opens again."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with holding(file.with_name(f".{file.name}.lock")):
        if _is_made(file):
            return
        with SqlAlchemyStore("sqlite:///:memory:", artifacts.as_uri()).engine.connect() as connection:
            content = connection.connection.driver_connection.serialize()
        file.with_name(f"{file.name}-journal").unlink(missing_ok=True)  # a deleted store's would be replayed
        replace_file(file, content)


def _follow_move(file: Path, artifacts: Path) -> None:
    """MLflow keeps absolute paths, and has no call to change them. Ours all lead to the folder beside the store."""
    here = artifacts.as_uri()
    with contextlib.closing(sqlite3.connect(file, timeout=20)) as database, database:
        ours = database.execute(
            "SELECT experiment_id, artifact_location FROM experiments JOIN experiment_tags USING (experiment_id)"
            " WHERE key = ? AND artifact_location LIKE 'file:%'",
            [VIEW_TAG],
        )
        for experiment_id, location in ours.fetchall():
            parent, name, rest = location.rpartition(f"/{ARTIFACTS_FOLDER}")
            there = parent + name
            left_behind = not artifacts.exists() and Path(local_file_uri_to_path(there)).exists()
            if not name or there == here or left_behind:
                continue
            database.execute(
                "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?", [here + rest, experiment_id]
            )
            database.execute(
                "UPDATE runs SET artifact_uri = replace(artifact_uri, ?, ?) WHERE experiment_id = ?",
                [there, here, experiment_id],
            )


def _experiment(client: MlflowClient, name: str, artifacts: str | None) -> Experiment:
    if (experiment := client.get_experiment_by_name(name)) is not None:
        return experiment
    try:
        client.create_experiment(name, artifacts, experiment_tags())
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another process was quicker
            raise
    return client.get_experiment_by_name(name)


def _restore(client: MlflowClient, experiment_id: str) -> None:
    """A deleted experiment keeps its name and refuses runs."""
    try:
        client.restore_experiment(experiment_id)
    except MlflowException:
        if client.get_experiment(experiment_id).lifecycle_stage == LifecycleStage.DELETED:
            raise
