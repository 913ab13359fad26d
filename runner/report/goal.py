"""What the run aimed at, where its loss left that open."""

from collections.abc import Iterator

from runner.report.error_scale import ErrorScale
from runner.report.wording import format_share, list_some, quoted
from runner.results.record import Record


def sought_class(record: Record) -> str | None:
    """The positive class, where the user named it or the loss is a score of finding it."""
    goal = record["goal"]
    return goal["positive"] if ErrorScale.of(record).higher_is_better or not goal["positive_is_default"] else None


def describe_goal(record: Record) -> Iterator[str]:
    goal = record["goal"]
    if (sought := sought_class(record)) is not None:
        why = "the rarer (data.positive)" if goal["positive_is_default"] else "as you set"
        yield f"The positive class, to be found, is {quoted(sought)}, {why}."
    if thresholds := goal["thresholds"]:
        yield _thresholds(thresholds)
    if goal["level"] is not None:
        yield f"It aims at a quantile: the value that {100 * goal['level']:g}% of such rows do not exceed."


def _thresholds(thresholds: dict[str, float]) -> str:
    if len(thresholds) == 1:
        [(label, threshold)] = thresholds.items()
        return (
            f"It answers {quoted(label)} above a probability of {format_share(threshold)}, the threshold best for F1."
        )
    listed = [f"{quoted(label)} {format_share(threshold, 0)}" for label, threshold in thresholds.items()]
    return f"Each answer has its own threshold of probability, the best for F1: {list_some(listed, 120, 80)}."
