"""The ranking of one problem, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from runner.compare.runs.competitor import Competitor, Settings
from runner.report.error_scale import ErrorScale
from runner.results.record import Record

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


@dataclass(frozen=True, eq=False)
class Entry:
    """One setting, with its seeds pooled: errors are means, and k and the size are medians."""

    rank: int | None
    name: str
    standing: Standing
    simplest: bool  # of the best and those tied with it, where k means the same for them all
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
    def method(self) -> Settings:
        return self.runs[0].method

    @property
    def meaning_of_k(self) -> Settings:
        """Equal where two values of k can be compared: the leaves of any trees, or one measure of one kind of model."""
        if self.measure == "leaves":
            return {"measure": self.measure}
        parts = self.runs[0].method_in("learner").items()
        classes = {key: value for key, value in parts if key.count(".") > 1 and key.endswith("._target_")}
        return {"measure": self.measure, "learner": self.learner} | classes

    @property
    def is_worse_than_best(self) -> bool:
        return self.standing == "worse" and self.paired is not None and self.paired.against == 1

    @property
    def seeds(self) -> list[int]:
        return [run.seed for run in self.runs]


@dataclass(frozen=True)
class Winner:
    """The first entry. `real_error` is corrected for its having won, and is None if it had none to correct."""

    name: str
    run: Competitor = field(repr=False)
    real_error: Interval | None
    correction: str | None  # nested, redraws, or none where it had no rival


@dataclass(frozen=True, eq=False)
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

    @property
    def record(self) -> Record:
        """One of the leading runs, for what all the runs have in common."""
        return self.winner.run.record

    @property
    def question(self) -> Settings:
        return self.winner.run.question

    @cached_property
    def scale(self) -> ErrorScale:
        return ErrorScale.of(self.record)

    @property
    def beats_baseline(self) -> bool:
        """Whether the winner does, once its luck is allowed for."""
        real = self.winner.real_error
        records = self.entries[0].records
        return real is not None and any(each["beats_baseline"] and real.high < each["baseline"] for each in records)


def chosen_alike(records: Sequence[Record]) -> list[Record]:
    """Those whose k means what the first's does. Under other seeds a search may choose another learner or family."""
    kinds = [(record["chosen"]["learner"], record["measure"]) for record in records]
    return [record for record, kind in zip(records, kinds, strict=True) if kind == kinds[0]]
