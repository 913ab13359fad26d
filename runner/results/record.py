"""The content of result.json. Reports, tracking and comparison read a run through this alone."""

from typing import NotRequired

from typing_extensions import TypedDict

from runner.data.fields import DataSummary
from runner.study.fields import Findings, SearchEntry

FORMAT = 2


class Provenance(TypedDict):
    """What the run was, and how to make it again."""

    options: dict[str, str]  # the short name picked in each group, as it was resolved
    overrides: list[str]
    command: str
    seed: int
    fingerprint: str  # of the data, the config and the code: equal fingerprints give equal numbers
    versions: dict[str, str]
    started: str  # ISO 8601, UTC
    seconds: float
    swept: NotRequired[list[str]]  # the keys that the sweep varied
    sweep: str | None


class Term(TypedDict):
    """A coefficient of a linear model, in its column's own units. Under squared_log, it adds to log(1 + amount)."""

    column: str | None  # null for the intercept
    level: str | None  # a category or a word; null for a number
    label: str | None  # the class or label whose log odds it adds to; null for regression
    value: float


class Record(Findings):
    format: int
    data: DataSummary
    run: Provenance
    importances: dict[str, float] | None
    coefficients: list[Term] | None  # the first few hundred; the model lists those that matter most first
    model_bytes: int | None
    mlflow_run_id: str | None


def rivals(record: Record) -> list[SearchEntry]:
    """The candidates among which the run chose. A plain run has one."""
    return [entry for entry in record["search"] if "within" not in entry]


def members_tried(record: Record) -> list[SearchEntry]:
    """Those within the chosen candidate, if it is a search of its own."""
    return [entry for entry in record["search"] if entry.get("within") == record["chosen"]["learner"]]
