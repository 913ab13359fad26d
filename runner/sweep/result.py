"""What `bestk.sweep` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from runner.common.text import printable
from runner.compare.failures import FailedJob, failure_summary
from runner.compare.leaderboard import Leaderboard
from runner.compare.output.export import as_dict
from runner.compare.output.terminal import plain_lines
from runner.compare.runs.competitor import Competitor
from runner.result import Result
from runner.results.layout import MODEL_FOLDER
from runner.results.model import Model
from runner.tracking.evaluation_log import EvaluationLog


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult:
    """The runs of a sweep, ranked. `folder` holds its report, and is None where nothing was recorded."""

    name: str
    leaderboard: Leaderboard
    folder: Path | None
    n_finished: int
    unsaved_models: Mapping[Competitor, Model]
    outputs: Path | None

    @property
    def failures(self) -> Sequence[FailedJob]:
        return self.leaderboard.failures

    @cached_property
    def best(self) -> Result:
        """The winner's run. Its own real error takes no account of its having won; the leaderboard's does."""
        if (winner := self.leaderboard.best) is None:
            raise BestkError(
                f"This sweep has {len(self.leaderboard.groups)} winners, since errors on different tables or under "
                "different losses cannot be compared. Each is in to_dict()['groups'][i]['winner']."
            )
        run = winner.run
        if not (run.folder and self.outputs):
            return Result(run.record, self.unsaved_models[run], None)
        model = Model.load(run.folder / MODEL_FOLDER).kept_in(run.folder, EvaluationLog(run.folder, self.outputs))
        return Result(run.record, model, run.folder)

    def to_dict(self) -> dict[str, Any]:
        """The content of leaderboard.json."""
        return as_dict(self.leaderboard)

    def __repr__(self) -> str:
        lines = plain_lines(self.leaderboard)
        lines += failure_summary(self.failures, self.n_finished).split("\n") if self.failures else []
        lines += [f"Saved in {self.folder}"] if self.folder else []
        return "\n".join(map(printable, lines))
