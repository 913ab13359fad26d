"""What a ranking says, in plain sentences."""

from collections.abc import Sequence

from runner.common.text import shorten
from runner.compare.board import LEVEL, Entry, Interval, Winner
from runner.compare.entry_text import describe_model
from runner.report.wording import baseline_name, count_of, error_format, list_some

NAMES_WIDTH = 120


def group_verdict(entries: Sequence[Entry], winner: Winner) -> list[str]:
    """`entries` are in order, those without a rank last."""
    sentences = _about_the_best(entries, winner.real_error) if winner.real_error else []
    if unranked := [entry for entry in entries if not entry.rank]:
        sentences.append(
            f"Not ranked: {_names(unranked)}. With assessment=none there is no real error, and the least estimated "
            "error flatters a model. Run again with assessment=auto."
        )
    if any(len(entry.runs) > 1 for entry in entries):
        sentences.append(_about_seeds(entries))
    return sentences


def _about_the_best(entries: Sequence[Entry], real: Interval) -> list[str]:
    best, show = entries[0], error_format(entries[0].record)
    error = f"a real error of {show(real.estimate)} (95% interval {show(real.low)} to {show(real.high)})"
    if len(entries) == 1:
        sentences = [
            f"{_described(best)} has {error}. There is nothing to compare it with: try bestk -m learner=tree,knn "
            "on the same data."
        ]
    else:
        is_changed = best.real_error and show(best.real_error.estimate) != show(real.estimate)
        why = " Its figure in the table is lower, as the best of several is partly luck." if is_changed else ""
        sentences = [f"Best: {_described(best)}, with {error}, corrected for having won.{why}"]
        sentences += _about_the_others(entries)
    if not any(record["beats_baseline"] and real.high < record["baseline"] for record in best.records):
        subject = "It" if len(entries) == 1 else "Even the best"
        sentences.append(f"{subject} cannot be told from {baseline_name(best.record)}.")
    return sentences


def _about_the_others(entries: Sequence[Entry]) -> list[str]:
    tied, worse, unpaired = (
        [entry for entry in entries if entry.standing == standing] for standing in ("tied", "worse", "unpaired")
    )
    sentences = []
    if tied:
        simplest = next(entry for entry in entries if entry.simplest)
        sentences.append(
            f"Tied with it, as far as paired tests at {LEVEL:.0%} can tell: {_names(tied)}. "
            f"The simplest of these {len(tied) + 1} is {_described(simplest)}."
        )
    elif any(entry.paired and entry.paired.against == 1 for entry in worse):
        sentences.append(f"Paired tests at {LEVEL:.0%} leave no run tied with it.")
    if unpaired:
        sentences.append(
            f"Not tested against the best: {_names(unpaired)}. A paired test needs the same rows, estimator and seed, "
            "and an estimator that is not optimistic."
        )
    return sentences


def _about_seeds(entries: Sequence[Entry]) -> str:
    most = max(entries, key=lambda entry: len(entry.runs))
    is_even = all(entry.seeds == most.seeds for entry in entries)
    pooled = (
        f"Errors are means over {'' if is_even else 'up to '}{count_of(len(most.runs), 'seed')}, and k is the median."
    )
    if most.record["population"]:
        return f"{pooled} Each seed drew new rows, so more seeds narrow the intervals."
    return f"{pooled} The seeds split the same rows, so they do not narrow the intervals."


def _described(entry: Entry) -> str:
    return f"{shorten(entry.name, NAMES_WIDTH)} ({describe_model(entry)})"


def _names(entries: Sequence[Entry]) -> str:
    return list_some([entry.name for entry in entries], NAMES_WIDTH)
