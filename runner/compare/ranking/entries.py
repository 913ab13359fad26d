"""From the runs of one problem to its ranking: pool the seeds, order by real error, and test."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, median_low

from runner.compare.ranking.group import Entry, Group, Interval, chosen_alike
from runner.compare.ranking.standings import with_standings
from runner.compare.ranking.winner import winner_of
from runner.compare.runs.competitor import METHOD_GROUPS, Competitor, gather, independent_samples
from runner.compare.runs.names import method_names


def rank_problem(name: str, runs: Sequence[Competitor]) -> Group:
    methods = [_one_for_each_seed(same_method) for same_method in gather(runs, lambda run: run.method)]
    names = method_names([seeds[0].method for seeds in methods])
    entries = sorted(map(_pooled, names, methods), key=_order)
    ranked = _mark_simplest(with_standings([entry for entry in entries if entry.real_error]))
    entries = ranked + entries[len(ranked) :]
    leading = entries[0].records
    population = leading[0]["population"]
    return Group(
        data=name,
        target=leading[0]["data"]["target"],
        rows=median_low(record["data"]["rows"] for record in leading),
        loss=leading[0]["loss"],
        baseline=fmean(record["baseline"] for record in leading),
        bayes_error=population["bayes_error"] if population else None,
        entries=entries,
        winner=winner_of(entries),
    )


def _one_for_each_seed(runs: list[Competitor]) -> list[Competitor]:
    """A run made twice is no more evidence than a run made once. The later one counts."""
    latest = {run.seed: run for run in sorted(runs, key=lambda run: run.record["run"]["started"])}
    return [latest[seed] for seed in sorted(latest)]


def _pooled(name: str, runs: list[Competitor]) -> Entry:
    records = [run.record for run in runs]
    chosen = [record["chosen"] for record in records]
    true = [point["true"] for point in chosen if point["true"] is not None]
    sizes = [record["model_bytes"] for record in records if record["model_bytes"] is not None]
    return Entry(
        rank=None,
        name=name,
        standing="unranked",
        simplest=False,
        options={group: runs[0].method[group] for group in METHOD_GROUPS},
        learner=chosen[0]["learner"],
        measure=records[0]["measure"],
        k=median_low(record["chosen"]["k"] for record in chosen_alike(records)),
        real_error=_pooled_interval(runs),
        estimated=fmean(point["estimated"] for point in chosen),
        optimistic=records[0]["resampling"]["optimistic"],
        apparent=fmean(point["apparent"] for point in chosen),
        true=fmean(true) if true else None,
        model_bytes=median_low(sizes) if sizes else None,
        paired=None,
        runs=tuple(runs),
    )


def _pooled_interval(runs: Sequence[Competitor]) -> Interval | None:
    """Only new rows narrow an interval. Other seeds on the same rows share those rows' luck."""
    errors = [error for run in runs if (error := run.record["real_error"])]
    if len(errors) < len(runs):
        return None
    estimate, samples = fmean(error["estimate"] for error in errors), independent_samples(runs)
    if math.isclose(samples, 1):
        return Interval(estimate, fmean(error["low"] for error in errors), fmean(error["high"] for error in errors))
    below = fmean((error["estimate"] - error["low"]) ** 2 for error in errors)
    above = fmean((error["high"] - error["estimate"]) ** 2 for error in errors)
    return Interval(estimate, estimate - math.sqrt(below / samples), estimate + math.sqrt(above / samples))


def _order(entry: Entry) -> tuple[bool, bool, float, int, str]:
    error = entry.real_error.estimate if entry.real_error else entry.estimated
    return not entry.real_error, not entry.real_error and entry.optimistic, error, entry.model_bytes or 0, entry.name


def _mark_simplest(entries: list[Entry]) -> list[Entry]:
    """Five leaves are neither more nor less than five neighbours, so across such measures none is simplest."""
    tied = [entry for entry in entries if entry.standing in ("best", "tied")]
    curves = [entry.record["curve"] for entry in tied]
    directions = {math.copysign(1, curve[-1]["k"] - curve[0]["k"]) for curve in curves if len(curve) > 1}
    means_the_same = len(gather(tied, lambda entry: entry.meaning_of_k)) == len(directions) == 1
    if not means_the_same or len({entry.k for entry in tied}) == 1:
        return entries
    (direction,) = directions
    simplest = min(tied, key=lambda entry: direction * entry.k)
    return [replace(entry, simplest=True) if entry is simplest else entry for entry in entries]
