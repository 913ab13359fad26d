"""Opening an MLflow store, whatever has happened to it since the last time."""

from pathlib import Path
from typing import NamedTuple

import sqlalchemy
from mlflow import MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from runner.tracking.deadline import Deadline
from runner.tracking.destination import ARTIFACTS_FOLDER, Destination
from runner.tracking.sqlite_store import prepare_sqlite

KEY_TAG = "bestk.key"  # on each of our runs


class Store(NamedTuple):
    client: MlflowClient
    artifacts: str | None  # where a new experiment keeps them. A server decides that for itself
    destination: Destination
    deadline: Deadline

    def run(self, run_id: str) -> Run | None:
        """A deleted one too."""
        try:
            return self.client.get_run(run_id)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return None

    def our_runs(self, condition: str, most: int = 1000) -> list[Run]:
        """In any experiment that is not deleted, the newest first."""
        experiments = [experiment.experiment_id for experiment in self.client.search_experiments()]
        return list(self.client.search_runs(experiments, f"{condition} AND tags.`{KEY_TAG}` != ''", max_results=most))


def open_store(destination: Destination, deadline: Deadline) -> Store:
    artifacts = None if destination.is_server else _prepare_database(destination).as_uri()
    return Store(MlflowClient(destination.uri), artifacts, destination, deadline)


def _prepare_database(destination: Destination) -> Path:
    """Return the folder for its artifacts."""
    url = sqlalchemy.make_url(destination.uri)
    if url.get_backend_name() != "sqlite":
        sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect().close()  # MLflow retries for minutes
        return Path(destination.outputs) / ARTIFACTS_FOLDER
    if url.database in (None, "", ":memory:"):
        raise ValueError("the URI names no file")
    return prepare_sqlite(Path(str(url.database)).absolute())
