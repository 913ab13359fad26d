"""The one child process that talks to MLflow, as its parent sees it.

A child keeps MLflow's import time off the study's path, and its settings and log lines out of the user's process.
"""

import atexit
import contextlib
import functools
import json
import os
import queue
import subprocess
import threading
import time
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple

from runner.tracking.deadline import TIMED_OUT
from runner.tracking.destination import Destination, Wanted
from runner.tracking.processes import SETTINGS, spawn

REST_SECONDS = 60  # how long a store that hung is left alone, so that a sweep pays for the wait once


class Answer(NamedTuple):
    value: Any
    error: str | None


class SyncProcess:
    """Takes requests in order, and never blocks its caller. The child starts at once, and again if it ended."""

    def __init__(self) -> None:
        self.child: subprocess.Popen[bytes] | None = None
        self._parent = os.getpid()
        self._is_exiting = False
        self._waiting: queue.SimpleQueue[tuple[Destination, bytes, Future[Answer]]] = queue.SimpleQueue()
        self._resting_until: dict[str, float] = {}
        # Not an executor, whose thread would hold up Ctrl-C until every request was answered.
        threading.Thread(target=self._answer_all, name="bestk-sync", daemon=True).start()
        atexit.register(self._stop_for_good)

    def log(self, destination: Destination, folder: Path) -> Future[Answer]:
        """Answers with the run's id."""
        return self._send(destination, action="log", folder=str(folder.absolute()))

    def log_evaluation(self, destination: Destination, run_id: str, name: str, content: str) -> Future[Answer]:
        return self._send(destination, action="log_evaluation", run_id=run_id, name=name, content=content)

    def prepare(self, destination: Destination) -> Future[Answer]:
        """Make the store, or mend it after a kill or a move."""
        return self._send(destination, action="prepare")

    def find_pages(self, destination: Destination, wanted: Wanted) -> Future[Answer]:
        """Prepares too. Answers with the dashboard's pages, by the name of their experiment."""
        return self._send(destination, action="find_pages", wanted=wanted)

    def stop(self) -> None:
        if self.child and self._parent == os.getpid():
            with self.child:  # which closes its pipes, and waits
                self.child.kill()

    def _stop_for_good(self) -> None:
        self._is_exiting = True  # or the next request that waits would start another child
        self.stop()

    def _send(self, destination: Destination, **request: Any) -> Future[Answer]:
        # A notebook may change its folder or its environment between two runs.
        request |= {"destination": destination._asdict(), "cwd": str(Path.cwd()), "environment": os.environ | SETTINGS}
        future: Future[Answer] = Future()
        future.set_running_or_notify_cancel()
        self._waiting.put((destination, json.dumps(request).encode(), future))
        return future

    def _answer_all(self) -> None:
        with contextlib.suppress(OSError):  # the first request tries again, and reports it
            self._running_child()
        while not self._is_exiting:
            destination, request, future = self._waiting.get()
            try:
                future.set_result(self._ask(destination, request))
            except Exception as error:  # whatever went wrong, the future must end
                self.stop()
                future.set_result(Answer(None, str(error)))

    def _ask(self, destination: Destination, request: bytes) -> Answer:
        if time.monotonic() >= self._resting_until.get(destination.uri, 0):
            child = self._running_child()
            assert child.stdin and child.stdout
            child.stdin.write(request + b"\n")
            if line := child.stdout.readline():
                return Answer(*json.loads(line))
            if child.wait() != TIMED_OUT:
                return Answer(None, "the logging process ended early")
            self._resting_until[destination.uri] = time.monotonic() + REST_SECONDS
        return Answer(None, f"no answer in {destination.timeout:g} s")

    def _running_child(self) -> subprocess.Popen[bytes]:
        if self.child is None or self.child.poll() is not None:
            self.stop()
            self.child = spawn("runner.tracking.sync_main", subprocess.DEVNULL)
        return self.child


def sync_process() -> SyncProcess:
    """This process's own: a forked process inherits neither the thread nor the right to the child."""
    return _sync_process_of(os.getpid())


@functools.cache
def _sync_process_of(pid: int) -> SyncProcess:
    return SyncProcess()
