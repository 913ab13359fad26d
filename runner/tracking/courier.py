"""Carries requests to the one child process that talks to MLflow, and abandons it when it stalls.

A child keeps MLflow's import time off the study's path, and its settings and log lines out of the user's
process. Unlike a thread, it can be stopped in the middle of a call to a server that hangs.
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
from typing import IO, cast

from runner.tracking.destination import Destination
from runner.tracking.messages import GRACE_SECONDS, LONGEST_REQUEST_SECONDS, Reply, Request
from runner.tracking.processes import spawn

START_SECONDS = 60  # for the interpreter to start, however busy the machine is
REST_SECONDS = 60  # how long a store that hung is left alone, so that a sweep pays for the wait once


class StalledError(Exception):
    pass


class Child:
    def __init__(self) -> None:
        self.process = spawn("runner.tracking.worker", {}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self._requests = cast(IO[bytes], self.process.stdin)
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._has_spoken = False
        threading.Thread(target=self._listen, name="bestk-tracking-replies", daemon=True).start()

    def ask(self, request: Request, patience: float) -> Reply:
        self._requests.write(json.dumps(request).encode() + b"\n")
        deadline = time.monotonic() + LONGEST_REQUEST_SECONDS
        with contextlib.suppress(queue.Empty):
            while time.monotonic() < deadline:
                line = self._lines.get(timeout=patience if self._has_spoken else START_SECONDS)
                self._has_spoken = True
                if line is None:
                    raise ChildProcessError("the logging process ended early")
                if line.strip():
                    return cast(Reply, json.loads(line))
        raise StalledError

    def stop(self, grace: float) -> None:
        self._requests.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(grace)
        self.process.kill()
        self.process.wait()

    def _listen(self) -> None:
        with cast(IO[bytes], self.process.stdout) as replies:
            for line in replies:
                self._lines.put(line)
        self._lines.put(None)


class Courier:
    """Delivers requests in order, from a thread of its own."""

    def __init__(self) -> None:
        self.child: Child | None = None
        self._pid = os.getpid()
        self._waiting: queue.SimpleQueue[tuple[Request, float, Future[Reply]]] = queue.SimpleQueue()
        self._resting_until: dict[str, float] = {}
        threading.Thread(target=self._deliver_all, name="bestk-tracking", daemon=True).start()
        atexit.register(self.stop_child, GRACE_SECONDS)

    def send(
        self, destination: Destination, folder: Path | None, patience: float, must_exist: bool = False
    ) -> Future[Reply]:
        request = Request(
            destination=destination,
            folder=str(folder.absolute()) if folder else None,
            must_exist=must_exist,
            cwd=str(Path.cwd()),
            environment=dict(os.environ),
        )
        future: Future[Reply] = Future()
        future.set_running_or_notify_cancel()
        self._waiting.put((request, patience, future))
        return future

    def stop_child(self, grace: float = 0) -> None:
        child, self.child = self.child, None
        if child and self._pid == os.getpid():
            child.stop(grace)

    def _deliver_all(self) -> None:
        while True:
            request, patience, future = self._waiting.get()
            future.set_result(self._deliver(request, patience))

    def _deliver(self, request: Request, patience: float) -> Reply:
        uri = request["destination"].uri
        silent = Reply(id=None, error=f"no answer in {patience:g} s")
        if time.monotonic() < self._resting_until.get(uri, 0):
            return silent
        try:
            if self.child is None or self.child.process.poll() is not None:
                self.stop_child()
                self.child = Child()
            return self.child.ask(request, patience)
        except StalledError:
            self._resting_until[uri] = time.monotonic() + REST_SECONDS
            self.stop_child()
            return silent
        except Exception as error:  # whatever went wrong, the future must end
            self.stop_child()
            return Reply(id=None, error=str(error))


def courier() -> Courier:
    """This process's own: a forked process inherits neither the thread nor the right to the child."""
    return _courier_of(os.getpid())


@functools.cache
def _courier_of(pid: int) -> Courier:
    return Courier()
