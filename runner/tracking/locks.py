"""Locks between processes. The system frees them when their holder dies."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from runner.tracking.pulse import pulse

WAIT_SECONDS = 120


@contextlib.contextmanager
def holding(path: Path, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Raises TimeoutError after `wait` seconds."""
    lock = FileLock(path)
    with pulse.excused(wait):
        lock.acquire(timeout=wait)
    try:
        yield
    finally:
        lock.release()
