"""Serving a store's dashboard on this machine alone."""

import contextlib
import json
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from learners.core.errors import BestkError
from runner.common.secrets import redact_pieces
from runner.tracking.destination import ARTIFACTS_FOLDER, Destination, Wanted
from runner.tracking.processes import spawn
from runner.tracking.sync_process import sync_process

HOST = "127.0.0.1"
USUAL_PORT = 5000
LOG_LINES = 5


def dashboard_pages(destination: Destination, wanted: Wanted) -> dict[str, str]:
    """By the name of their experiment. The store is made or mended on the way."""
    answer = sync_process().find_pages(destination, wanted).result()
    sync_process().stop()
    if answer.error is not None:
        raise BestkError(
            f"Cannot open MLflow at {destination.shown} ({answer.error}). "
            "Check tracking.experiment, the address in tracking.uri or MLFLOW_TRACKING_URI, and the store itself."
        )
    return dict(answer.value)


def free_port(wanted: int | None) -> int:
    """The wanted port; or else the usual one, or any other if that is taken."""
    for port in [wanted] if wanted is not None else [USUAL_PORT, 0]:
        with contextlib.suppress(OSError, OverflowError), socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    raise BestkError(f"Port {wanted} cannot be used: it is taken or not allowed. Leave out --port to get a free one.")


@contextlib.contextmanager
def serving(destination: Destination, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """The server listens when the block begins, and is gone when it ends."""
    artifacts = (Path(destination.outputs) / ARTIFACTS_FOLDER).as_uri()
    settings = {"uri": destination.uri, "artifacts": artifacts, "host": HOST, "port": port}
    with tempfile.TemporaryFile() as log, spawn("runner.tracking.server", log) as server:
        assert server.stdin and server.stdout
        server.stdin.write(json.dumps(settings).encode() + b"\n")  # on a command line, others could read a password
        if not server.stdout.readline():
            log.seek(0)
            last_words = "\n".join(log.read().decode(errors="replace").splitlines()[-LOG_LINES:])
            raise BestkError(f"The MLflow server did not start. It said:\n{redact_pieces(last_words, destination.uri)}")
        yield server
