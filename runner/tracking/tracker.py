"""The options of the `tracking` group."""

import os
from abc import ABC, abstractmethod
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NamedTuple

from annotated_types import Gt, MaxLen

from learners.core.errors import BestkError
from runner.common.secrets import has_spaced_password
from runner.tracking.destination import EXPERIMENT_VARIABLE, Destination, resolve_uri
from runner.tracking.sync_process import Answer, sync_process


class Tracked(NamedTuple):
    run_id: str | None
    warning: str | None


class Tracker(ABC):
    """Mirrors finished run folders. No method blocks or raises."""

    @property
    def from_environment(self) -> dict[str, str]:
        """Settings that the run's config must keep, for a later `sync` in another shell."""
        return {}

    @abstractmethod
    def start(self, outputs: Path) -> None:
        """Get ready in the background, while the study runs."""

    @abstractmethod
    def submit(self, folder: Path, outputs: Path) -> Future[Tracked]:
        """Log the run, once however often it is submitted, and write its id into result.json."""


@dataclass(frozen=True, kw_only=True)
class NoTracking(Tracker):
    def start(self, outputs: Path) -> None:
        pass

    def submit(self, folder: Path, outputs: Path) -> Future[Tracked]:
        nothing: Future[Tracked] = Future()
        nothing.set_result(Tracked(None, None))
        return nothing


@dataclass(frozen=True, kw_only=True)
class Mlflow(Tracker):
    uri: str | None = field(default=None, repr=False)  # may hold a password
    experiment: Annotated[str, MaxLen(250)] | None = None
    timeout: Annotated[float, Gt(0)] = 8.0

    def __post_init__(self) -> None:
        if self.uri and has_spaced_password(self.uri):
            raise BestkError("The password in tracking.uri holds a space, so it could not be hidden. Write it as %20.")

    @property
    def from_environment(self) -> dict[str, str]:
        named = os.environ.get(EXPERIMENT_VARIABLE)
        return {"experiment": named} if named and not self.experiment else {}

    def destination(self, outputs: Path) -> Destination:
        experiment = self.from_environment.get("experiment", self.experiment or None)
        return Destination(resolve_uri(self.uri, outputs), experiment, self.timeout, str(outputs.absolute()))

    def start(self, outputs: Path) -> None:
        sync_process().prepare(self.destination(outputs))

    def submit(self, folder: Path, outputs: Path) -> Future[Tracked]:
        destination = self.destination(outputs)
        tracked: Future[Tracked] = Future()
        tracked.set_running_or_notify_cancel()
        answer = sync_process().log(destination, folder)
        answer.add_done_callback(lambda done: tracked.set_result(_outcome(destination, done.result())))
        return tracked


def _outcome(destination: Destination, answer: Answer) -> Tracked:
    if answer.error is None:
        return Tracked(answer.value, None)
    failure = f"Not logged to MLflow at {destination.shown} ({answer.error})."
    return Tracked(None, f"{failure} The run folder is complete, and `bestk sync` logs it later.")
