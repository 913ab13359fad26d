"""A group's table in words, alike in the terminal and on the page."""

from dataclasses import dataclass

from runner.compare.board import LEVEL, Entry, Group
from runner.report.wording import baseline_name, describe_k, error_format


@dataclass(frozen=True)
class EntryText:
    rank: str
    name: str
    k: str
    real_error: str
    interval: str
    estimated: str
    true: str
    standing: str
    test: str
    p: str


def text_of(entry: Entry, group: Group) -> EntryText:
    show, real, paired = error_format(group.record), entry.real_error, entry.paired
    return EntryText(
        rank=str(entry.rank or "-"),
        name=entry.name,
        k=describe_model(entry),
        real_error=show(real.estimate) if real else "-",
        interval=f"{show(real.low)} to {show(real.high)}" if real else "",
        estimated=show(entry.estimated) + " (optimistic)" * entry.optimistic,
        true=show(entry.true),
        standing=_standing(entry, group),
        test=f"{paired.test} against {paired.against}" if paired else "",
        p="" if paired is None else "<0.001" if paired.p_adjusted < 0.001 else f"{paired.p_adjusted:.3f}",
    )


def describe_model(entry: Entry) -> str:
    """Such as "5 leaves", or for a search "lda, shrinkage = 0.2"."""
    k = describe_k(entry.k, entry.measure)
    return f"{entry.learner}, {k}" if len(entry.record["search"]) > 1 else k


def bounds(group: Group) -> str:
    show = error_format(group.record)
    bayes = "" if group.bayes_error is None else f"; the Bayes error is {show(group.bayes_error)}"
    return f"The baseline, {baseline_name(group.record)}, has {show(group.baseline)}{bayes}."


def _standing(entry: Entry, group: Group) -> str:
    """A test against another entry than the best names that entry's rank."""
    paired = entry.paired
    if paired and paired.against > 1 and entry.standing == "worse":
        return f"worse than {paired.against}"
    if paired and paired.against > 1 and paired.p_adjusted >= LEVEL:
        return f"tied with {paired.against}"
    has_rivals = any(other.standing == "tied" for other in group.entries)
    return entry.standing + ", simplest" * (entry.simplest and has_rivals)
