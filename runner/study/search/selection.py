"""Rules that choose k. Each accepts some members of the curve, and the simplest of those is chosen."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Lt

from learners.core.arrays import Flags, Floats, Ints
from runner.study.search.curve import Curve, least

Margin = Annotated[float, Ge(0), Lt(math.inf)]


@dataclass(frozen=True, kw_only=True)
class Selection(ABC):
    option: ClassVar[str]
    # If not, a candidate that is far behind at its best k may still win at the k that the rule picks.
    stays_near_least: ClassVar[bool] = False

    @abstractmethod
    def accepts(self, curve: Curve) -> Flags: ...

    def choose(self, curve: Curve) -> Ints:
        """The position chosen; one for each curve, if the curve was redrawn."""
        positions: Ints = np.argmax(self.accepts(curve), axis=-1)
        return positions


@dataclass(frozen=True, kw_only=True)
class Minimum(Selection):
    option: ClassVar[str] = "min"
    stays_near_least: ClassVar[bool] = True

    def accepts(self, curve: Curve) -> Flags:
        return curve.near_least(curve.estimated)


@dataclass(frozen=True, kw_only=True)
class OneSE(Selection):
    option: ClassVar[str] = "one_se"
    stays_near_least: ClassVar[bool] = True

    factor: Margin = 1.0

    def accepts(self, curve: Curve) -> Flags:
        return curve.within_se(self.factor)


@dataclass(frozen=True, kw_only=True)
class Tolerance(Selection):
    option: ClassVar[str] = "tolerance"

    relative: Margin = 0.05
    absolute: Margin = 0.0

    def accepts(self, curve: Curve) -> Flags:
        return curve.near_least(curve.estimated, self.relative * least(curve.estimated) + self.absolute)


@dataclass(frozen=True, kw_only=True)
class StructuralRisk(Selection):
    """The least of Vapnik's bounds on the real error. It never looks at the estimated error."""

    option: ClassVar[str] = "srm"

    confidence: Annotated[float, Gt(0), Lt(1)] = 0.95
    weight: Annotated[float, Gt(0), Lt(math.inf)] = 1.0

    def accepts(self, curve: Curve) -> Flags:
        assert curve.bound is not None
        return np.broadcast_to(curve.near_least(curve.bound), curve.estimated.shape)

    def bound(self, apparent: Floats, capacity: Floats, n: int, worst: float) -> Floats:
        """Added to the apparent error where a row's loss has a `worst`, and multiplying it where it has none."""
        h = np.clip(capacity, 1, n)
        if math.isfinite(worst):
            penalty = np.sqrt((h * (np.log(2 * n / h) + 1) - math.log((1 - self.confidence) / 4)) / n)
            bound: Floats = apparent + self.weight * worst * penalty
            return bound
        kept = 1 - self.weight * np.sqrt(h / n * (1 - np.log(h / n)) + math.log(n) / (2 * n))
        return np.where(np.isnan(apparent), np.nan, np.divide(apparent, kept, np.full(len(h), np.inf), where=kept > 0))
