"""Tells work from waiting, so that a busy machine is not taken for a store that hangs."""

import contextlib
import time
from collections.abc import Iterator

WORK_SECONDS = 0.001  # of CPU time between two looks; a blocked call uses less


class Pulse:
    def __init__(self) -> None:
        self._cpu_seconds = 0.0
        self._excused_until = 0.0

    def is_beating(self) -> bool:
        """Whether the other threads have worked since this one last asked."""
        before, self._cpu_seconds = self._cpu_seconds, time.process_time() - time.thread_time()
        return self._cpu_seconds - before > WORK_SECONDS or time.monotonic() < self._excused_until

    @contextlib.contextmanager
    def excused(self, seconds: float) -> Iterator[None]:
        """Around a wait that is expected, such as for a lock or a large upload."""
        self._excused_until = time.monotonic() + seconds
        try:
            yield
        finally:
            self._excused_until = 0.0


pulse = Pulse()
