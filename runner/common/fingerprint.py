"""One digest of all that decides a run's numbers: the data, the config and the code."""

import hashlib
import importlib.metadata
import importlib.util
import json
import os
import platform
import sys
import uuid
from functools import cache
from pathlib import Path
from typing import Any

import learners
from learners.core.sources import digest_of_sources
from learners.store.own_code import own_source, packages_named

LIBRARIES = ("bestk", "numpy", "numba", "pandas", "scipy", "scikit-learn")
# Where the work is done and where it is logged change no number.
PLACES = ("executor", "n_jobs", "tracking")


def fingerprint(config: dict[str, Any], data_digest: str) -> str:
    deciding = {key: value for key, value in config.items() if key not in PLACES}
    # A run is logged to one experiment of a store, so another experiment needs a run of its own.
    experiment = config["tracking"].get("experiment")
    named_code = {name: _mark(name) for name in sorted(packages_named(deciding))}
    parts = [data_digest, repr(deciding), experiment, versions(), own_code(), named_code]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: importlib.metadata.version(name) for name in LIBRARIES}


@cache
def own_code() -> str:
    return digest_of_sources([Path(learners.__file__).parent, Path(__file__).parents[1]])


def _mark(name: str) -> str:
    """A module of the user's may import any other, so all their Python files within its reach count.

    Read from the disk rather than from sys.modules, which depends on what has run so far.
    """
    if name == "__main__":
        script = Path(getattr(sys.modules[name], "__file__", None) or "")
        if not script.is_file():  # a notebook, whose code may have changed unseen
            return uuid.uuid4().hex
        source: Path | None = script.resolve()
    else:
        source = own_source(name)
    if source is None:
        spec = importlib.util.find_spec(name)
        # Any new installation writes the file anew.
        return str(Path(spec.origin).stat().st_mtime_ns) if spec and spec.origin and spec.has_location else ""
    folders = {source.parent, Path.cwd(), *map(Path, os.environ.get("PYTHONPATH", "").split(os.pathsep))}
    beside = (path for folder in folders for path in _python_files(folder.resolve()))
    return digest_of_sources([source, *sorted(set(beside))])


def _python_files(folder: Path) -> list[Path]:
    """Goes down only through folders that hold code and can be imported, and so not through data or environments."""
    files = [path for path in folder.glob("*.py") if path.is_file() and os.access(path, os.R_OK)]
    packages = [path for path in folder.glob("*/") if files and path.name.isidentifier() and not path.is_symlink()]
    return files + [path for package in packages for path in _python_files(package)]
