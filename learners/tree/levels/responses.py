"""What a column's levels may be found to predict: the target, or what the other columns leave of it."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import level_codes
from learners.core.table import Table
from learners.core.target import Amount
from learners.tree.growing.columns import Columns
from learners.tree.growing.grow import grow
from learners.tree.growing.state import Rules
from learners.tree.levels.agreement import principal_axes
from learners.tree.structure import Branches, leaves_of

MOST_CLASS_RESPONSES = 12
ROUGH_TREE_ROWS = 4096


@dataclass(frozen=True, eq=False)
class TargetResponses:
    """The target as a few uncorrelated numbers for each row."""

    table: Table
    of_class: Floats | None  # (classes, responses); None for an amount
    dilution: float = 1.0  # how many times more rows it takes to meet the rarer classes than were they a quarter

    @classmethod
    def of(cls, table: Table, rows: Ints) -> "TargetResponses":
        if isinstance(table.schema.target, Amount):
            return cls(table, None)
        shares = np.bincount(table.y[rows], minlength=table.schema.n_outputs) / len(rows)
        # Random numbers for each class tell any two classes apart, at a cost that does not grow with their number.
        n_responses = min(max(1, int(np.count_nonzero(shares)) - 1), MOST_CLASS_RESPONSES)
        scores = np.random.default_rng(0).normal(size=(len(shares), n_responses))
        scores -= shares @ scores
        dilution = max(1.0, 0.25 / max(1 - shares.max(), 1 / len(rows)))
        return cls(table, scores @ principal_axes(scores.T @ (shares[:, None] * scores)), dilution)

    def __call__(self, rows: Ints) -> Floats:
        """(rows, responses)"""
        y = self.table.y[rows]
        return y[:, None] if self.of_class is None else self.of_class.take(y, axis=0)


@dataclass(frozen=True, eq=False)
class Residuals:
    """The responses less the guess of a rough tree on the other columns, whose effects would drown a weak level's."""

    target: TargetResponses
    tree: Branches
    guesses: Floats  # (nodes, responses)
    main_direction: Floats  # (responses,): the mixture of them that the tree predicts best

    @classmethod
    def of(cls, target: TargetResponses, rows: Ints, columns: Columns) -> "Residuals":
        table, rows = target.table, rows[:ROUGH_TREE_ROWS]
        weights = np.zeros(table.n_rows, np.int32)
        weights[rows] = 1
        # Leaves grow slowly with the rows: fine enough to follow the columns, large enough to leave the noise in place.
        rules = Rules(min_leaf=round(len(rows) ** (1 / 3)) + 1)
        grown = grow(table, weights, rules, columns=columns)
        running = np.cumsum(np.pad(target(grown.members), ((1, 0), (0, 0))), axis=0)
        guesses = (running[grown.facts.end] - running[grown.facts.start]) / grown.facts.weight[:, None]
        moves, leaf_rows = guesses - guesses[0], grown.facts.weight * (grown.branches.n_children == 0)
        return cls(target, grown.branches, guesses, principal_axes(moves.T @ (leaf_rows[:, None] * moves))[:, 0])

    def __call__(self, rows: Ints) -> Floats:
        """(rows, responses)"""
        return self.target(rows) - self.guesses.take(leaves_of(self.tree, self.target.table.x, rows), axis=0)


def contrasts(table: Table, rows: Ints, columns: list[int]) -> Floats:
    """(rows, columns), centred: whether a number is above its mean, or a level is its column's commonest.

    A residual times a contrast shows a level that changes the effect of another column, and nothing on average.
    """
    cells = table.x.take(rows, axis=0).take(columns, axis=1)
    is_known = cells == cells
    is_high = cells > np.where(is_known, cells / len(rows), 0).sum(axis=0) * (len(rows) / is_known.sum(axis=0).clip(1))
    for place, column in enumerate(columns):
        if table.schema.columns[column].is_nominal:
            levels = level_codes(cells[:, place]) + 1
            is_high[:, place] = levels == np.bincount(levels).argmax()
    centred: Floats = is_high - is_high.mean(axis=0)
    return centred
