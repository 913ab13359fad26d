"""What result.json says about the rows."""

from typing_extensions import TypedDict


class DataSummary(TypedDict):
    name: str  # the file's name, or the built-in option
    source: str | None  # the file's absolute path
    digest: str  # of the table as used, however it was saved
    rows: int
    whole_digest: str  # these two are of the table before data.rows took a part of it
    whole_rows: int
    target: str  # of several labels, their names with commas between
    task: str
    numeric: list[str]
    nominal: list[str]
    text: list[str]
    date_parts: list[str]  # derived, such as "day (weekday)". The other lists hold the table's own columns
    ignored: dict[str, str]
    classes: dict[str, int] | None  # the rows in each class, or that have each label
    labels: list[str] | None  # the target's columns, if there are several
    positive: str | None  # the one of `classes` that data.positive names
    missing_cells: int
    unlabelled_rows: int
    group: str | None
    time: str | None
    weight: str | None
    notes: list[str]  # what else was inferred, a short line each


class PopulationSummary(TypedDict):
    bayes_error: float | None
    exact: bool  # whether true errors are computed, or measured on fresh rows
    rules: dict[str, float] | None  # the true error of the majority, maximum-likelihood and Bayes rules
    decisions: dict[str, dict[str, str]] | None  # where descriptions are few: rule, then description, then class
    fresh_rows: int | None  # the rows behind true errors that are not exact
