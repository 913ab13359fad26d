"""All that reaches into MLflow's SQLite store past its public calls. The tests watch over it for each new MLflow."""

import contextlib
import functools
import sqlite3
from pathlib import Path

from mlflow.entities import ExperimentTag
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from mlflow.utils.file_utils import local_file_uri_to_path

from runner.tracking.destination import ARTIFACTS_FOLDER

PLACED_TAG = "bestk.artifacts"  # on the experiments whose artifact location we chose
PLACED = {PLACED_TAG: ARTIFACTS_FOLDER}
OUR_EXPERIMENTS = f"SELECT experiment_id FROM experiment_tags WHERE key = '{PLACED_TAG}'"
OUR_RUNS = f"SELECT run_uuid FROM runs WHERE experiment_id IN ({OUR_EXPERIMENTS})"
# The columns that hold a location, and which of their rows are ours.
LOCATIONS = [
    ("experiments", "artifact_location", f"experiment_id IN ({OUR_EXPERIMENTS})"),
    ("runs", "artifact_uri", f"experiment_id IN ({OUR_EXPERIMENTS})"),
    ("logged_models", "artifact_location", f"experiment_id IN ({OUR_EXPERIMENTS})"),
    ("model_versions", "source", f"run_id IN ({OUR_RUNS})"),
    ("model_versions", "storage_location", f"run_id IN ({OUR_RUNS})"),
]


@functools.cache
def empty_store() -> bytes:
    """Made in memory, which is far quicker. Its Default experiment gets a true location from `follow_move`."""
    store = SqlAlchemyStore("sqlite:///:memory:", f"file:///not-yet-placed/{ARTIFACTS_FOLDER}")
    store.set_experiment_tag(store.DEFAULT_EXPERIMENT_ID, ExperimentTag(PLACED_TAG, ARTIFACTS_FOLDER))
    with store.engine.connect() as connection:
        return bytes(connection.connection.driver_connection.serialize())


def follow_move(file: Path, artifacts: Path) -> None:
    """Point the store at `artifacts`. MLflow keeps absolute paths, and has no call to change them."""
    here = artifacts.as_uri()
    with contextlib.closing(sqlite3.connect(file, timeout=20)) as database, database:
        for table, column, is_ours in LOCATIONS:
            elsewhere = f"SELECT rowid, {column} FROM {table} WHERE {is_ours} AND instr({column} || '/', ?) != 1"
            for row, location in database.execute(elsewhere, [f"{here}/"]).fetchall():
                parent, name, rest = location.rpartition(f"/{ARTIFACTS_FOLDER}")
                if name and location.startswith("file:") and not _was_left_behind(parent + name, artifacts):
                    database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [here + rest, row])


def _was_left_behind(there: str, artifacts: Path) -> bool:
    """As when mlflow.db alone was moved."""
    return not artifacts.exists() and Path(local_file_uri_to_path(there)).exists()
