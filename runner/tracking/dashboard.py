"""Serving a store's dashboard on this machine alone."""

import contextlib
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from learners.core.errors import BestkError
from runner.common.secrets import redact_pieces
from runner.tracking.destination import ARTIFACTS_FOLDER, Destination
from runner.tracking.processes import spawn
from runner.tracking.sync_process import sync_process

HOST = "127.0.0.1"
USUAL_PORT = 5000
START_SECONDS = 180
LOG_LINES = 5


def prepare(destination: Destination, must_exist: bool) -> str:
    """Make the store and the view ready. Return the experiment's id."""
    answer = sync_process().prepare(destination, must_exist).result()
    sync_process().stop()
    if answer.id is None:
        raise BestkError(
            f"Cannot open MLflow at {destination.shown} ({answer.error}). "
            "Check tracking.experiment, the address in tracking.uri or MLFLOW_TRACKING_URI, and the store itself."
        )
    return answer.id


def free_port(wanted: int | None) -> int:
    """The wanted port; or else the usual one, or any other if that is taken."""
    for port in [wanted] if wanted is not None else [USUAL_PORT, 0]:
        with contextlib.suppress(OSError, OverflowError), socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    raise BestkError(f"Port {wanted} cannot be used: it is taken or not allowed. Leave out --port to get a free one.")


@contextlib.contextmanager
def serving(destination: Destination, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """The server listens when the block begins, and is gone when it ends."""
    environment = {
        "MLFLOW_BACKEND_STORE_URI": destination.uri,  # on a command line, other users could read its password
        "MLFLOW_ARTIFACTS_DESTINATION": (Path(destination.outputs) / ARTIFACTS_FOLDER).as_uri(),
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
        "MLFLOW_HOST": HOST,
        "MLFLOW_PORT": str(port),
    }
    with (
        tempfile.TemporaryFile() as log,
        spawn("runner.tracking.server", environment, stdout=log, stderr=subprocess.STDOUT) as server,
    ):
        deadline = time.monotonic() + START_SECONDS
        while not _is_listening(server.pid, port):
            if server.poll() is not None or time.monotonic() > deadline:
                log.seek(0)
                last_words = "\n".join(log.read().decode(errors="replace").splitlines()[-LOG_LINES:])
                raise BestkError(
                    f"The MLflow server did not start. It said:\n{redact_pieces(last_words, destination.uri)}"
                )
            time.sleep(0.2)
        yield server


def _is_listening(pid: int, port: int) -> bool:
    """An answer from the port would not do: another server may have taken it since we found it free."""
    try:
        sockets = [each for child in psutil.Process(pid).children(recursive=True) for each in child.net_connections()]
    except psutil.Error:
        return False
    return any(each.status == psutil.CONN_LISTEN and each.laddr.port == port for each in sockets)
