"""The child process that answers the courier's requests."""

import contextlib
import gc
import json
import os
import queue
import re
import sys
import threading
import time
from pathlib import Path
from typing import NoReturn

from runner.secrets import redact_pieces
from runner.tracking.destination import Destination
from runner.tracking.messages import GRACE_SECONDS, Reply, Request
from runner.tracking.processes import SETTINGS
from runner.tracking.pulse import pulse

PULSE_SECONDS = 0.2
REASON_LENGTH = 300


class Worker:
    def __init__(self) -> None:
        self._replies = os.dup(sys.stdout.fileno())
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what libraries print is no reply
        self._requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
        self._logging_a_run = threading.Lock()

    def serve(self) -> NoReturn:
        threading.Thread(target=self._listen, daemon=True).start()
        threading.Thread(target=self._beat, args=[os.getppid()], daemon=True).start()
        _import_mlflow_quickly()
        while True:
            request = self._requests.get()
            with self._logging_a_run if request["folder"] else contextlib.nullcontext():
                reply = _answer(request)
            self._say(json.dumps(reply))

    def _listen(self) -> NoReturn:
        try:
            for line in sys.stdin.buffer:
                self._requests.put(json.loads(line))
        finally:
            self._end()

    def _beat(self, parent: int) -> NoReturn:
        while os.getppid() == parent:  # a fork of a dead parent can keep our input open
            if pulse.is_beating():
                self._say("")
            time.sleep(PULSE_SECONDS)
        self._end()

    def _say(self, line: str) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(self._replies, f"{line}\n".encode())

    def _end(self) -> NoReturn:
        self._logging_a_run.acquire(timeout=GRACE_SECONDS)
        os._exit(0)


def _import_mlflow_quickly() -> None:
    """MLflow runs without pandas, and takes far longer to import with it. Imports make no garbage to collect."""
    sys.modules["pandas"] = None  # type: ignore[assignment]
    gc.disable()
    import runner.tracking.mirror  # noqa: F401

    del sys.modules["pandas"]
    gc.freeze()
    gc.enable()


def _answer(request: Request) -> Reply:
    from runner.tracking.mirror import mirror, settle_abandoned_runs
    from runner.tracking.store import open_store

    destination, search_path = Destination(*request["destination"]), list(sys.path)
    try:
        os.chdir(request["cwd"])
        os.environ.clear()
        os.environ.update(request["environment"] | SETTINGS)
        store = open_store(destination, request["must_exist"])
        if request["folder"]:
            return Reply(id=mirror(store, Path(request["folder"])), error=None)
        settle_abandoned_runs(store, Path(destination.outputs))
        return Reply(id=store.experiment_id, error=None)
    except Exception as error:  # MLflow passes on whatever its drivers raise
        return Reply(id=None, error=_reason(error, destination.uri))
    finally:
        sys.path[:] = search_path  # the search for the user's own code adds this request's working folder


def _reason(error: BaseException, uri: str) -> str:
    """The first cause, such as "Connection refused", without the pages of wrappers around it."""
    while cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        error = cause
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return re.sub(r"\s+", " ", redact_pieces(text, uri)).strip()[:REASON_LENGTH] or type(error).__name__


if __name__ == "__main__":
    Worker().serve()
