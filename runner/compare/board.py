"""A leaderboard as plain data: the content of leaderboard.json, and the curves."""

from dataclasses import dataclass, field
from typing import Literal

from runner.compare.settings import Competitor
from runner.results.record import Record

FORMAT = 2
LEVEL = 0.05

# unpaired: on other splits than the best, or on none that a test can use. unranked: without a real error.
Standing = Literal["best", "tied", "worse", "unpaired", "unranked"]


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class PairedTest:
    against: int  # the rank of the best entry on the same splits
    test: str
    difference: float
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class Entry:
    """One setting, with its seeds pooled: errors are means, and k and the size are medians."""

    rank: int | None
    name: str
    standing: Standing
    simplest: bool  # of the best and those tied with it
    options: dict[str, str]
    learner: str  # of the model delivered, which a search has chosen
    measure: str
    k: float
    real_error: Interval | None
    estimated: float
    optimistic: bool
    apparent: float
    true: float | None
    model_bytes: int | None
    paired: PairedTest | None
    runs: tuple[Competitor, ...] = field(repr=False)  # by seed

    @property
    def records(self) -> list[Record]:
        return [run.record for run in self.runs]

    @property
    def record(self) -> Record:
        return self.runs[0].record

    @property
    def is_worse_than_best(self) -> bool:
        return self.standing == "worse" and self.paired is not None and self.paired.against == 1

    @property
    def seeds(self) -> list[int]:
        return [record["run"]["seed"] for record in self.records]


@dataclass(frozen=True)
class Winner:
    """The first entry. `real_error` is corrected for its having won, and is None if it had none to correct."""

    name: str
    run: Competitor = field(repr=False)
    real_error: Interval | None
    correction: str | None  # nested, redraws, or none where it had no rival


@dataclass(frozen=True)
class Group:
    """Runs whose errors can be compared: the same rows or population, and the same loss."""

    data: str
    target: str
    rows: int
    loss: str
    baseline: float
    bayes_error: float | None
    entries: list[Entry]
    winner: Winner
    verdict: list[str]

    @property
    def record(self) -> Record:
        """One of the leading runs, for what all the runs have in common."""
        return self.winner.run.record

    @property
    def title(self) -> str:
        return f"{self.data}: {self.rows:,} rows, target {self.target}, {self.loss.replace('_', '-')} loss"


@dataclass(frozen=True)
class Leaderboard:
    groups: list[Group]
