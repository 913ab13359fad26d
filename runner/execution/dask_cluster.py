"""Reaching a Dask cluster, and feeding it pieces."""

import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

from distributed import Client, KilledWorker, LocalCluster
from distributed.protocol.pickle import dumps

from learners.core.errors import BestkError
from learners.core.table import Table
from runner.execution.dask_plugins import TableHolder, TableRemover, run_piece
from runner.execution.executor import Answer, Piece, Workers

LOOPBACK = "127.0.0.1"
PIECES_AHEAD = 4  # for each thread of the cluster: enough to hide the network, and one slow piece
LOOK_SECONDS = 1.0


@contextmanager
def open_cluster(
    table: Table, n_jobs: int, address: str | None, timeout: float, worker_timeout: float
) -> Iterator[Workers]:
    with ExitStack() as stack:
        stack.enter_context(_quiet())
        address = address or stack.enter_context(_local_cluster(n_jobs)).scheduler_address
        client = stack.enter_context(_connect(address, timeout))
        workers = _Cluster(client, address, worker_timeout)
        workers.send(table)
        yield workers


class _Cluster:
    def __init__(self, client: Any, address: str, worker_timeout: float) -> None:
        self._client, self._address, self._worker_timeout = client, address, worker_timeout
        self._holder = f"bestk-table-{uuid.uuid4().hex}"
        self._threads, self._looked, self._last_staffed = 0, float("-inf"), time.monotonic()

    def send(self, table: Table) -> None:
        try:
            self._client.register_plugin(TableRemover(self._holder, self._client.id), name=self._holder)
            self._client.register_plugin(TableHolder(table), name=self._holder)
        except ImportError as error:
            raise BestkError(
                f"The Dask cluster at {self._address} cannot import {error.name}. "
                "Install bestk where its scheduler and its workers run."
            ) from None
        except OSError as error:
            raise self._lost() from error

    def map(self, work: Callable[[Table, Piece], Answer], pieces: Iterable[Piece]) -> Iterator[Answer]:
        waiting, running = iter(pieces), deque[tuple[Any, threading.Event]]()
        while True:
            room = PIECES_AHEAD * max(self._count_threads(), 1) - len(running)
            running.extend(self._submit(work, piece) for piece in islice(waiting, max(room, 0)))
            if not running:
                return
            future, is_done = running[0]
            if is_done.wait(LOOK_SECONDS):
                running.popleft()
                yield self._answer(future)

    def _submit(self, work: Callable[[Table, Piece], Answer], piece: Piece) -> tuple[Any, threading.Event]:
        if self._client.status != "running":
            raise self._lost()
        key, is_done = f"bestk-{uuid.uuid4().hex}", threading.Event()
        future = self._client.submit(run_piece, self._holder, dumps((work, piece)), key=key)
        future.add_done_callback(lambda _: is_done.set())
        return future, is_done

    def _answer(self, future: Any) -> Any:
        try:
            return future.result()
        except KilledWorker as error:
            raise BestkError(
                "Dask's workers died one after another on the same resample, most likely for lack of memory. "
                "Give each worker more memory or fewer threads."
            ) from error
        except CancelledError as error:
            raise self._lost() from error

    def _count_threads(self) -> int:
        """Tasks wait in a cluster that has no worker, which lets an adaptive one grow; but not for ever."""
        now = time.monotonic()
        if now - self._looked < LOOK_SECONDS:
            return self._threads
        if self._client.status != "running":
            raise self._lost()
        try:
            threads: int = sum(self._client.nthreads(callback_timeout=self._worker_timeout).values())
        except OSError as error:
            raise self._lost() from error
        if threads or self._threads:
            self._last_staffed = now
        elif now - self._last_staffed > self._worker_timeout:
            raise BestkError(
                f"The Dask cluster at {self._address} has had no worker for {self._worker_timeout:g} s. "
                f"Start one with `dask worker {self._address}`, or raise executor.worker_timeout."
            )
        self._threads, self._looked = threads, now
        return threads

    def _lost(self) -> BestkError:
        return BestkError(
            f"The Dask cluster at {self._address} stopped answering, so the run was given up. "
            "Run it again when the cluster is back, or use executor=threads."
        )


def _connect(address: str, timeout: float) -> Any:
    try:
        return Client(address, timeout=timeout, set_as_default=False, name="bestk")
    except (ValueError, TypeError) as error:
        raise BestkError(
            f"executor.address is '{address}', which is no Dask address. It looks like tcp://HOST:8786."
        ) from error
    except OSError as error:
        raise BestkError(
            f"No Dask scheduler answered at {address} within {timeout:g} s. Start one with `dask scheduler`, "
            "correct executor.address, or leave it out to use processes on this machine."
        ) from error


def _local_cluster(n_workers: int) -> Any:
    # Left to itself Dask serves HTTP on every interface, and its in-process mode opens a socket to the outside.
    return LocalCluster(
        host=LOOPBACK,
        processes=True,
        n_workers=n_workers,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
        silence_logs=logging.CRITICAL,
    )


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs each failure with a traceback. Those that matter reach the user as errors of ours."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
