"""Probabilities made to match what happens: a blend of a few bolder and milder versions of the model's own.

Every version keeps the order of a class's probabilities where there are two classes, and the Brier score of a blend is
a quadratic in its shares, so that the best one takes no search.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import ClassVar

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import CELLS_IN_CACHE, slices
from learners.core.loss import TIE, CostLoss, LogLoss, Loss
from learners.core.predictor import OutlineNode, Predictor
from learners.core.schema import Schema
from learners.core.words import Inputs
from learners.core.wrapped import AroundOne
from learners.fitting.targets import shares
from learners.store.parts import Part, check_array

# Each version is probabilities ** first x priors ** second, scaled to sum to 1. Those whose powers sum to 1 leave the
# priors as they are. The first is the model's own.
POWERS = np.array(
    [(1, 0), (0, 0), (0, 1), (1, 1), *((own, prior) for own in (1 / 8, 1 / 2, 2, 8) for prior in (0, 1 - own))]
)
PARTS, MOST_CELLS = 5, 40_000
# A blend that would change a decision is followed this share of the way to where it would.
SHORT_OF_CHANGE = 0.99
# Of the model's own probabilities, at least this share stays in, so that no two rows come to tie.
LEAST_OWN = 0.01


@dataclass(frozen=True, eq=False)
class Blend(Part):
    kind: ClassVar[str] = "blend"

    powers: Floats  # (versions, 2)
    shares: Floats  # (versions,)
    priors: Floats  # (classes,)
    costs: Floats | None  # the decisions by these are kept, since they are what the error was measured on

    @classmethod
    def learnt(cls, outputs: Floats, y: Ints, weights: Floats, loss: Loss) -> "Blend | None":
        """None unless it lowers the Brier score, by more than its standard error, on rows that did not shape it."""
        n_classes = outputs.shape[1]
        priors = shares(np.bincount(y, weights, n_classes).astype(np.float64), weights.mean())
        some = np.random.default_rng(0).permutation(len(y))[: max(MOST_CELLS // n_classes, 100 * PARTS)]
        if not len(some := some[: len(some) - len(some) % PARTS]):
            return None
        parts = some.reshape(PARTS, -1)
        by_class, roots = _by_class(outputs.take(parts, axis=0)), np.sqrt(weights[parts])[:, None]
        truth = y[parts][:, None] == np.arange(n_classes)[:, None]
        scaled = np.empty((PARTS, len(POWERS), by_class[0].size))
        for place, version in enumerate(_versions(by_class, POWERS, priors)):
            scaled[:, place] = ((version - truth) * roots).reshape(PARTS, -1)
        products = scaled @ scaled.swapaxes(1, 2)
        total = products.sum(axis=0)
        *from_others, best = _best_shares(np.array([*(total - products), total]))
        blended = np.einsum("pv,pvc->pc", from_others, scaled)
        gains = (scaled[:, 0] ** 2 - blended**2).reshape(by_class.shape).sum(axis=1)
        if gains.mean() <= gains.std() / np.sqrt(gains.size) + TIE:
            return None
        costs = loss.weighted_costs if isinstance(loss, CostLoss) else None
        return cls(POWERS[best > 0], best[best > 0], priors, costs)

    def apply(self, outputs: Floats) -> Floats:
        """(rows, classes)"""
        blended = np.empty(outputs.shape)
        for rows in slices(len(outputs), outputs.shape[1], CELLS_IN_CACHE):
            versions = _versions(_by_class(outputs[rows]), self.powers, self.priors)
            blended[rows] = np.transpose(sum(map(np.multiply, self.shares, versions)))
        if self.costs is None:
            return blended
        loss = CostLoss("zero_one" if np.array_equal(self.costs, 1 - np.eye(len(self.costs))) else "costs", self.costs)
        return _keeping_decisions(outputs, blended, loss)

    def check(self, n_classes: int) -> None:
        check_array("shares", self.shares, (None,))
        check_array("powers", self.powers, (len(self.shares), 2))
        check_array("priors", self.priors, (n_classes,))
        if self.costs is not None:
            check_array("costs", self.costs, (n_classes, n_classes))


@dataclass(frozen=True, eq=False)
class Calibrated(AroundOne):
    kind: ClassVar[str] = "calibrated"

    blend: Blend

    def predict_inputs(self, inputs: Inputs) -> Floats:
        return self.blend.apply(self.inner.predict_inputs(inputs))

    def check(self, schema: Schema) -> None:
        self.blend.check(schema.n_outputs)
        self.inner.check(schema)

    def for_decisions(self) -> Predictor:
        return self if self.blend.costs is None else self.inner

    def outline(self, schema: Schema, loss: Loss) -> list[OutlineNode] | None:
        return self.inner.outline(schema, _Blended(blend=self.blend, then=loss) if self.blend.costs is None else loss)


@dataclass(frozen=True, eq=False)
class _Blended(LogLoss):
    """Decides on a model's own probabilities as `then` will on the blended ones."""

    blend: Blend = field(kw_only=True)
    then: Loss = field(kw_only=True)

    def decide(self, outputs: Floats) -> Ints:
        blended = self.blend.apply(outputs.reshape(-1, outputs.shape[-1])).reshape(outputs.shape)
        return self.then.decide(blended).astype(np.intp)


def _by_class(outputs: Floats) -> Floats:
    """(..., classes, rows), since NumPy is slow along a short last axis."""
    return np.ascontiguousarray(outputs.swapaxes(-1, -2))


def _versions(by_class: Floats, powers: Floats, priors: Floats) -> Iterator[Floats]:
    for own, of_priors in groupby(powers.tolist(), key=itemgetter(0)):
        raised = _raised(by_class, own)
        for _, prior in of_priors:
            version = raised * priors[:, None] ** prior
            version *= 1 / version.sum(axis=-2, keepdims=True)
            yield version


def _raised(values: Floats, power: float) -> Floats:
    """Roots and squares take a tenth of the time of other powers."""
    while not (power == 0 or 0.5 <= abs(power) <= 2):
        values, power = (values * values, power / 2) if abs(power) > 2 else (np.sqrt(values), power * 2)
    return values**power


def _best_shares(products: Floats) -> Floats:
    """(problems, versions): the shares, summing to 1, that make each `shares @ products @ shares` least.

    A version that wants none drops out.
    """
    identity = np.eye(products.shape[1])
    products = products + identity * (1e-9 * products.trace(0, 1, 2) + TIE)[:, None, None]
    is_kept = np.ones((*products.shape[:2], 1), np.bool_)
    while (solved := np.linalg.solve(np.where(is_kept & is_kept.mT, products, identity), is_kept)[..., 0]).min() < 0:
        is_kept[np.arange(len(solved)), solved.argmin(axis=1), 0] &= solved.min(axis=1) >= 0
    found: Floats = shares(solved) * (1 - LEAST_OWN) + LEAST_OWN * identity[0]
    return found


def _keeping_decisions(outputs: Floats, blended: Floats, loss: CostLoss) -> Floats:
    """The outputs that give one decision form a convex region, so each row can stop at its border."""
    decisions = loss.decide(outputs)
    changed = np.flatnonzero(loss.decide(blended) != decisions)
    before, after = (np.einsum("rt,tp->rp", each[changed], loss.costs) for each in (outputs, blended))
    lead_before, lead_after = (each - np.take_along_axis(each, decisions[changed, None], 1) for each in (before, after))
    lead_before, falls = lead_before.clip(0), lead_before - lead_after
    way = np.divide(lead_before, falls, np.ones_like(falls), where=falls > 0).min(axis=1, keepdims=True, initial=1)
    blended[changed] = outputs[changed] + SHORT_OF_CHANGE * way * (blended[changed] - outputs[changed])
    return blended
