"""Each entry's test against the best on its splits."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from runner.compare.ranking.by_rows import by_request, row_test
from runner.compare.ranking.group import Entry, PairedTest, Standing
from runner.compare.ranking.pairing import errors_of, paired_test
from runner.compare.statistics import LEVEL, holm

# Pairs grow with the square of the entries. Beyond these, only the tests that are shown are made.
MOST_PAIRS = 1000


def with_standings(entries: Sequence[Entry]) -> list[Entry]:
    """`entries` are in order, and all have a real error."""
    tests = _tests(entries)
    return [
        replace(entry, rank=at + 1, standing=_standing(tests.get(at)) if at else "best", paired=tests.get(at))
        for at, entry in enumerate(entries)
    ]


def _tests(entries: Sequence[Entry]) -> dict[int, PairedTest]:
    """The best was picked by its errors, so Holm's correction covers every pair, not just those that include it."""
    errors = [errors_of(entry.runs) for entry in entries]
    requests = [by_request(entry.runs) for entry in entries]
    keys = [{*by_splits, *asked} for by_splits, asked in zip(errors, requests, strict=True)]
    pairs = [pair for pair in combinations(range(len(entries)), 2) if not keys[pair[0]].isdisjoint(keys[pair[1]])]
    best_partner = {worse: better for better, worse in reversed(pairs)}
    tested = pairs if len(pairs) <= MOST_PAIRS else [(better, worse) for worse, better in best_partner.items()]
    outcomes = {
        (better, worse): outcome
        for better, worse in tested
        if (outcome := paired_test(errors[worse], errors[better]) or row_test(requests[worse], requests[better]))
    }
    adjusted = holm([outcome.p for outcome in outcomes.values()], untested=len(pairs) - len(tested))
    tests: dict[int, PairedTest] = {}
    for ((better, worse), outcome), p_adjusted in zip(outcomes.items(), adjusted, strict=True):
        tests.setdefault(worse, PairedTest(better + 1, outcome.test, outcome.difference, outcome.p, p_adjusted))
    return tests


def _standing(test: PairedTest | None) -> Standing:
    if test is None:
        return "unpaired"
    if test.p_adjusted < LEVEL:
        # Over several seeds, an entry can rank lower overall and yet be ahead on the seeds that the two share.
        return "worse" if test.difference > 0 else "unpaired"
    return "tied" if test.against == 1 else "unpaired"
