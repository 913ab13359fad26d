"""Which store a run goes to, and what is asked of it."""

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import quote

from runner.common.secrets import has_spaced_password, redact_settings

URI_VARIABLE = "MLFLOW_TRACKING_URI"
EXPERIMENT_VARIABLE = "MLFLOW_EXPERIMENT_NAME"
STORE_FILE = "mlflow.db"
ARTIFACTS_FOLDER = "mlartifacts"


class Destination(NamedTuple):
    uri: str
    experiment: str | None  # None: each run goes to its problem's own
    timeout: float
    outputs: str  # the absolute path of the project's outputs/

    @property
    def shown(self) -> str:
        """The URI without its secrets."""
        return str(redact_settings(self.uri))

    @property
    def is_server(self) -> bool:
        """A server keeps the artifacts itself. With a database, that is left to us."""
        return not self.uri.startswith(("sqlite", "postgresql", "mysql", "mssql"))


class Wanted(NamedTuple):
    """What to show in the dashboard. With no `kind`, the destination's experiment or else the latest."""

    run_ids: list[str]  # the newest first
    kind: Literal["run", "sweep"] | None = None
    name: str = ""


def resolve_uri(configured: str | None, outputs: Path) -> str:
    uri = configured or os.environ.get(URI_VARIABLE) or sqlite_uri(outputs / STORE_FILE)
    return re.sub(r"\s", lambda space: quote(space[0]), uri) if has_spaced_password(uri) else uri


def sqlite_uri(path: Path) -> str:
    """Unquoted, a % or a ? in the path would make a store somewhere else."""
    return f"sqlite:///{quote(os.fsencode(path.absolute().as_posix()), safe='/:')}"
