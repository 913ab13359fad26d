"""The splits that are tried at a node."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.tree.growing.grow import GrownTree
from learners.tree.growing.state import Rules
from learners.tree.growing.weights import Weights
from learners.tree.structure import children_reached

GAIN_DIGITS = 9  # of a share of the node's impurity. Gains that agree so far differ only by rounding


class Split(NamedTuple):
    column: int
    threshold: float  # NaN for a nominal column
    child_of_row: Ints  # for each of the node's rows
    n_children: int = 2


class Rule(NamedTuple):
    """A split as it applies to any row. See `Branches`."""

    column: int
    threshold: float
    fallback: int
    routes: list[tuple[int, int]]  # (level, child)


@dataclass(frozen=True, eq=False)
class Candidates:
    x: Floats  # (table rows, columns)
    weights: Weights  # (table rows,)
    searched: Ints  # the columns that may be split
    is_nominal: list[bool]
    rules: Rules

    def from_below(self, grown: GrownTree, node: int, rows: Ints) -> Iterator[Split]:
        """The splits that the greedy tree makes at `node` and under it, its own first and then by falling gain.

        They are known to matter, and include other thresholds of one column (Kohler et al., arXiv:2309.12701). They
        gave less error on test rows than the best split of each column did, and cost nothing to find.
        """
        tree, facts = grown.branches, grown.facts
        below = np.flatnonzero((facts.start >= facts.start[node]) & (facts.end <= facts.end[node]) & (tree.column >= 0))
        gain = (facts.gain[below] / facts.impurity[node]).round(GAIN_DIGITS)
        # Ties go by what a split is, since the order of the nodes changes when a row is repeated in place of a count.
        order = np.lexsort((tree.threshold[below], tree.column[below], facts.depth[below], -gain, below != node))
        for source in below[order]:
            column = int(tree.column[source])
            if self._has_branch_per_level(column):
                yield self._by_level(column, rows)
            else:
                yield Split(column, tree.threshold[source], children_reached(tree, source, self.x, rows))

    def all(self, rows: Ints) -> Iterator[Split]:
        """Every split that the rules allow."""
        least = self.rules.min_leaf if self.rules.min_leaf > 1 else 0  # as in growing, 1 allows the lightest row
        for column in self.searched.tolist():
            for split in self._of_column(column, rows):
                if np.count_nonzero(np.bincount(split.child_of_row, self.weights[rows]) >= least) >= 2:
                    yield split

    def _of_column(self, column: int, rows: Ints) -> Iterator[Split]:
        distinct, place = np.unique(self.x[rows, column], return_inverse=True)  # missing cells are one value, the last
        if len(distinct) < 2:
            return
        if self._has_branch_per_level(column):
            yield self._by_level(column, rows)
        elif self.is_nominal[column]:
            for sides in product((0, 1), repeat=len(distinct) - 1):
                if any(sides):
                    yield Split(column, np.nan, np.array([0, *sides])[place])
        else:
            is_missing = np.isnan(distinct)[place]
            for cut in range(1, len(distinct)):
                threshold, is_above = _between(distinct[cut - 1], distinct[cut]), place >= cut
                yield Split(column, threshold, is_above.astype(np.intp))
                if is_missing.any() and threshold < np.inf:
                    yield Split(column, threshold, (is_above & ~is_missing).astype(np.intp))

    def _has_branch_per_level(self, column: int) -> bool:
        return self.rules.branch_per_level and self.is_nominal[column]

    def _by_level(self, column: int, rows: Ints) -> Split:
        levels, place = np.unique(self.x[rows, column], return_inverse=True)
        return Split(column, np.nan, place, len(levels))

    def as_rule(self, split: Split, rows: Ints) -> Rule:
        """As in growing: missing cells and new levels go where missing cells went, or else to the heaviest child."""
        values, children = self.x[rows, split.column], split.child_of_row
        is_missing = np.isnan(values)
        fallback = children[is_missing][0] if is_missing.any() else np.bincount(children, self.weights[rows]).argmax()
        routes: list[tuple[int, int]] = []
        if self.is_nominal[split.column]:
            is_routed = ~is_missing & ((children != fallback) | self.rules.branch_per_level)
            levels, first = np.unique(values[is_routed], return_index=True)
            routes = list(zip(levels.astype(np.intp).tolist(), children[is_routed][first].tolist(), strict=True))
        return Rule(split.column, split.threshold, int(fallback), routes)


def _between(below: float, above: float) -> float:
    """A midpoint that prints short, where one parts the two. Infinity parts known values from missing ones."""
    if np.isnan(above):
        return np.inf
    middle = float(f"{below / 2 + above / 2:.12g}")
    return middle if below <= middle < above else below
