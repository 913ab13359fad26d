"""The care that MLflow's SQLite store needs: it is made safely, and follows its folder when that is moved."""

from pathlib import Path

import sqlalchemy
from filelock import FileLock

from runner.common.atomic import write_file
from runner.tracking.destination import ARTIFACTS_FOLDER
from runner.tracking.store_internals import empty_store, follow_move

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
    follow_move(file, artifacts)
    return artifacts


def _is_made(file: Path) -> bool:
    return file.exists() and file.stat().st_size > 0


def _create(file: Path) -> None:
    """Put in place whole: a store whose creation was raced or killed never opens again."""
    file.parent.mkdir(parents=True, exist_ok=True)
    content = empty_store()  # before the lock, so that nobody waits for it
    with FileLock(file.with_name(f".{file.name}.lock")):
        if not _is_made(file):
            file.with_name(f"{file.name}-journal").unlink(missing_ok=True)  # a deleted store's would be replayed
            write_file(file, content)
