"""Models that cut the ranks of levels. They take the table's own columns, and speak of sets of levels."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.cells import level_codes
from learners.core.contract import Grid, ModelPath
from learners.core.loss import Loss
from learners.core.predictor import OutlineNode, Predictor
from learners.core.sample import Sample
from learners.core.schema import Column, Schema
from learners.core.table import Table
from learners.core.words import Inputs
from learners.store.parts import Part, check_array
from learners.tree.model import TreeModel
from learners.tree.rules import conditions, conditions_on_levels
from learners.tree.structure import parents_of


@dataclass(frozen=True, eq=False)
class LevelOrder(Part):
    """One order of a nominal column's levels. It adds a numeric column of ranks after those of the table."""

    kind: ClassVar[str] = "level_order"

    column: int
    ranks: Ints  # (levels + 1,): last that of missing cells and unseen levels


def with_ranks(x: Floats, orders: tuple[LevelOrder, ...]) -> Floats:
    return np.column_stack([x, *(order.ranks[level_codes(x[:, order.column])] for order in orders)])


def schema_with_ranks(schema: Schema, orders: tuple[LevelOrder, ...]) -> Schema:
    return replace(schema, columns=(*schema.columns, *(Column(schema.columns[order.column].name) for order in orders)))


@dataclass(frozen=True, eq=False)
class RankedModel(Predictor):
    kind: ClassVar[str] = "ranked_levels"

    orders: tuple[LevelOrder, ...]
    inner: Predictor  # of the table with ranks

    def predict(self, x: Floats) -> Floats:
        return self.inner.predict(with_ranks(x, self.orders))

    def check(self, schema: Schema) -> None:
        for order in self.orders:
            if not isinstance(order, LevelOrder) or order.column not in range(len(schema.columns)):
                raise ValueError("an order of levels belongs to no column")
            levels = schema.columns[order.column].levels
            check_array("ranks", order.ranks, (-1 if levels is None else len(levels) + 1,), np.int32)
        self.inner.check(schema_with_ranks(schema, self.orders))

    @property
    def is_one_tree(self) -> bool:
        return self.inner.is_one_tree

    def outline(self, schema: Schema, loss: Loss) -> list[OutlineNode] | None:
        tree, n_columns = self.inner, len(schema.columns)
        if not isinstance(tree, TreeModel):
            return None
        parent = parents_of(tree.branches)

        def order_at(node: int) -> LevelOrder | None:
            return self.orders[tree.column[node] - n_columns] if tree.column[node] >= n_columns else None

        def describe(node: int) -> list[str]:
            if (order := order_at(node)) is None:
                return conditions(tree.branches, node, schema)
            arrives, below = np.ones(len(order.ranks), np.bool_), node
            while below:
                above = parent[below]
                if (earlier := order_at(above)) and earlier.column == order.column:
                    arrives &= (earlier.ranks > tree.threshold[above]) == (below > tree.first_child[above])
                below = above
            return conditions_on_levels(schema.columns[order.column], order.ranks > tree.threshold[node], arrives)

        return tree.outline_with(describe, schema, loss)

    def importances(self, schema: Schema) -> Floats | None:
        shares = self.inner.importances(schema_with_ranks(schema, self.orders))
        sources = [*range(len(schema.columns)), *(order.column for order in self.orders)]
        return None if shares is None else np.bincount(sources, shares).astype(np.float64)


@dataclass(frozen=True, eq=False)
class RankedPath(ModelPath):
    grid: Grid
    orders: tuple[LevelOrder, ...]
    inner: ModelPath  # of the table with ranks

    @property
    def fitted(self) -> Flags:
        return self.inner.fitted

    def predict(self, x: Floats) -> Floats:
        return self.inner.predict(with_ranks(x, self.orders))

    def at(self, position: int) -> RankedModel:
        return RankedModel(self.orders, self.inner.at(position))

    def predict_at(self, position: int, inputs: Inputs) -> Floats:
        return self.inner.predict_at(position, Inputs(with_ranks(inputs.x, self.orders)))

    def only(self, positions: Ints) -> "RankedPath":
        return RankedPath(self.grid.only(positions), self.orders, self.inner.only(positions))

    def sum_losses(self, scored: Sample, loss: Loss, blocks: Ints, n_blocks: int) -> Floats:
        table, rows = scored.table, scored.rows
        ranked = Table(
            schema_with_ranks(table.schema, self.orders),
            with_ranks(table.x.take(rows, axis=0), self.orders),
            table.y[rows],
            weights=None if table.weights is None else table.weights[rows],
        )
        return self.inner.sum_losses(Sample(ranked, scored.counts[rows]), loss, blocks, n_blocks)
