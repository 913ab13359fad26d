"""The content of result.json. Reports, tracking and comparison read a run through this alone."""

from typing_extensions import TypedDict

from runner.data.fields import DataSummary
from runner.study.fields import Findings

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
    sweep: str | None


class Record(Findings):
    format: int
    data: DataSummary
    run: Provenance
    importances: dict[str, float] | None
    model_bytes: int | None
    mlflow_run_id: str | None
