import warnings
from concurrent.futures import ThreadPoolExecutor

import sklearn.ensemble  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

from learners.core.quiet import quiet_libraries


def thread_counts():
    return {pool["num_threads"] for pool in threadpool_info()}


def warn_and_count(_):
    with quiet_libraries():
        warnings.warn("did not converge", stacklevel=1)
        return thread_counts()


def test_libraries_run_silently_on_one_thread_and_are_restored():
    with threadpool_limits(2), warnings.catch_warnings(action="error"), ThreadPoolExecutor(3) as pool:
        before = thread_counts(), list(warnings.filters)
        assert list(pool.map(warn_and_count, range(6))) == [{1}] * 6
        assert (thread_counts(), warnings.filters) == before
