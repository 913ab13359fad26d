"""A run in a comparison, and the settings that say which other runs it may be compared with."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from runner.report.wording import describe_candidate
from runner.results.record import Record, rivals
from runner.results.row_outputs import RowOutputs

Item = TypeVar("Item")
# Flat, with keys as they are typed. A key such as `learner._option_` tells runs apart, but is not shown.
Settings = dict[str, str]

METHOD_GROUPS = ("learner", "family", "estimator", "selection", "assessment")
SCORES_OF_ONE_CLASS = ("f1", "average_precision")


@dataclass(frozen=True, eq=False)
class Competitor:
    """One that was not recorded has no folder, and brings its rows' outputs with it."""

    folder: Path | None
    record: Record
    config: Mapping[str, Any]
    outputs_in_memory: RowOutputs | None = None

    @cached_property
    def place(self) -> Path | None:
        """The folder's own path, without links."""
        return self.folder and self.folder.resolve()

    @property
    def seed(self) -> int:
        return self.record["run"]["seed"]

    @property
    def digest(self) -> str:
        """Of the rows that the run had."""
        return self.record["data"]["digest"]

    @property
    def table_digest(self) -> str:
        """Of the table that `data.rows` took them from. Rows drawn from a population are a table of their own."""
        return self.record["data"]["whole_digest"]

    @property
    def share_of_table(self) -> float:
        """Which is also the share of its rows that a run of another seed has too."""
        data = self.record["data"]
        return 0.0 if self.record["population"] else data["rows"] / data["whole_rows"]

    @cached_property
    def data_settings(self) -> Settings:
        return _flat("data", self.config.get("data"))

    @cached_property
    def loss(self) -> Settings:
        settings = _flat("loss", self.config.get("loss"))
        # `auto` is the same loss as the one that it stands for.
        own = {key: value for key, value in settings.items() if key != "loss.name" and not is_hidden(key)}
        return own | {"loss": self.record["loss"]}

    @property
    def table(self) -> Settings:
        """A table counts by its content, weights included, and a population by its settings."""
        if not self.record["population"]:
            return {"digest": self.table_digest}
        return {key: value for key, value in self.data_settings.items() if key != "data.rows"}

    @property
    def positive(self) -> Settings:
        """Where the score is that of one class, a class taken by default counts as if it had been named."""
        is_scored = self.record["loss"] in SCORES_OF_ONE_CLASS
        label = self.record["goal"]["positive"] if is_scored else self.record["data"]["positive"]
        return {} if label is None else {"data.positive": label}

    @cached_property
    def question(self) -> Settings:
        """What is predicted, and how that is judged, on however many rows."""
        return self.table | self.loss | self.positive

    @cached_property
    def problem(self) -> Settings:
        """What the errors are errors of. Whole groups may give each seed other rows, so those asked for count."""
        is_part = self.share_of_table < 1
        return self.question | {"rows": self.data_settings.get("data.rows", "") if is_part else "all"}

    @cached_property
    def method(self) -> Settings:
        """All else that decides the numbers, but for the seed."""
        run = self.record["run"]
        settings = {group: run["options"].get(group, "") for group in METHOD_GROUPS}
        for group in METHOD_GROUPS:
            settings |= _flat(group, self.config.get(group))
        settings.pop("family.name", None)  # `auto` is the same family as the one that it stands for
        if "learner.candidates" in settings:  # all of their settings tell searches apart, and their names name them
            settings["learner._candidates_"] = settings["learner.candidates"]
            settings["learner.candidates"] = ",".join(map(describe_candidate, rivals(self.record)))
        return settings | {"version": run["versions"].get("bestk", "")}

    def method_in(self, *groups: str) -> Settings:
        return {key: value for key, value in self.method.items() if key.partition(".")[0] in groups}


def gather(items: Iterable[Item], key: Callable[[Item], Settings]) -> list[list[Item]]:
    gathered: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        gathered[frozenset(key(item).items())].append(item)
    return list(gathered.values())


def independent_samples(runs: Sequence[Competitor]) -> float:
    """What the seeds of one method are worth: each draw of a population counts, and one table counts once.

    Subsets of a table lie between. Two of them share some of their rows, and the luck of those rows.
    """
    n_samples, shared = len({run.digest for run in runs}), runs[0].share_of_table
    return 1 / (shared + (1 - shared) / n_samples)


def is_hidden(key: str) -> bool:
    return key.partition(".")[2].startswith("_")


def _flat(key: str, value: Any) -> Settings:
    if isinstance(value, Mapping):
        return {path: text for name, item in value.items() for path, text in _flat(f"{key}.{name}", item).items()}
    if value is None and "." not in key:
        return {}
    return {key: value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)}
