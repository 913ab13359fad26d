"""What the study asks of a pool of workers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from learners.core.table import Table

Job = TypeVar("Job")
Answer = TypeVar("Answer")


class Workers(Protocol):
    def map(self, work: Callable[[Table, Job], Answer], jobs: Iterable[Job]) -> Iterator[Answer]:
        """`work(table, job)` for each job, in the order of the jobs, with only a few answers held at a time.

        `work` and the jobs may travel to another process, so they must pickle and must not hold the table.
        """


class Executor(ABC):
    """A frozen dataclass whose fields are the keys under `executor`."""

    @abstractmethod
    def open(self, table: Table, n_jobs: int) -> AbstractContextManager[Workers]:
        """Workers that each hold the table. `n_jobs` is how many to use on this machine."""
