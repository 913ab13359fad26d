"""A job: the settings of one run, checked and ready. A sweep is many jobs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runner.data.dataset import DataSource
from runner.execution.executor import Executor
from runner.study.design.design import Design
from runner.tracking.tracker import Tracker


@dataclass(frozen=True, eq=False, kw_only=True)
class Job:
    source: DataSource = field(repr=False)
    design: Design = field(repr=False)
    executor: Executor
    tracker: Tracker
    n_jobs: int
    folder: Path | None = None  # where the user wants the run; otherwise it gets a new folder in outputs/
    secrets: tuple[str, ...] = field(default=(), repr=False)  # which the user's own code may quote in a message
    # The rest is only for people and for the record, and holds no secret.
    options: dict[str, str]
    config: dict[str, Any]
    overrides: tuple[str, ...] = ()
    command: str = ""
    label: str = ""  # what tells it from the other jobs of its sweep
    swept: tuple[str, ...] = ()  # the keys that its sweep varies
