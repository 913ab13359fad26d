"""What the other columns leave of the target."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.levels.examples import Examples
from learners.levels.responses import Responses
from learners.tree.growing.columns import Columns
from learners.tree.growing.grow import grow
from learners.tree.growing.state import Rules
from learners.tree.structure import LEAF, Branches, descend

ROUGH_TREE_ROWS = 4096
# What decides an order is rounded to this many decimals of its size, so that rounding errors decide none.
DECIMALS = 9


@dataclass(frozen=True, eq=False)
class Residuals:
    """The responses less the guess of a rough tree on the other columns, whose effects would drown a weak level's."""

    target: Responses
    tree: Branches
    start: Ints  # (table rows,): the leaf of each row that it grew on, and the root for any other
    guesses: Floats  # (nodes, responses)
    main_direction: Floats  # (responses,): the mixture of them that the tree predicts best

    @classmethod
    def of(cls, target: Responses, examples: Examples, columns: Columns) -> "Residuals":
        table, rows = target.table, examples.rows[:ROUGH_TREE_ROWS]
        weights = np.zeros(table.n_rows, np.int32)
        weights[rows] = 1
        # Leaves grow slowly with the rows: fine enough to follow the columns, large enough to leave the noise in place.
        rules = Rules(min_leaf=round(len(rows) ** (1 / 3)) + 1)
        grown = grow(table, weights, rules, columns=columns)
        # The last column sums the weights.
        summed = np.column_stack([target(grown.members), np.ones(len(rows))])
        if examples.weights is not None:
            summed *= examples.weights[grown.members, None]
        stretches = np.column_stack([grown.facts.start, grown.facts.end]).ravel()
        sums = np.add.reduceat(np.vstack([summed, summed[:1]]), stretches)[::2]
        guesses = sums[:, :-1] / sums[:, -1:]
        moves, leaf_rows = guesses - guesses[0], grown.facts.weight * (grown.branches.n_children == 0)
        main_direction = principal_axes(moves.T @ (leaf_rows[:, None] * moves))[:, 0]
        return cls(target, grown.branches, grown.leaf_of_row(), guesses, main_direction)

    def __call__(self, rows: Ints) -> Floats:
        """(rows, responses)"""
        leaves = self.start.take(rows)
        descend(self.tree, self.tree.column != LEAF, self.target.table.x, rows, leaves)
        return self.target(rows) - self.guesses.take(leaves, axis=0)


def principal_axes(covariance: Floats) -> Floats:
    """Of each (..., n, n): the eigenvectors as columns, by falling eigenvalue, each with its largest entry positive."""
    axes = np.linalg.eigh(covariance)[1][..., ::-1]
    largest = np.abs(axes).round(DECIMALS).argmax(axis=-2, keepdims=True)
    signed: Floats = axes * np.sign(np.take_along_axis(axes, largest, axis=-2))
    return signed
