"""Ends the sync process when a store keeps it waiting, or when its parent has gone.

Nothing gentler works: a call that hangs inside a database driver cannot be interrupted. Logging is safe to cut short.
"""

import contextlib
import math
import os
import time
from collections.abc import Iterator
from typing import NoReturn

TIMED_OUT = 124  # the exit status, as of the `timeout` command
LONGEST_SECONDS = 900  # for one step of logging, even if the store keeps it busy
STEP_SECONDS = 0.2
BUSY_SECONDS = 0.001  # of CPU time in one step; a blocked call uses less


class Deadline:
    def __init__(self) -> None:
        self._allow(math.inf)

    @contextlib.contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        """The block may wait so long at a stretch. Time spent computing, as on a busy machine, does not count."""
        outer = self._longest_wait
        self._allow(seconds)
        try:
            yield
        finally:
            self._allow(outer)

    def enforce(self) -> NoReturn:
        """For a thread of its own."""
        parent, waited, cpu_seconds = os.getppid(), 0.0, 0.0
        while os.getppid() == parent and waited <= self._longest_wait and time.monotonic() < self._end:
            time.sleep(STEP_SECONDS)
            before, cpu_seconds = cpu_seconds, time.process_time() - time.thread_time()
            is_waiting = math.isfinite(self._end) and cpu_seconds - before < BUSY_SECONDS
            waited = waited + STEP_SECONDS if is_waiting else 0.0
        os._exit(TIMED_OUT)

    def _allow(self, seconds: float) -> None:
        self._longest_wait = seconds
        self._end = time.monotonic() + max(seconds, LONGEST_SECONDS)
