"""Mean ranks over tables, and Wilcoxon's test of each pair of learners with Holm's correction."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean

import numpy as np

from runner.compare.across_tables.blocks import Block, blocks_of
from runner.compare.ranking.group import Entry, Group
from runner.compare.runs.names import method_names, numbered
from runner.compare.statistics import LEVEL, holm, ranks, wilcoxon


@dataclass(frozen=True, eq=False)
class RankedLearner:
    name: str
    mean_rank: float
    # For each table.
    errors: list[float]
    ranks: list[float]
    entries: list[Entry]


@dataclass(frozen=True)
class PairTest:
    better: str  # by mean rank
    worse: str
    p: float
    p_adjusted: float


@dataclass(frozen=True, eq=False)
class TableRanks:
    tables: dict[str, Group]
    learners: list[RankedLearner]  # the best first
    tests: list[PairTest]
    is_relative: bool  # whether the tests take each error as a share of its table's baseline
    tables_left_out: list[str]
    learners_left_out: list[str]

    @cached_property
    def p_adjusted(self) -> dict[tuple[str, str], float]:
        return {(test.better, test.worse): test.p_adjusted for test in self.tests}

    @cached_property
    def least_ranks(self) -> list[float]:
        """For each table: 1, unless several share the first place."""
        return [min(on_table) for on_table in zip(*(learner.ranks for learner in self.learners), strict=True)]

    @property
    def tied_with_best(self) -> list[str]:
        best, *others = (learner.name for learner in self.learners)
        return [name for name in others if self.p_adjusted[best, name] >= LEVEL]

    @cached_property
    def ties(self) -> list[range]:
        """The longest stretches of `learners` within which no two can be told apart."""
        names, stretches, start = [learner.name for learner in self.learners], {}, 0
        for end, name in enumerate(names):
            start = max([start, *(at + 1 for at in range(start, end) if self.p_adjusted[names[at], name] < LEVEL)])
            stretches[start] = range(start, end + 1)
        return [stretch for stretch in stretches.values() if len(stretch) > 1]

    @property
    def tables_needed(self) -> int:
        """The fewest on which a pair could be told apart, were one of them ahead on every table."""
        return math.floor(math.log2(2 * len(self.tests) / LEVEL)) + 1


def across_tables(groups: Sequence[Group]) -> list[TableRanks]:
    return [_ranked(block) for block in blocks_of(groups)]


def _ranked(block: Block) -> TableRanks:
    names = method_names([dict(learner) for learner in [*block.entries, *block.other_learners]])
    by_learner = list(block.entries.values())
    errors = np.array([[_mean_error(entries) for entries in by_table] for by_table in by_learner])  # (learners, tables)
    # Wilcoxon's test ranks differences across tables, which takes one unit for them all.
    is_relative = len({group.loss for group in block.tables}) > 1 or any(map(_has_units, block.tables))
    scaled = errors / [group.baseline or 1 for group in block.tables] if is_relative else errors
    places = np.transpose([ranks(on_table) for on_table in scaled.T])
    order = np.lexsort((scaled.mean(axis=1), places.mean(axis=1)))
    pairs = list(combinations(order, 2))
    p_values = [wilcoxon(scaled[better] - scaled[worse]) for better, worse in pairs]
    table_names = _table_names([*block.tables, *block.other_tables])
    return TableRanks(
        tables=dict(zip(table_names, block.tables, strict=False)),
        learners=[
            RankedLearner(
                names[at],
                float(places[at].mean()),
                errors[at].tolist(),
                places[at].tolist(),
                [entries[0] for entries in by_learner[at]],
            )
            for at in order
        ],
        tests=[
            PairTest(names[better], names[worse], p, p_adjusted)
            for (better, worse), p, p_adjusted in zip(pairs, p_values, holm(p_values), strict=True)
        ],
        is_relative=is_relative,
        tables_left_out=table_names[len(block.tables) :],
        learners_left_out=names[len(by_learner) :],
    )


def _mean_error(entries: Sequence[Entry]) -> float:
    return fmean(entry.real_error.estimate for entry in entries if entry.real_error)


def _has_units(group: Group) -> bool:
    return group.record["data"]["task"] == "regression" or group.loss == "costs"


def _table_names(groups: Sequence[Group]) -> list[str]:
    n_targets = Counter(data for data, _ in {(group.data, group.target) for group in groups})
    return numbered([f"{each.data}, {each.target}" if n_targets[each.data] > 1 else each.data for each in groups])
