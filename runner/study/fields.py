"""The study's part of result.json."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from runner.data.fields import PopulationSummary
from runner.study.explanation.fields import Explanation, RootSplits

# Whether the model beats the baseline. "unclear" means too few rows to tell; "ranking", see RareClass.
Signal = Literal["found", "unclear", "ranking", "none"]


class Point(TypedDict):
    """The errors are null where k could not be fitted."""

    k: float
    apparent: float | None
    estimated: float | None
    se: float | None
    true: float | None


class SearchEntry(TypedDict):
    """One candidate. `k` and `estimated` are null where it gave no model."""

    learner: str
    settings: dict[str, Any]  # those that were given
    measure: str
    k: float | None
    estimated: float | None
    status: str  # chosen, finished, dropped, not_fitted, other_task or too_many_rows
    # For a candidate of `learner=auto`: that learner's name, and the candidate's share of the votes in its model.
    within: NotRequired[str]
    share: NotRequired[float]


class Chosen(TypedDict):
    learner: str
    k: float
    apparent: float
    estimated: float
    true: float | None


class RealError(TypedDict):
    estimate: float
    low: float
    high: float
    method: str


class UnseenSubjects(TypedDict):
    """A column looks like a subject with many rows, and the error on new subjects is well above `real_error`."""

    column: str
    subjects: int
    real_error: RealError


class RareClass(TypedDict):
    """The model cannot beat the majority rule, but under balanced error the same learner beats chance."""

    label: str  # of the rare class that it finds best
    balanced_error: float
    chance: float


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


class LabelScores(ClassScores):
    """One of several labels."""

    share: float  # of the rows that have it
    error: float
    f1: float | None
    auc: float | None


class Curves(TypedDict):
    """One class or label against the rest, in a few points."""

    label: str
    share: float  # of the rows that have it, which is the precision of a guess
    roc: list[list[float]]  # the shares of the other rows and of its own that pass a threshold
    precision_recall: list[list[float]]  # recall, then precision
    calibration: list[list[float]]  # mean probability given, share that have it, share of all rows


class Goal(TypedDict):
    """What the loss leaves open."""

    positive: str | None  # the class that F1, average precision and the curves are about; null for a mean over all
    positive_is_default: bool  # the user named none, and it is the rarer of two
    thresholds: dict[str, float] | None  # under F1, the probability above which a class or label is predicted
    level: float | None  # of the quantile
    calibrated: bool  # whether the model's probabilities were rescaled to match what happened out of sample


class PredictionBand(TypedDict):
    """Rows with like predictions."""

    predicted: float  # their mean prediction
    actual: float  # their mean true value
    low: float  # 8 in 10 true values lie from here ...
    high: float  # ... to here
    miss: float  # the mean absolute error


class Misses(TypedDict):
    half: float  # half of the predictions miss by no more than this
    nine_in_ten: float
    bands: list[PredictionBand]  # from the lowest predictions to the highest


class Diagnostics(TypedDict):
    """The chosen k out of sample, by the rows' weights. Each field is null for the task that it does not fit."""

    labels: list[str] | None
    confusion: list[list[float]] | None  # true class, then predicted class
    per_class: dict[str, ClassScores] | None
    per_label: dict[str, LabelScores] | None
    curves: list[Curves] | None  # of the positive class, or else of the commonest few classes or labels
    auc: float | None
    average_precision: float | None
    f1: float | None
    brier: float | None
    rmse: float | None
    mae: float | None
    r2: float | None
    misses: Misses | None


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
    goal: Goal
    measure: str  # what k counts
    curve: list[Point]
    chosen: Chosen
    search: list[SearchEntry]
    flat_region: FlatRegion
    stability: Stability | None
    real_error: RealError | None
    unseen_subjects: UnseenSubjects | None
    baseline: float
    beats_baseline: bool  # False where the model cannot be told from the majority rule
    signal: Signal
    rare_class: RareClass | None
    resampling: Resampling
    diagnostics: Diagnostics | None
    explanation: NotRequired[Explanation | None]  # format 1 has neither of these two
    root_splits: NotRequired[RootSplits | None]
    pairing: Pairing | None
    population: PopulationSummary | None
    fit_seconds: float
    warnings: list[str]
