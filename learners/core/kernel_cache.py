"""Numba's cache on disk, made safe. It uses Numba's private names, hence the bound on its version."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core import caching

from learners.core.sources import digest_of_sources


def keep_on_disk(compiled: Any) -> bool:
    """Give a Numba function a cache. Returns False where no folder for it can be written."""
    try:
        compiled._cache = _SafeCache(compiled.py_func)
    except RuntimeError:
        return False
    return True


@functools.cache
def learners_digest() -> str:
    return digest_of_sources([Path(__file__).parents[1]])


class _SafeCache(caching.FunctionCache):  # type: ignore[misc]
    """A full disk or an unreadable file costs a compilation, and nothing more."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba watches only the kernel's own file, and would go on running a step as it was before an update.
        self._cache_file._source_stamp = self._cache_file._source_stamp, learners_digest()

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:
            # Numba unpickles the index before it looks at its age, and an old one may name types that are gone.
            self._forget()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            # The index is written first, and may now name the file of an older version of the kernel.
            self._forget()

    def _forget(self) -> None:
        with contextlib.suppress(OSError):
            self.flush()
