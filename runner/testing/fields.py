"""What a model keeps of its run in order to be tested, and what a test gives."""

from typing import Literal

from typing_extensions import TypedDict

from runner.study.fields import Diagnostics, RealError

Comparison = Literal["agrees", "worse", "better"]
# What is counted of a column. Free text has two: how many words a cell has, and which.
Aspect = Literal["value", "length", "words", "target"]


class Histogram(TypedDict):
    """The last bin holds the missing cells."""

    aspect: Aspect
    position: int  # in the schema's columns, texts or labels
    edges: list[float] | None  # of ordered values: between the bins
    codes: list[int] | None  # of categories: those with a bin of their own. The rest share one
    counts: list[int]


class Reference(TypedDict):
    """It travels with the model, so it holds nothing of any one row."""

    loss: str
    promised: RealError | None
    positive: str | None
    group: str | None
    time: str | None
    weight: str | None
    digest: str
    # Format 1 stored none of the rest.
    histograms: list[Histogram] | None
    rows_per_unit: float  # how many of the rows in the histograms share a group
    repeated_share: float  # of the training rows, those that equal another by chance
    copies_are_grouped: bool  # the run found more equal rows than chance explains, and kept them together


class Error(TypedDict):
    """With its 95% interval. Lower is better, as in every stored error."""

    estimate: float
    low: float
    high: float


class Shift(TypedDict):
    """A column whose distribution differs from that of training by more than chance."""

    column: str
    distance: float  # the share of rows that would have to change bins to undo it
    gained: str  # the cells that have gained most, such as "above 5.2"
    training_share: float  # of those cells
    share: float


class Tested(TypedDict):
    """What `bestk evaluate --json` prints."""

    rows: int
    unlabelled_rows: int
    loss: str
    error: Error
    promised: RealError | None
    agrees: bool | None  # null where nothing was promised
    comparison: Comparison | None
    scores: Diagnostics
    scores_rows: int  # fewer than `rows` where the scores come from a sample
    shifted: list[Shift] | None  # the furthest first; null where the model has no histograms
    target_shifts: list[Shift] | None
    copies: int | None  # the rows that equal a training row; null away from the run's folder
    expected_copies: float | None  # were they as common as they are among the training rows
    error_without_copies: Error | None  # where there are more copies than that explains
    digest: str  # of the rows and their weights, in any order
    warnings: list[str]
