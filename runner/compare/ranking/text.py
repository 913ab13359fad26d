"""A ranking in words: its table, and what it says."""

from collections.abc import Sequence

from runner.common.text import shorten
from runner.compare.ranking.group import Entry, Group, Interval
from runner.compare.runs.competitor import SCORES_OF_ONE_CLASS
from runner.compare.section import Cell, Column, Section, format_p
from runner.compare.statistics import LEVEL
from runner.report.colours import run_colours
from runner.report.error_scale import ErrorScale
from runner.report.wording import baseline_name, count_of, describe_k, list_some
from runner.results.record import rivals

NAMES_WIDTH = 120


def ranking_section(group: Group) -> Section:
    entries, scale, colours = group.entries, group.scale, entry_colours(group.entries)
    tests = [
        Cell(format_p(test.p_adjusted), note=f"{test.test} against {test.against}") if test else Cell("")
        for test in (entry.paired for entry in entries)
    ]
    columns = [
        Column.of("", [str(entry.rank or "-") for entry in entries]),
        Column("run", [Cell(each.name, each.rank == 1, colours[each.name], each.runs[0]) for each in entries]),
        Column.of("chosen k", list(map(describe_model, entries)), is_number=False),
        *error_columns(entries, scale),
        Column.of("estimated", [estimated(entry, scale) for entry in entries], is_spare=bool(entries[-1].rank)),
        Column.of("standing", list(map(_standing, entries)), is_number=False),
        Column("Holm p", tests, is_number=True, is_spare=True),
    ]
    explanation = (
        f"The {scale.name} is {scale.meaning}. The real one is what to expect on new rows; the estimated one was used "
        "to choose k, which flatters it. Holm p says how often luck alone would leave a run this far behind the best, "
        "allowing for the number of runs. A tie means that these rows cannot tell two runs apart, not that they are "
        "equal."
    )
    return Section(f"Leaderboard for {problem_title(group)}", columns, [*_verdict(group), bounds(group)], explanation)


def error_columns(entries: Sequence[Entry], scale: ErrorScale) -> list[Column]:
    """The real error, its interval and, on a known population, the true error."""
    errors = [entry.real_error for entry in entries]
    return [
        Column.of(f"real {scale.name}", [scale.text(real.estimate if real else None) for real in errors]),
        Column("95% interval", [_interval_cell(real, scale) for real in errors], is_spare=True),
        Column.of("true", [scale.text(entry.true) for entry in entries], is_spare=True),
    ]


def entry_colours(entries: Sequence[Entry]) -> dict[str, str]:
    """By name. They are dealt in the order of the names, so that a colour does not follow the rank."""
    learners = dict(sorted((entry.name, entry.options["learner"]) for entry in entries))
    return dict(zip(learners, run_colours(list(learners.values())), strict=True))


def problem_title(group: Group, rows: str | None = None) -> str:
    weight = group.record["data"]["weight"]
    weighted = f" weighted by {weight}" if weight else ""
    return f"{group.data}: {rows or f'{group.rows:,}'} rows{weighted}, target {group.target}, {judged_by(group)}"


def judged_by(group: Group) -> str:
    """Such as "zero-one loss", "quantile loss at 0.9" or "F1 of ill"."""
    goal = group.record["goal"]
    name = group.scale.name if group.scale.higher_is_better else f"{group.loss.replace('_', '-')} loss"
    if goal["level"] is not None:
        return f"{name} at {goal['level']:g}"
    return f"{name} of {goal['positive']}" if group.loss in SCORES_OF_ONE_CLASS and goal["positive"] else name


def describe_model(entry: Entry) -> str:
    """Such as "5 leaves", or for a search "lda, shrinkage = 0.2"."""
    k = describe_k(entry.k, entry.measure)
    return f"{entry.learner}, {k}" if len(rivals(entry.record)) > 1 else k


def describe_entry(entry: Entry) -> str:
    return f"{shorten(entry.name, NAMES_WIDTH)} ({describe_model(entry)})"


def describe_real_error(real: Interval, scale: ErrorScale) -> str:
    return f"a real {scale.name} of {scale.text(real.estimate)} (95% interval {scale.interval(real.low, real.high)})"


def estimated(entry: Entry, scale: ErrorScale) -> str:
    return scale.text(entry.estimated) + " (optimistic)" * entry.optimistic


def bounds(group: Group) -> str:
    bayes = "" if group.bayes_error is None else f"; the Bayes rule has {group.scale.text(group.bayes_error)}"
    return f"The baseline, {baseline_name(group.record)}, has {group.scale.text(group.baseline)}{bayes}."


def about_seeds(entries: Sequence[Entry]) -> list[str]:
    most = max(entries, key=lambda entry: len(entry.runs))
    if len(most.runs) == 1:
        return []
    up_to = "" if all(entry.seeds == most.seeds for entry in entries) else "up to "
    if most.record["population"]:
        effect = "Each seed drew new rows, so more seeds narrow the intervals."
    elif len({run.digest for run in most.runs}) > 1:
        effect = "Each seed took other rows of one table, which narrows the intervals only as far as those differ."
    else:
        effect = "The seeds split the same rows, so they do not narrow the intervals."
    return [f"Figures are means over {up_to}{count_of(len(most.runs), 'seed')}, and k is the median. {effect}"]


def names_of(entries: Sequence[Entry]) -> str:
    return list_some([entry.name for entry in entries], NAMES_WIDTH)


def _interval_cell(real: Interval | None, scale: ErrorScale) -> Cell:
    if real is None:
        return Cell("")
    low, high = scale.ends(real.low, real.high)
    return Cell(scale.interval(real.low, real.high), bar=(low, scale.value(real.estimate), high))


def _standing(entry: Entry) -> str:
    """A test against another entry than the best names that entry's rank."""
    paired = entry.paired
    if paired and paired.against > 1 and entry.standing == "worse":
        return f"worse than {paired.against}"
    if paired and paired.against > 1 and paired.p_adjusted >= LEVEL:
        return f"tied with {paired.against}"
    return entry.standing + ", simplest" * entry.simplest


def _verdict(group: Group) -> list[str]:
    sentences = _about_the_best(group, group.winner.real_error) if group.winner.real_error else []
    if unranked := [entry for entry in group.entries if not entry.rank]:
        sentences.append(
            f"Not ranked: {names_of(unranked)}. With assessment=none there is no real error, and the least estimated "
            "error flatters a model. Run again with assessment=auto."
        )
    return sentences + about_seeds(group.entries)


def _about_the_best(group: Group, real: Interval) -> list[str]:
    (best, *others), scale = group.entries, group.scale
    error = describe_real_error(real, scale)
    if others:
        is_changed = best.real_error and scale.text(best.real_error.estimate) != scale.text(real.estimate)
        why = " Its figure in the table is better, as the best of several is partly luck." if is_changed else ""
        sentences = [f"Best: {describe_entry(best)}, with {error}, corrected for having won.{why}"]
        sentences += _about_the_others(group.entries)
    else:
        sentences = [
            f"{describe_entry(best)} has {error}. There is nothing to compare it with: try bestk -m learner=tree,knn "
            "on the same data."
        ]
    if not group.beats_baseline:
        sentences.append(f"{'Even the best' if others else 'It'} cannot be told from {baseline_name(best.record)}.")
    return sentences


def _about_the_others(entries: Sequence[Entry]) -> list[str]:
    tied, worse, unpaired = (
        [entry for entry in entries if entry.standing == standing] for standing in ("tied", "worse", "unpaired")
    )
    sentences = []
    if tied:
        sentences.append(f"Tied with it, as far as paired tests at {LEVEL:.0%} can tell: {names_of(tied)}.")
        if simplest := next((entry for entry in entries if entry.simplest), None):
            sentences[-1] += f" The simplest of these {len(tied) + 1} is {describe_entry(simplest)}."
    elif any(entry.is_worse_than_best for entry in worse):
        sentences.append(f"Paired tests at {LEVEL:.0%} leave no run tied with it.")
    if unpaired:
        sentences.append(
            f"Not tested against the best: {names_of(unpaired)}. A paired test needs the same rows, estimator and "
            "seed, and an estimator that is not optimistic."
        )
    return sentences
