"""The child process that serves the dashboard. Its settings come in MLflow's environment variables."""

import os
import sys
import threading

import psutil


def serve() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    from mlflow.cli import cli

    cli(["server", "--workers=1", "--uvicorn-opts=--log-level=warning"], prog_name="mlflow")


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    try:
        for web_server in psutil.Process().children(recursive=True):
            web_server.kill()  # SQLite undoes a write that is cut short
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
