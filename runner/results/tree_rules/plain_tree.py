"""The tree inside a model, in terms of the user's own columns."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from learners.adapters.each_label import YES, EachLabel
from learners.core.arrays import Floats, Ints
from learners.core.errors import BestkError
from learners.core.loss import LabelsLoss, Loss
from learners.core.predictor import Predictor
from learners.core.schema import Schema
from learners.core.target import Classes, Label, Labels
from learners.core.words import Inputs
from learners.core.wrapped import AroundOne, innermost
from learners.text.as_columns import OnWordColumns, WordColumns
from learners.tree.levels.model import LevelOrder, RankedModel, with_ranks
from learners.tree.model import TreeModel
from learners.tree.outputs import node_chunks
from learners.tree.structure import leaves_of


class Split(NamedTuple):
    column: int  # in `PlainTree.widened`
    children: range
    fallback: int  # the child for a missing cell, and for any level without a route
    threshold: float  # NaN for a nominal column
    routes: dict[int, list[int]]  # the levels that go to each other child


@dataclass(frozen=True, eq=False)
class PlainTree:
    model: Predictor
    schema: Schema
    loss: Loss
    nodes: TreeModel
    orders: tuple[LevelOrder, ...]
    words: WordColumns | None
    label: int | None = None  # its place among several labels

    @property
    def widened(self) -> Schema:
        """With a column for each word."""
        return self.words.schema(self.schema) if self.words else self.schema

    def leaves(self, inputs: Inputs) -> Ints:
        return leaves_of(
            self.nodes.branches, with_ranks(self.words.cells(inputs) if self.words else inputs.x, self.orders)
        )

    def splits(self) -> dict[int, Split]:
        n_columns = len(self.widened.columns)
        return {node: self._split(node, n_columns) for node in np.flatnonzero(self.nodes.n_children).tolist()}

    def answers(self) -> list[Label]:
        """Each node's prediction, after whatever the model does to a tree's outputs."""
        model, loss, answers = _around(self.model, _NodeOutputs(self.nodes)), self.loss, list[Label]()
        for nodes in node_chunks(self.nodes.outputs):
            outputs = model.predict(np.asarray(nodes, np.float64)[:, None])
            if isinstance(loss, LabelsLoss):
                threshold = np.ravel(loss.thresholds)[(self.label or 0) if np.size(loss.thresholds) > 1 else 0]
                decisions = replace(loss, thresholds=threshold).decide(outputs[:, YES])
                answers += map(self.schema.target.answer, decisions)
            else:
                answers += map(self.schema.target.answer, loss.decide(outputs))
        return answers

    def _split(self, node: int, n_columns: int) -> Split:
        tree = self.nodes
        column, first, threshold = int(tree.column[node]), int(tree.first_child[node]), float(tree.threshold[node])
        children = range(first, first + int(tree.n_children[node]))
        if column >= n_columns:
            order = self.orders[column - n_columns]
            sides = order.ranks > threshold
            routes = {children[not sides[-1]]: np.flatnonzero(sides != sides[-1]).tolist()}
            return Split(order.column, children, children[bool(sides[-1])], np.nan, routes)
        own, fallback = slice(tree.route_start[node], tree.route_end[node]), children[tree.fallback[node]]
        routes = {child: [] for child in children if child != fallback}
        for level, child in zip(tree.route_level[own].tolist(), tree.route_child[own].tolist(), strict=True):
            routes.get(first + child, []).append(level)
        return Split(column, children, fallback, threshold, routes)


def plain_trees(model: Predictor, schema: Schema, loss: Loss, wanted: str) -> dict[str | None, PlainTree]:
    """By label, or under None where the target is one column. `wanted` names what needs a tree."""
    target = schema.target
    if not isinstance(target, Labels):
        return {None: _plain(model, schema, loss, wanted)}
    members = model.members if isinstance(model, EachLabel) else (model,) * len(target.labels)
    return {
        name: replace(_plain(member, replace(schema, target=Classes(name, spelling)), loss, wanted), label=place)
        for place, (name, spelling, member) in enumerate(zip(target.labels, target.spellings, members, strict=True))
    }


def _plain(model: Predictor, schema: Schema, loss: Loss, wanted: str) -> PlainTree:
    core = innermost(model)
    nodes, orders = (core.inner, core.orders) if isinstance(core, RankedModel) else (core, ())
    if not isinstance(nodes, TreeModel):
        raise BestkError(
            f"Only a single tree has {wanted}, and this model is of the kind '{nodes.kind}'. Run with learner=tree, "
            "or see report.html for the columns that this model relies on."
        )
    return PlainTree(model, schema, loss, nodes, orders, _word_columns(model))


def _word_columns(model: Predictor) -> WordColumns | None:
    if isinstance(model, OnWordColumns):
        return model.columns
    return _word_columns(model.inner) if isinstance(model, AroundOne) else None


@dataclass(frozen=True, eq=False)
class _NodeOutputs(Predictor):
    """Takes the numbers of nodes in place of rows."""

    tree: TreeModel

    def predict(self, x: Floats) -> Floats:
        return self.tree.outputs[x[:, 0].astype(np.intp)]

    def check(self, schema: Schema) -> None:
        self.tree.check(schema)


def _around(model: Predictor, core: Predictor) -> Predictor:
    """The steps of `model` that change outputs, around another core."""
    if isinstance(model, OnWordColumns):
        return _around(model.inner, core)
    return replace(model, inner=_around(model.inner, core)) if isinstance(model, AroundOne) else core
