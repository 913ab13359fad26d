"""Fitted scikit-learn estimators on disk, through skops."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from learners.core.quiet import quiet_libraries
from learners.store.parts import LibraryObject
from learners.store.trust import require_trusted


def save_estimators(estimators: Sequence[Any], path: Path) -> tuple[str, list[str]]:
    """Returns scikit-learn's version, and the types in the file that are not on skops's own list."""
    import sklearn

    stored, types = dump_estimators(estimators)
    path.write_bytes(stored)
    return sklearn.__version__, types


def dump_estimators(estimators: Sequence[Any]) -> tuple[bytes, list[str]]:
    import skops.io

    try:
        with quiet_libraries():
            stored = skops.io.dumps(list(estimators), compression=zipfile.ZIP_DEFLATED, compresslevel=1)
            types = skops.io.get_untrusted_types(data=stored)
    except Exception as error:
        raise BestkError(f"skops cannot store this estimator: {error}. Keep only plain data on it.") from error
    if any(name.endswith("<lambda>") for name in types):
        raise BestkError("An estimator that holds a lambda cannot be stored. Use a function defined with def.")
    return stored, types


def load_estimators(path: Path, saved_by: str, received: Path) -> list[LibraryObject]:
    import skops.io

    stored = path.read_bytes()
    with quiet_libraries():
        types = skops.io.get_untrusted_types(data=stored)
        require_trusted(types, received)
        return [LibraryObject(estimator, saved_by) for estimator in skops.io.loads(stored, trusted=types)]
