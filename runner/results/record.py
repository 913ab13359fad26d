"""The content of result.json. Reports, tracking and comparison read a run through this alone."""

from typing import TypedDict

FORMAT = 1


class DataSummary(TypedDict):
    name: str  # the file's name, or the built-in option
    source: str | None  # the file's absolute path
    digest: str  # of the table as used, however it was saved
    rows: int
    target: str
    task: str
    numeric: list[str]
    nominal: list[str]
    ignored: dict[str, str]
    classes: dict[str, int] | None
    missing_cells: int
    unlabelled_rows: int
    group: str | None
    time: str | None
    notes: list[str]  # what else was inferred, a short line each


class PopulationSummary(TypedDict):
    bayes_error: float | None
    exact: bool  # whether true errors are computed, or measured on fresh rows
    rules: dict[str, float] | None  # the true error of the majority, maximum-likelihood and Bayes rules
    decisions: dict[str, dict[str, str]] | None  # where descriptions are few: rule, then description, then class
    fresh_rows: int | None  # the rows behind true errors that are not exact


class Point(TypedDict):
    """The errors are null where k could not be fitted."""

    k: float
    apparent: float | None
    estimated: float | None
    se: float | None
    true: float | None


class Chosen(TypedDict):
    k: float
    apparent: float
    estimated: float
    true: float | None


class RealError(TypedDict):
    estimate: float
    low: float
    high: float
    method: str


class FlatRegion(TypedDict):
    """The simplest and the most complex k within one standard error of the least estimated error."""

    simplest: float
    most_complex: float


class Stability(TypedDict):
    """Where the choice falls when the rows are redrawn."""

    same: float  # the share of draws that choose the same k
    in_flat_region: float
    low: float  # 80% of the choices lie from this k ...
    high: float  # ... to this one


class Resampling(TypedDict):
    description: str  # such as "5 x 10-fold cross-validation"
    splits: int
    optimistic: bool


class ClassScores(TypedDict):
    precision: float | None
    recall: float | None


class Diagnostics(TypedDict):
    """The chosen k out of sample. Each field is null for the task that it does not fit."""

    labels: list[str] | None
    confusion: list[list[float]] | None  # true class, then predicted class
    per_class: dict[str, ClassScores] | None
    auc: float | None
    rmse: float | None
    mae: float | None
    r2: float | None


class Pairing(TypedDict):
    """The chosen k split by split, for paired tests between runs whose `splits_digest` is the same."""

    splits_digest: str
    errors: list[float]
    test_to_train: float  # the mean ratio of scored rows to training rows
    wrong_rows: str | None  # one split with zero-one loss: a bit for each scored row, packed, in base 64
    block_errors: list[float] | None  # one split otherwise: the mean loss of each block of scored rows


class Findings(TypedDict):
    """What the study contributes."""

    loss: str
    measure: str  # what k counts
    curve: list[Point]
    chosen: Chosen
    flat_region: FlatRegion
    stability: Stability | None
    real_error: RealError | None
    baseline: float
    beats_baseline: bool  # False where the model cannot be told from the majority rule
    resampling: Resampling
    diagnostics: Diagnostics | None
    pairing: Pairing | None
    population: PopulationSummary | None
    fit_seconds: float
    warnings: list[str]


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
