"""What the study asks of a pool of workers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from learners.core.table import Table

Piece = TypeVar("Piece")
Answer = TypeVar("Answer")


class Workers(Protocol):
    def map(self, work: Callable[[Table, Piece], Answer], pieces: Iterable[Piece]) -> Iterator[Answer]:
        """`work(table, piece)` for each piece, in the order of the pieces, with only a few answers held at a time.

        `work` and the pieces may travel to another process, so they must pickle and must not hold the table.
        """


class Executor(ABC):
    """A frozen dataclass whose fields are the keys under `executor`."""

    @abstractmethod
    def open(self, table: Table, n_jobs: int) -> AbstractContextManager[Workers]:
        """Workers that each hold the table. `n_jobs` is how many to use on this machine."""
