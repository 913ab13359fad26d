"""Runs `mlflow server`, and ends it and its workers when our input closes. Settings come in MLflow's variables.

MLflow is not imported here: on Windows, importing NumPy hangs while another thread reads a piped stdin.
"""

import contextlib
import os
import subprocess
import sys
import threading

import psutil

COMMAND = [sys.executable, "-P", "-m", "mlflow", "server", "--workers=1", "--uvicorn-opts=--log-level=warning"]


def serve() -> int:
    with subprocess.Popen(COMMAND, stdin=subprocess.DEVNULL) as server:
        threading.Thread(target=_end_with_parent).start()
        return server.wait()


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    for process in reversed(psutil.Process().children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()  # SQLite undoes a write that is cut short


if __name__ == "__main__":
    os._exit(serve())
