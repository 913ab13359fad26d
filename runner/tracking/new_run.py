"""A new run's place in the dashboard: a name and a colour unlike its neighbours', and charts for its curves."""

import contextlib
import getpass
import re
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock
from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from runner.results.record import Record
from runner.results.record_file import started_at
from runner.tracking.content import storable
from runner.tracking.run_colour import run_colour
from runner.tracking.run_name import run_name
from runner.tracking.store import KEY_TAG, Store
from runner.tracking.view import VIEW_TAG, with_curves

COLOUR_TAG = "mlflow.runColor"
NEIGHBOURS = 20  # the latest runs of the experiment. Reading them all would slow each run as the experiment grew
NAME_LENGTH = 100
LOCK_FILE = ".mlflow.turn.lock"
LOCK_SECONDS = 3


def create_run(store: Store, experiment_id: str, record: Record, tags: dict[str, str]) -> Run:
    with _in_turn(Path(store.destination.outputs)):
        _add_charts(store, experiment_id, record)
        neighbours = store.client.search_runs([experiment_id], max_results=NEIGHBOURS)
        names = [run.info.run_name for run in neighbours]
        name = storable(run_name(record, names, with_problem=bool(store.destination.experiment)), NAME_LENGTH)
        tags = tags | _user() | {COLOUR_TAG: _colour(record, neighbours, seed=tags[KEY_TAG])}
        return store.client.create_run(experiment_id, int(started_at(record).timestamp() * 1000), tags, name)


@contextlib.contextmanager
def _in_turn(outputs: Path) -> Iterator[None]:
    """The workers of a sweep must see each other's runs. Only looks are at stake, so none waits long."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            stack.enter_context(FileLock(outputs / LOCK_FILE, timeout=LOCK_SECONDS))
        yield


def _add_charts(store: Store, experiment_id: str, record: Record) -> None:
    view = store.client.get_experiment(experiment_id).tags.get(VIEW_TAG)
    # One may be allowed to add runs and not to edit the experiment, and its view may be full or not ours.
    with contextlib.suppress(MlflowException, ValueError, LookupError):
        if (extended := with_curves(view, record)) != view:
            store.client.set_experiment_tag(experiment_id, VIEW_TAG, extended)


def _colour(record: Record, neighbours: list[Run], seed: str) -> str:
    colours = (run.data.tags.get(COLOUR_TAG, "") for run in neighbours)
    taken = [colour for colour in colours if re.fullmatch(r"#[0-9a-fA-F]{6}", colour)]
    are_all_known = len(neighbours) < NEIGHBOURS  # or an older run may have the learner's colour
    return run_colour(record["run"]["options"]["learner"] if are_all_known else None, taken, seed)


def _user() -> dict[str, str]:
    try:
        return {"mlflow.user": getpass.getuser()}
    except (KeyError, OSError):  # a container's user may have no name
        return {}
