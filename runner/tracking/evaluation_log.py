"""Logging a test of a run's model with that run, as the caller sees it."""

from dataclasses import dataclass
from pathlib import Path

from learners.core.errors import BestkError
from runner.results.record_file import as_json, read_record
from runner.testing.fields import Tested
from runner.tracking.destination import STORE_FILE, Destination, sqlite_uri
from runner.tracking.settings import stored_tracker, with_password
from runner.tracking.sync_process import sync_process


@dataclass(frozen=True)
class EvaluationLog:
    """Both paths are absolute."""

    folder: Path
    outputs: Path

    def __call__(self, tested: Tested, name: str) -> str | None:
        """A warning if it failed. A run that is not in MLflow has nothing to log it with."""
        try:
            if (run_id := read_record(self.folder)["mlflow_run_id"]) is None:
                return None
            destination = self._destination()
        except BestkError as error:
            return f"Not logged to MLflow. {error}"
        if destination is None:
            return "Not logged to MLflow: the run's store is not here. `bestk sync RUN` logs the run anew."
        content = as_json(tested | {"warnings": []}).decode()  # they quote the user's cells
        answer = sync_process().log_evaluation(destination, run_id, name, content).result()
        return answer.error and f"Not logged to MLflow at {destination.shown} ({answer.error})."

    def _destination(self) -> Destination | None:
        """A run that is named from another folder has its store beside it. None is made for the sake of a test."""
        tracker = with_password(stored_tracker(self.folder))
        for outputs in (self.folder.parent, self.outputs):
            destination = tracker.destination(outputs)
            if destination.uri != sqlite_uri(outputs / STORE_FILE) or (outputs / STORE_FILE).exists():
                return destination
        return None
