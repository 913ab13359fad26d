"""The terms of a polynomial, in order of degree, in a basis that stays well conditioned."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import ClassVar

import numpy as np

from learners.core.arrays import Floats, Ints
from learners.core.cells import slices
from learners.core.sample import Sample
from learners.core.schema import Schema
from learners.fitting.encoding import Encoding
from learners.polynomial.reach import Reach
from learners.store.parts import Part, check_array, check_indices

# A column of v distinct values has no polynomial beyond degree v - 1; what remains of the next is rounding.
VANISHED = 1e-7
LARGEST_FACTOR = 1e30


def n_terms(n_numeric: int, degree: int, max_products: int) -> int:
    """Without the constant and the nominal columns."""
    crossed = crossed_degree(n_numeric, degree, max_products)
    return math.comb(n_numeric + crossed, crossed) - 1 + n_numeric * (degree - crossed)


def crossed_degree(n_numeric: int, degree: int, max_products: int) -> int:
    """The highest degree at which the products of different columns are still few enough to include."""
    return max(d for d in range(degree + 1) if math.comb(n_numeric + d, d) - 1 - n_numeric * d <= max_products)


@dataclass(frozen=True, eq=False)
class Basis(Part):
    """The constant, the nominal columns, then products of each numeric column's orthonormal polynomials.

    Those follow p[d + 1] = ((z - shift[d]) p[d] - norm[d - 1] p[d - 1]) / norm[d], and are 0 from where norm is.
    """

    kind: ClassVar[str] = "polynomial_basis"

    encoding: Encoding
    shift: Floats  # (degree, numeric columns)
    norm: Floats
    columns: Ints  # (terms, factors)
    powers: Ints  # the same; 0 for a factor that a term does not use
    reach: Reach | None = None  # None in the models of the first release

    @classmethod
    def of(cls, sample: Sample, degree: int, max_products: int) -> "Basis":
        encoding = Encoding.of(sample)
        scores, copies = encoding.scaled(sample.table.x[sample.rows]), sample.weights[sample.rows]
        shift, norm = _recurrence(scores, copies, degree)
        # The schema decides, so that every training part is given the same terms.
        crossed = crossed_degree(sum(not c.is_nominal for c in sample.table.schema.columns), degree, max_products)
        columns, powers = _terms(np.count_nonzero(norm, axis=0), degree, crossed)
        return cls(encoding, shift, norm, columns, powers, Reach.of(scores, copies))

    @property
    def width(self) -> int:
        return self.width_at(len(self.shift))

    def width_at(self, degree: int) -> int:
        n_products = int(np.count_nonzero(self.powers.sum(axis=1) <= degree))
        return 1 + (self.encoding.width - len(self.encoding.numeric) + n_products if degree else 0)

    def up_to(self, degree: int) -> "Basis":
        kept = self.powers.sum(axis=1) <= degree
        return replace(
            self,
            shift=self.shift[:degree],
            norm=self.norm[:degree],
            columns=self.columns[kept],
            powers=self.powers[kept],
        )

    def apply(self, x: Floats) -> Floats:
        if not len(self.shift):
            return np.ones((len(x), 1))
        scores = self.encoding.scaled(x)
        scores = (self.reach.confine(scores) if self.reach else scores).T
        single = np.ones((len(self.shift) + 1, *scores.shape))
        for degree, (shift, norm) in enumerate(zip(self.shift[..., None], self.norm[..., None], strict=True)):
            earlier = self.norm[degree - 1, :, None] * single[degree - 1] if degree else 0
            following = ((scores - shift) * single[degree] - earlier) / np.where(norm > 0, norm, np.inf)
            single[degree + 1] = np.clip(following, -LARGEST_FACTOR, LARGEST_FACTOR)
        products = np.ones((len(self.powers), len(x)))
        for columns, powers in zip(self.columns.T, self.powers.T, strict=True):
            products *= single[powers, columns]
        return np.hstack([np.ones((len(x), 1)), self.encoding.level_effects(x), self.encoding.one_hot(x), products.T])

    def check(self, schema: Schema) -> None:
        self.encoding.check(schema)
        check_array("shift", self.shift, (None, len(self.encoding.numeric)))
        check_array("norm", self.norm, self.shift.shape)
        check_indices("columns", self.columns, (None, None), len(self.encoding.numeric))
        check_indices("powers", self.powers, self.columns.shape, len(self.shift) + 1)
        if self.reach:
            self.reach.check(len(self.encoding.numeric))


def _recurrence(scores: Floats, copies: Floats, degree: int) -> tuple[Floats, Floats]:
    """Stieltjes's procedure, with the sample as the measure."""
    weights = copies / copies.sum()
    shift, norm = np.zeros((2, degree, scores.shape[1]))
    for part in slices(scores.shape[1], len(scores)):
        z = scores[:, part]
        earlier, current = np.zeros(z.shape), np.ones(z.shape)
        for power in range(degree):
            shift[power, part] = np.einsum("r,rc->c", weights, z * current**2)
            following = (z - shift[power, part]) * current - earlier
            length = np.sqrt(np.einsum("r,rc->c", weights, following**2))
            length[length < VANISHED] = 0
            norm[power, part] = length
            earlier, current = length * current, following / np.where(length > 0, length, np.inf)
    return shift, norm


def _terms(highest: Ints, degree: int, crossed: int) -> tuple[Ints, Ints]:
    terms: list[dict[int, int]] = []
    for total in range(1, degree + 1):
        if total <= crossed:
            terms.extend(map(Counter, combinations_with_replacement(range(len(highest)), total)))
        else:
            terms.extend({column: total} for column in range(len(highest)))
    terms = [term for term in terms if all(power <= highest[column] for column, power in term.items())]
    columns, powers = np.zeros((2, len(terms), max(map(len, terms), default=0)), np.int32)
    for position, term in enumerate(terms):
        columns[position, : len(term)], powers[position, : len(term)] = list(term), list(term.values())
    return columns, powers
