"""The program behind `bestk ui`: MLflow's own server, with our scripts added to its page.

A line of settings comes in, a line goes out once it listens, and it ends when its input closes. `mlflow server` has no
way to change the page, so this file sets what that command sets, by MLflow's private names.
"""

import json
import os
import socket
import sys
import threading
from pathlib import Path
from typing import Any

import uvicorn

SCRIPTS = ("browser_defaults.js", "legends.js")
STYLE = "<style>img[src^=get-artifact] { max-width: 100% }</style>"  # the first release's runs show a wide picture


def serve(uri: str, artifacts: str, host: str, port: int) -> None:
    os.environ |= {
        "_MLFLOW_SERVER_FILE_STORE": uri,
        "_MLFLOW_SERVER_SERVE_ARTIFACTS": "true",
        "_MLFLOW_SERVER_ARTIFACT_ROOT": "mlflow-artifacts:/",
        "_MLFLOW_SERVER_ARTIFACT_DESTINATION": artifacts,
        "_MLFLOW_SGI_NAME": "uvicorn",
    }
    server = uvicorn.Server(uvicorn.Config(_application(), log_level="warning"))
    listener = socket.create_server((host, port))
    # Only now: on Windows, importing NumPy hangs while another thread reads a piped stdin.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    print("listening", flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads any more, and a full pipe would block
    server.run([listener])


def _application() -> Any:
    from mlflow.server import app  # which reads the environment
    from mlflow.server.fastapi_app import create_fastapi_app

    scripts = "".join(Path(__file__).with_name(name).read_text("utf-8") for name in SCRIPTS)
    page = Path(str(app.static_folder), "index.html").read_text("utf-8")
    app.view_functions["serve"] = lambda: page.replace("</head>", f"<script>{scripts}</script>{STYLE}</head>", 1)
    return create_fastapi_app(app)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)  # SQLite undoes a write that is cut short


if __name__ == "__main__":
    serve(**json.loads(sys.stdin.readline()))
