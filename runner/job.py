"""One run, checked and ready."""

from dataclasses import dataclass
from typing import Any

from runner.data.dataset import DataSource
from runner.execution.executor import Executor
from runner.study.design import Design
from runner.tracking.tracker import Tracker


@dataclass(frozen=True, eq=False, kw_only=True)
class Job:
    source: DataSource
    design: Design
    executor: Executor
    tracker: Tracker
    n_jobs: int
    # The rest is only for the record, and holds no password.
    options: dict[str, str]
    config: dict[str, Any]
    overrides: tuple[str, ...] = ()
    command: str = ""
