"""The errors of a family, k by k."""

from dataclasses import dataclass

import numpy as np

from learners.core.arrays import Flags, Floats, Ints
from learners.core.contract import End

# Sums taken in different orders differ by about this share of the errors that went into them.
ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class Curve:
    """Simplest first, and NaN where k could not be fitted.

    `estimated` may have a leading axis of redrawn curves; what follows from it then has that axis too.
    """

    k: Floats
    apparent: Floats
    estimated: Floats
    se: Floats
    scale: float = 0.0  # the size of an ordinary error, so that 1e-30 and 0 can be seen to tie
    bound: Floats | None = None  # the apparent error with a capacity penalty, where the rule asks for it

    @property
    def fitted(self) -> Flags:
        return ~np.isnan(self.se)

    def near_least(self, errors: Floats, margin: Floats | float = 0.0) -> Flags:
        """Where `errors` is within `margin` of its least value."""
        return _near_least(errors, self.scale, margin)

    def within_se(self, factor: float = 1.0) -> Flags:
        """Where the estimated error is within `factor` standard errors of the least, by the least's own."""
        best = np.argmax(self.near_least(self.estimated), axis=-1, keepdims=True)
        return self.near_least(self.estimated, factor * self.se[best])


def least(errors: Floats) -> Floats:
    smallest: Floats = np.fmin.reduce(errors, axis=-1, keepdims=True)
    return smallest


def first_least(errors: Floats, scale: float) -> Ints:
    """Along the last axis, the first of those that tie for the least."""
    positions: Ints = np.argmax(_near_least(errors, scale), axis=-1)
    return positions


def end_of_least(errors: Floats, scale: float) -> End | None:
    """The end of the range that has less error than all the rest of it, if either has."""
    is_least = _near_least(errors, scale)
    if len(is_least) == 1 or is_least.sum() > 1:
        return None
    return "simplest" if is_least[0] else "most_complex" if is_least[-1] else None


def _near_least(errors: Floats, scale: float, margin: Floats | float = 0.0) -> Flags:
    limit = least(errors) + margin
    near: Flags = errors <= limit + ROUNDING * (np.abs(limit) + scale)
    return near
