"""Where a study's pieces run, and who is told about them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol, TypeVar

from learners.core.table import Table
from runner.common.progress import Progress
from runner.execution.executor import Executor, Workers
from runner.execution.threads import InThisThread, Threads

Answer = TypeVar("Answer", covariant=True)


class Work(Protocol[Answer]):
    def run(self, table: Table) -> Answer: ...


@dataclass(frozen=True, eq=False)
class Pools:
    workers: Workers  # which may be on other machines
    threads: Workers  # for work that takes or gives a fitted model, which does not travel
    progress: Progress

    @classmethod
    @contextmanager
    def open(cls, executor: Executor, table: Table, n_jobs: int, progress: Progress) -> Iterator["Pools"]:
        with executor.open(table, n_jobs) as workers, Threads().open(table, n_jobs) as threads:
            yield cls(workers, threads, progress)

    @classmethod
    def inline(cls, table: Table) -> "Pools":
        """For a search that is itself part of a piece."""
        return cls(InThisThread(table), InThisThread(table), Progress())

    def run(self, pieces: Iterable[Work[Answer]]) -> Iterator[Answer]:
        """In order. Each answer is a step of the current stage."""
        for answer in self.workers.map(_run, pieces):
            self.progress.advance()
            yield answer

    def run_here(self, pieces: Iterable[Work[Answer]]) -> Iterator[Answer]:
        return self.threads.map(_run, pieces)


def _run(table: Table, piece: Work[Answer]) -> Answer:
    return piece.run(table)
