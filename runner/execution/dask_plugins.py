"""What runs inside a Dask cluster: on each worker the table and the pieces, and on the scheduler the clearing up."""

import asyncio
import pickle
from typing import Any

from distributed import SchedulerPlugin, WorkerPlugin, get_worker

from learners.core.errors import BestkError
from learners.core.table import Table
from runner.common.fingerprint import own_code, versions

DECIDING_LIBRARIES = ("bestk", "numpy", "numba", "scipy", "scikit-learn")


class TableHolder(WorkerPlugin):  # type: ignore[misc]
    """The scheduler hands a plugin once to each worker, those that join or restart later included.

    Scattered data would be lost with the last worker that held it, and dropped and sent again between pieces.
    All of a worker's threads use this one Table, and so one sort of it.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.software = software()


class TableRemover(SchedulerPlugin):  # type: ignore[misc]
    """Takes the table off the cluster when its client leaves, even by being killed."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            self._removal = asyncio.ensure_future(self._remove(scheduler))

    async def _remove(self, scheduler: Any) -> None:
        try:
            if self.name in scheduler.worker_plugins:
                await scheduler.unregister_worker_plugin(None, self.name)
        finally:
            scheduler.remove_plugin(self.name)


def software() -> dict[str, str]:
    """What must be the same everywhere for the numbers to be."""
    return {name: versions()[name] for name in DECIDING_LIBRARIES} | {"bestk code": own_code()[:8]}


def run_piece(holder_name: str, pickled: bytes) -> Any:
    """The piece comes as bytes, so that Dask neither looks inside it nor needs the user's modules on its scheduler."""
    worker = get_worker()
    holder = worker.plugins[holder_name]
    for name, theirs in software().items():
        if theirs != (ours := holder.software.get(name)):
            raise BestkError(
                f"The Dask worker {worker.address} has {name} {theirs} and this machine has {ours}, "
                "so their numbers could differ. Install the same everywhere."
            )
    try:
        work, piece = pickle.loads(pickled)
    except ImportError as error:
        raise BestkError(
            f"The Dask worker {worker.address} cannot import {error.name}. Install it there, or add its folder to "
            "the worker's PYTHONPATH."
        ) from None
    return work(holder.table, piece)
