"""How every Numba kernel is compiled."""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event

from learners.core.compiling import watchers

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a callee anew for each integer width and each literal that it is given; this makes them one type.
as_int = cast(Callable[[Any], int], np.intp)


def kernel(function: Function) -> Function:
    """A kernel that Python calls: cached on disk, and free of the GIL so that resamples run on threads."""
    return _cached(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing. Without reference counting, threads do not contend for shared arrays."""
    return _cached(function, _nrt=False)


def step(function: Function) -> Function:
    """A piece of a lean kernel, compiled into its caller and never called from Python."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(_nrt=False, error_model="numpy", **options)(function))


def _cached(function: Function, **options: bool) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    # Numba raises where no cache folder is writable; compiling in each process is then the only way.
    with contextlib.suppress(RuntimeError):
        compiled._cache = _OptionalCache(function)
    return cast(Function, compiled)


@functools.cache
def sources_digest() -> str:
    root = Path(__file__).parents[1]
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(root.rglob("*.py")))).hexdigest()


class _OptionalCache(caching.FunctionCache):  # type: ignore[misc]
    """A full disk costs the next process a compilation, and this one nothing."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba watches only the kernel's own file, and would go on running a step as it was before an update.
        self._cache_file._source_stamp = self._cache_file._source_stamp, sources_digest()

    def save_overload(self, signature: object, compiled: object) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError:
            # The index is written first, and may now name the file of an older version of the kernel.
            with contextlib.suppress(OSError):
                self.flush()


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        for watcher in tuple(watchers):
            watcher()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Announcer())
