"""The default executor. Kernels release the GIL, so threads share one table and one sort of it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from learners.core.table import Table
from runner.execution.executor import Answer, Executor, Piece, Workers

PIECES_AHEAD = 2


@dataclass(frozen=True)
class InThisThread:
    table: Table

    def map(self, work: Callable[[Table, Piece], Answer], pieces: Iterable[Piece]) -> Iterator[Answer]:
        return (work(self.table, piece) for piece in pieces)


@dataclass(frozen=True)
class _Pool:
    table: Table
    pool: ThreadPoolExecutor
    n_jobs: int

    def map(self, work: Callable[[Table, Piece], Answer], pieces: Iterable[Piece]) -> Iterator[Answer]:
        running: deque[Future[Answer]] = deque()
        for piece in pieces:
            running.append(self.pool.submit(work, self.table, piece))
            if len(running) > PIECES_AHEAD * self.n_jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@dataclass(frozen=True)
class Threads(Executor):
    @contextmanager
    def open(self, table: Table, n_jobs: int) -> Iterator[Workers]:
        if n_jobs == 1:
            yield InThisThread(table)
            return
        pool = ThreadPoolExecutor(n_jobs, thread_name_prefix="bestk")
        try:
            yield _Pool(table, pool, n_jobs)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def meanwhile(work: Callable[[], Answer], n_jobs: int) -> Iterator[Callable[[], Answer]]:
    """Gives a function that waits for the answer. Where there are cores for it, the work starts at once."""
    if n_jobs == 1:
        yield work
        return
    with ThreadPoolExecutor(1, thread_name_prefix="bestk") as pool:
        yield pool.submit(work).result
