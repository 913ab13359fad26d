"""The tree inside a model, in terms of the user's own columns."""

from dataclasses import dataclass, replace
from functools import cached_property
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
    fallback: int  # the child for a missing cell or an unseen level
    threshold: float  # NaN for a nominal column


@dataclass(frozen=True, eq=False)
class PlainTree:
    model: Predictor
    schema: Schema
    loss: Loss
    nodes: TreeModel
    orders: tuple[LevelOrder, ...]
    words: WordColumns | None
    label: int | None = None  # its place among several labels

    @cached_property
    def widened(self) -> Schema:
        """With a column for each word."""
        return self.words.schema(self.schema) if self.words else self.schema

    def leaves(self, inputs: Inputs) -> Ints:
        return leaves_of(
            self.nodes.branches, with_ranks(self.words.cells(inputs) if self.words else inputs.x, self.orders)
        )

    def splits(self) -> dict[int, Split]:
        return {node: self._split(node) for node in np.flatnonzero(self.nodes.n_children).tolist()}

    def child_by_level(self, node: int) -> Ints:
        """(levels + 1,) for a split of a nominal column: last the child for a missing cell or an unseen level."""
        tree, first = self.nodes, int(self.nodes.first_child[node])
        if order := self._order_at(node):
            return first + np.asarray(order.ranks > tree.threshold[node], np.intp)
        places = np.full(len(self.widened.columns[tree.column[node]].levels or ()) + 1, tree.fallback[node], np.intp)
        routes = slice(tree.route_start[node], tree.route_end[node])
        places[tree.route_level[routes]] = tree.route_child[routes]
        return first + places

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

    def _split(self, node: int) -> Split:
        tree, first = self.nodes, int(self.nodes.first_child[node])
        children, threshold = range(first, first + int(tree.n_children[node])), float(tree.threshold[node])
        if order := self._order_at(node):
            return Split(order.column, children, children[bool(order.ranks[-1] > threshold)], np.nan)
        return Split(int(tree.column[node]), children, children[tree.fallback[node]], threshold)

    def _order_at(self, node: int) -> LevelOrder | None:
        place = int(self.nodes.column[node]) - len(self.widened.columns)
        return self.orders[place] if place >= 0 else None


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
