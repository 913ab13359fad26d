"""Library code on our threads: no warnings, and no threads of its own, whose number would change the sums."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_process_settings = ExitStack()
_entered = 0
_limited: set[bool] = set()


@contextmanager
def quiet_libraries() -> Iterator[None]:
    """Import the library first: only what is loaded can be limited.

    Warning filters and BLAS threads belong to the process, so the first thread in sets them and the last one out
    restores them. OpenMP's limit belongs to each thread.
    """
    global _entered
    with _lock:
        has_scikit_learn = "sklearn" in sys.modules
        blas, openmp = _thread_pools(has_scikit_learn and _finish_importing_scikit_learn())
        if not _entered:
            # Recording also hides what slips past the filter while a library resets it on another thread.
            _process_settings.enter_context(warnings.catch_warnings(record=True, action="ignore"))
        if has_scikit_learn not in _limited:
            _take_over_blas()
            _process_settings.enter_context(blas.limit(limits=1))
            _limited.add(has_scikit_learn)
        _entered += 1
    try:
        with openmp.limit(limits=1):
            yield
    finally:
        with _lock:
            _entered -= 1
            if not _entered:
                _take_over_blas()
                _process_settings.close()
                _limited.clear()


def _take_over_blas() -> None:
    """threadpoolctl silently ignores every thread but the one that first set OpenBLAS's limit."""
    from threadpoolctl import OpenBLASController

    OpenBLASController.clear_controlling_thread(force=True)


def _finish_importing_scikit_learn() -> bool:
    """Another thread may be halfway through the import, with SciPy's BLAS not yet loaded."""
    import sklearn  # noqa: F401

    return True


@cache
def _thread_pools(has_scikit_learn: bool) -> tuple[Any, Any]:
    """Finding the pools takes milliseconds, so it is done again only once scikit-learn has brought its own."""
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()
    return pools.select(user_api="blas"), pools.select(user_api="openmp")
