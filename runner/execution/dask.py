"""The executor for a Dask cluster. Dask is optional, so only `dask_cluster` imports it."""

import importlib.util
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Gt, MinLen

from learners.core.errors import BestkError
from learners.core.table import Table
from runner.execution.executor import Executor, Workers


@dataclass(frozen=True, kw_only=True)
class Dask(Executor):
    address: Annotated[str, MinLen(1)] | None = None
    timeout: Annotated[float, Gt(0)] = 10
    worker_timeout: Annotated[float, Gt(0)] = 120

    def __post_init__(self) -> None:
        if importlib.util.find_spec("distributed") is None:
            raise BestkError(
                "executor=dask needs Dask, which is not installed. "
                "Install it with `pip install 'dask[distributed]'`, or use executor=threads."
            )

    def open(self, table: Table, n_jobs: int) -> AbstractContextManager[Workers]:
        from runner.execution.dask_cluster import open_cluster

        return open_cluster(table, n_jobs, self.address, self.timeout, self.worker_timeout)
