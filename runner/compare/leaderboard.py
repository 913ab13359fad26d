"""From runs to a ranking: pool the seeds, rank by real error, and test each entry against the best on its splits."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import fmean, median_low

from runner.compare.board import LEVEL, Entry, Group, Interval, Leaderboard, PairedTest, Standing
from runner.compare.pairing import errors_of, paired_test
from runner.compare.settings import METHOD_GROUPS, Competitor, data_names, gather, method_names
from runner.compare.statistics import holm
from runner.compare.verdict import group_verdict
from runner.compare.winner import winner_of
from runner.results.folder import read_config
from runner.results.record import Record


def leaderboard(records: Mapping[Path, Record]) -> Leaderboard:
    return rank_runs(Competitor(folder, record, read_config(folder)) for folder, record in records.items())


def rank_runs(runs: Iterable[Competitor]) -> Leaderboard:
    problems = gather(runs, lambda run: run.problem)
    names = data_names([same_problem[0] for same_problem in problems])
    return Leaderboard([_group(name, same_problem) for name, same_problem in zip(names, problems, strict=True)])


def _group(name: str, runs: list[Competitor]) -> Group:
    methods = [_one_for_each_seed(same_method) for same_method in gather(runs, lambda run: run.method)]
    names = method_names([seeds[0].method for seeds in methods])
    entries = sorted(map(_pooled, names, methods), key=_order)
    ranked = _mark_simplest(_tested([entry for entry in entries if entry.real_error]))
    entries = ranked + entries[len(ranked) :]
    leading, winner = entries[0].records, winner_of(entries)
    data, population = leading[0]["data"], leading[0]["population"]
    return Group(
        data=name,
        target=data["target"],
        rows=data["rows"],
        loss=leading[0]["loss"],
        baseline=fmean(record["baseline"] for record in leading),
        bayes_error=population["bayes_error"] if population else None,
        entries=entries,
        winner=winner,
        verdict=group_verdict(entries, winner),
    )


def _one_for_each_seed(runs: list[Competitor]) -> list[Competitor]:
    """A run made twice is no more evidence than a run made once. The later one counts."""
    latest = {run.record["run"]["seed"]: run for run in sorted(runs, key=lambda run: run.record["run"]["started"])}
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
        k=median_low(point["k"] for point in chosen if point["learner"] == chosen[0]["learner"]),
        real_error=_pooled_interval(records),
        estimated=fmean(point["estimated"] for point in chosen),
        optimistic=records[0]["resampling"]["optimistic"],
        apparent=fmean(point["apparent"] for point in chosen),
        true=fmean(true) if true else None,
        model_bytes=median_low(sizes) if sizes else None,
        paired=None,
        runs=tuple(runs),
    )


def _pooled_interval(records: Sequence[Record]) -> Interval | None:
    """Only new rows narrow an interval. Other seeds on the same rows share those rows' luck."""
    errors = [record["real_error"] for record in records if record["real_error"]]
    if len(errors) < len(records):
        return None
    estimate = fmean(error["estimate"] for error in errors)
    if len({record["data"]["digest"] for record in records}) == 1:
        return Interval(estimate, fmean(error["low"] for error in errors), fmean(error["high"] for error in errors))
    below = math.hypot(*(error["estimate"] - error["low"] for error in errors))
    above = math.hypot(*(error["high"] - error["estimate"] for error in errors))
    return Interval(estimate, estimate - below / len(errors), estimate + above / len(errors))


def _order(entry: Entry) -> tuple[bool, bool, float, int, str]:
    error = entry.real_error.estimate if entry.real_error else entry.estimated
    return not entry.real_error, not entry.real_error and entry.optimistic, error, entry.model_bytes or 0, entry.name


def _tested(entries: list[Entry]) -> list[Entry]:
    """The best was picked by its errors, so Holm's correction covers every pair, not just those that include it."""
    scores = [errors_of(entry.records) for entry in entries]
    outcomes = {
        (better, worse): outcome
        for better, worse in combinations(range(len(entries)), 2)
        if (outcome := paired_test(scores[worse], scores[better]))
    }
    tests: dict[int, PairedTest] = {}
    adjusted = holm([outcome.p for outcome in outcomes.values()])
    for ((better, worse), outcome), p_adjusted in zip(outcomes.items(), adjusted, strict=True):
        tests.setdefault(worse, PairedTest(better + 1, outcome.test, outcome.difference, outcome.p, p_adjusted))
    return [
        replace(
            entry, rank=index + 1, standing=_standing(tests.get(index)) if index else "best", paired=tests.get(index)
        )
        for index, entry in enumerate(entries)
    ]


def _standing(test: PairedTest | None) -> Standing:
    if test is None:
        return "unpaired"
    if test.p_adjusted < LEVEL:
        # Over several seeds, an entry can rank lower overall and yet be ahead on the seeds that the two share.
        return "worse" if test.difference > 0 else "unpaired"
    return "tied" if test.against == 1 else "unpaired"


def _mark_simplest(entries: list[Entry]) -> list[Entry]:
    """By k where it means the same for all of them; across learners, by the size of the stored model."""
    tied = [entry for entry in entries if entry.standing in ("best", "tied")]
    if not tied:
        return entries
    kinds = {"leaves" if entry.measure == "leaves" else (entry.learner, entry.measure) for entry in tied}
    curves = [record["curve"] for entry in tied for record in entry.records]
    directions = {math.copysign(1, curve[-1]["k"] - curve[0]["k"]) for curve in curves if len(curve) > 1}
    if len(kinds) == 1 and len(directions) == 1:
        direction = directions.pop()
        simplest = min(tied, key=lambda entry: direction * entry.k)
    else:
        simplest = min(tied, key=lambda entry: entry.model_bytes or math.inf)
    return [replace(entry, simplest=entry is simplest) for entry in entries]
