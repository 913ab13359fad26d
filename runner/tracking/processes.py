"""Starting the processes that import MLflow."""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO

CODE_ROOT = Path(__file__).parents[2]

SETTINGS = {
    # Nothing is sent to, or fetched from, anywhere but the store.
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_LOCK_MODEL_DEPENDENCIES": "false",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",  # by default a dead server costs four minutes
    "MLFLOW_ENABLE_ASYNC_LOGGING": "false",  # a run is FINISHED only when all of it is stored
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_UV_AUTO_DETECT": "false",  # or the files of the user's uv project are copied into each model
    "OPENBLAS_NUM_THREADS": "1",
}


def spawn(module: str, stderr: int | IO[bytes]) -> subprocess.Popen[bytes]:
    """Run `module` as a child, whose standard input closes when we die."""
    python_path = os.pathsep.join(filter(None, [str(CODE_ROOT), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],  # -P: no file of the working folder shadows a module
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env={**os.environ, **SETTINGS, "PYTHONPATH": python_path},
        start_new_session=True,  # Ctrl-C is ours to handle
        bufsize=0,
    )
