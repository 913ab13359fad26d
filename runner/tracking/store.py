"""Opening an MLflow store and its experiment, whatever has happened to them since the last time."""

import contextlib
from pathlib import Path
from typing import NamedTuple

import sqlalchemy
from mlflow import MlflowClient
from mlflow.entities import Experiment, LifecycleStage, ViewType
from mlflow.exceptions import MlflowException

from learners.core.errors import BestkError, suggest
from runner.tracking.deadline import Deadline
from runner.tracking.destination import ARTIFACTS_FOLDER, Destination
from runner.tracking.sqlite_store import prepare_sqlite
from runner.tracking.store_internals import PLACED_TAG
from runner.tracking.view import VIEW_TAG, experiment_tags

MOST_RUNS = 50_000  # that MLflow returns at once


class Store(NamedTuple):
    client: MlflowClient
    experiment_id: str
    destination: Destination
    deadline: Deadline


def open_store(destination: Destination, deadline: Deadline, must_exist: bool = False) -> Store:
    artifacts = None if destination.is_server else _prepare_database(destination).as_uri()
    client = MlflowClient(destination.uri)
    if must_exist and client.get_experiment_by_name(destination.experiment) is None:
        names = [experiment.name for experiment in client.search_experiments()]
        raise BestkError(f"it has no experiment '{destination.experiment}'. {suggest(destination.experiment, names)}")
    experiment = _experiment(client, destination.experiment, artifacts)
    if experiment.lifecycle_stage == LifecycleStage.DELETED:
        _restore(client, experiment.experiment_id)
    if VIEW_TAG not in experiment.tags:
        with contextlib.suppress(MlflowException):  # one may be allowed to add runs, yet not to edit the experiment
            for key, value in experiment_tags().items():
                client.set_experiment_tag(experiment.experiment_id, key, value)
    return Store(client, experiment.experiment_id, destination, deadline)


def _prepare_database(destination: Destination) -> Path:
    """Return the folder for its artifacts."""
    url = sqlalchemy.make_url(destination.uri)
    if url.get_backend_name() != "sqlite":
        sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect().close()  # MLflow retries for minutes
        return Path(destination.outputs) / ARTIFACTS_FOLDER
    if url.database in (None, "", ":memory:"):
        raise ValueError("the URI names no file")
    return prepare_sqlite(Path(str(url.database)).absolute())


def _experiment(client: MlflowClient, name: str, artifacts: str | None) -> Experiment:
    if (experiment := client.get_experiment_by_name(name)) is not None:
        return experiment
    try:
        client.create_experiment(
            name, artifacts, experiment_tags() | ({PLACED_TAG: ARTIFACTS_FOLDER} if artifacts else {})
        )
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another process was quicker
            raise
    return client.get_experiment_by_name(name)


def _restore(client: MlflowClient, experiment_id: str) -> None:
    """A deleted experiment keeps its name and refuses runs. Restoring it revives its runs, which nobody asked for."""
    page = client.search_runs([experiment_id], run_view_type=ViewType.DELETED_ONLY, max_results=MOST_RUNS)
    try:
        client.restore_experiment(experiment_id)
    except MlflowException:
        if client.get_experiment(experiment_id).lifecycle_stage == LifecycleStage.DELETED:
            raise
        return  # another process was quicker
    for run in page:
        client.delete_run(run.info.run_id)
