"""How every Numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from learners.core.compiling import watchers
from learners.core.kernel_cache import keep_on_disk
from learners.core.step_compiler import StepCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a callee anew for each integer width and each literal that it is given; this makes them one type.
as_int = cast(Callable[[Any], int], np.intp)

# For each kernel, whether later processes will find it on disk.
_is_kept: dict[object, bool] = {}


def kernel(function: Function) -> Function:
    """A kernel that Python calls: cached on disk, and free of the GIL so that resamples run on threads."""
    return _cached(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing. Without reference counting, threads do not contend for shared arrays."""
    return _cached(function, _nrt=False)


def step(function: Function) -> Function:
    """A piece of a lean kernel, compiled into its caller and never called from Python."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(_nrt=False, error_model="numpy", pipeline_class=StepCompiler, **options)(function))


def _cached(function: Function, **options: bool) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    _is_kept[compiled] = keep_on_disk(compiled)
    return cast(Function, compiled)


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        is_kept = _is_kept.get(started.data["dispatcher"])
        if is_kept is not None:
            for watcher in tuple(watchers):
                watcher(is_kept)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Announcer())
