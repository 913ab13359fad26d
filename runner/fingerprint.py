"""One digest of all that decides a run's numbers: the data, the config and the code."""

import ast
import hashlib
import importlib.metadata
import importlib.util
import json
import platform
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import learners

LIBRARIES = ("bestk", "numpy", "numba", "pandas", "scipy", "scikit-learn")
OWN_PACKAGES = ("bestk", "learners", "runner")
# Where the work is done and where it is logged change no number.
PLACES = ("executor", "n_jobs", "tracking")
DOTTED_NAME = re.compile(r"(\w+)(\.\w+)+")


def fingerprint(config: dict[str, Any], data_digest: str) -> str:
    deciding = {key: value for key, value in config.items() if key not in PLACES}
    # A run is logged to one experiment of a store, so another experiment needs a run of its own.
    experiment = config["tracking"].get("experiment")
    parts = [data_digest, repr(deciding), experiment, versions(), own_code(), _other_code(deciding)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: importlib.metadata.version(name) for name in LIBRARIES}


@cache
def own_code() -> str:
    roots = (Path(learners.__file__).parent, Path(__file__).parent)
    return _digest([path for root in roots for path in sorted(root.rglob("*.py"))])


def _other_code(config: dict[str, Any]) -> dict[str, str]:
    """Each module that the config names, and all that the user's own modules import in turn.

    Read from the source rather than from sys.modules, which depends on what has run so far.
    """
    marks: dict[str, str] = {}
    waiting = set(_modules_named(config))
    while waiting:
        name = waiting.pop()
        files = _files_of(name)
        if files and _is_installed(files[0]):
            marks[name] = str(files[0].stat().st_mtime_ns)  # any new installation writes it anew
        else:
            marks[name] = _digest(files)
            waiting |= {imported for path in files for imported in _imports(path)} - marks.keys()
    return dict(sorted(marks.items()))


def _modules_named(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _modules_named([item for key, item in value.items() if key != "path"])
    elif isinstance(value, list):
        for item in value:
            yield from _modules_named(item)
    elif isinstance(value, str) and (dotted := DOTTED_NAME.fullmatch(value)):
        yield dotted[1]


def _files_of(name: str) -> list[Path]:
    if name in OWN_PACKAGES or name in sys.stdlib_module_names or name == "__main__":
        return []
    spec = importlib.util.find_spec(name)
    if spec is None:
        return []
    own = [Path(spec.origin)] if spec.origin and spec.has_location else []
    folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
    if own and _is_installed(own[0]):
        return own
    return [path for folder in folders for path in sorted(folder.rglob("*.py"))] or own


def _is_installed(path: Path) -> bool:
    return "site-packages" in path.parts or "dist-packages" in path.parts


def _imports(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _digest(files: list[Path]) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in files)).hexdigest()
