"""What `bestk.sweep` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from learners.core.errors import BestkError
from runner.common.text import printable
from runner.compare.board import Group, Leaderboard
from runner.compare.entry_text import text_of
from runner.compare.export import as_dict
from runner.compare.settings import Competitor
from runner.report.console import text_table
from runner.result import Result
from runner.results.layout import MODEL_FOLDER
from runner.results.model import Model
from runner.sweep.jobs import FailedJob

LISTED_FAILURES = 10


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult:
    """The runs of a sweep, ranked. `folder` holds its report, and is None where nothing was recorded."""

    leaderboard: Leaderboard
    folder: Path | None
    failures: Sequence[FailedJob]
    n_finished: int
    unsaved_models: Mapping[Competitor, Model]

    @cached_property
    def best(self) -> Result:
        """The winner's run. Its own real error takes no account of its having won; the leaderboard's does."""
        first, *others = self.leaderboard.groups
        if others:
            raise BestkError(
                f"This sweep has {1 + len(others)} winners, since errors on different tables or under different "
                "losses cannot be compared. Each is in to_dict()['groups'][i]['winner']."
            )
        run = first.winner.run
        model = Model.load(run.folder / MODEL_FOLDER) if run.folder else self.unsaved_models[run]
        return Result(run.record, model, run.folder)

    def to_dict(self) -> dict[str, Any]:
        """The content of leaderboard.json."""
        return as_dict(self.leaderboard)

    def __repr__(self) -> str:
        lines = [line for group in self.leaderboard.groups for line in _lines(group)]
        lines += failure_summary(self.failures, self.n_finished).split("\n") if self.failures else []
        lines += [f"Saved in {self.folder}"] if self.folder else []
        return "\n".join(map(printable, lines))


def failure_summary(failures: Sequence[FailedJob], n_finished: int) -> str:
    heading = f"{len(failures)} of {len(failures) + n_finished} jobs failed."
    return "\n  ".join([heading, *map(str, failures[:LISTED_FAILURES])])


def _lines(group: Group) -> list[str]:
    texts = [text_of(entry, group) for entry in group.entries]
    rows = [[text.rank, text.name, text.k, text.real_error, text.interval, text.standing] for text in texts]
    table = text_table([["", "run", "chosen k", "real error", "95% interval", "standing"], *rows], "><<><<")
    return [f"Leaderboard for {group.title}", *(f"  {line}" for line in [*table, *group.verdict])]
