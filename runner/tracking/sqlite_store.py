"""The care that MLflow's SQLite store needs: it is made safely, and follows its folder when that is moved."""

import contextlib
import functools
import sqlite3
from pathlib import Path

import sqlalchemy
from mlflow.entities import ExperimentTag
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from mlflow.utils.file_utils import local_file_uri_to_path

from runner.atomic import write_file
from runner.tracking.destination import ARTIFACTS_FOLDER
from runner.tracking.locks import holding

PLACED_TAG = "bestk.artifacts"  # on the experiments whose artifact location we chose
PLACED = {PLACED_TAG: ARTIFACTS_FOLDER}

_engines: set[sqlalchemy.Engine] = set()


@sqlalchemy.event.listens_for(sqlalchemy.Engine, "engine_connect")
def _note_engine(connection: sqlalchemy.Connection) -> None:
    if connection.dialect.name == "sqlite":
        _engines.add(connection.engine)


def prepare_sqlite(file: Path) -> Path:
    """Return the folder for its artifacts."""
    while _engines:
        _engines.pop().dispose()  # a pooled connection would cling to a file that has been deleted or moved
    if not _is_made(file):
        _create(file)
    artifacts = file.with_name(ARTIFACTS_FOLDER)
    _follow_move(file, artifacts)
    return artifacts


def _is_made(file: Path) -> bool:
    return file.exists() and file.stat().st_size > 0


def _create(file: Path) -> None:
    """Put in place whole: a store whose creation was raced or killed never opens again."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with holding(file.with_name(f".{file.name}.lock")):
        if not _is_made(file):
            file.with_name(f"{file.name}-journal").unlink(missing_ok=True)  # a deleted store's would be replayed
            write_file(file, _empty_store())


@functools.cache
def _empty_store() -> bytes:
    """Its Default experiment gets a true artifact location from `_follow_move`."""
    store = SqlAlchemyStore("sqlite:///:memory:", f"file:///not-yet-placed/{ARTIFACTS_FOLDER}")
    store.set_experiment_tag(store.DEFAULT_EXPERIMENT_ID, ExperimentTag(PLACED_TAG, PLACED[PLACED_TAG]))
    with store.engine.connect() as connection:
        return bytes(connection.connection.driver_connection.serialize())


def _follow_move(file: Path, artifacts: Path) -> None:
    """MLflow keeps absolute paths, and has no call to change them."""
    here = artifacts.as_uri()
    with contextlib.closing(sqlite3.connect(file, timeout=20)) as database, database:
        ours = database.execute(
            "SELECT experiment_id, artifact_location FROM experiments JOIN experiment_tags USING (experiment_id)"
            " WHERE key = ?",
            [PLACED_TAG],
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
