"""The faulty seven-segment display of Breiman, Friedman, Olshen and Stone (1984)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from learners.core.schema import Column
from learners.core.target import Label
from runner.populations.finite import FinitePopulation
from runner.populations.mixture import Mixture, Variable

SEGMENTS = ("top", "upper_left", "upper_right", "middle", "lower_left", "lower_right", "bottom")
LIT = ("1110111", "0010010", "1011101", "1011011", "0111010", "1101011", "1101111", "1010010", "1111111", "1111011")


@dataclass(frozen=True, kw_only=True)
class Led(FinitePopulation):
    name: str = "led"
    target: str = "digit"
    noise_columns: Annotated[int, Ge(0), Le(1000)] = 17
    flip: Annotated[float, Ge(0), Le(1)] = 0.1

    @property
    def classes(self) -> tuple[Label, ...]:
        return tuple(range(len(LIT)))

    def columns(self, width: int) -> tuple[Column, ...]:
        noise = (f"noise_{number}" for number in range(1, self.noise_columns + 1))
        return tuple(Column(name, ("0", "1")) for name in (*SEGMENTS, *noise))

    @cached_property
    def mixture(self) -> Mixture:
        digits = len(LIT)
        is_lit = np.array([[segment == "1" for segment in pattern] for pattern in LIT])
        shows_lit = np.hstack([np.where(is_lit, 1 - self.flip, self.flip), np.full((digits, self.noise_columns), 0.5)])
        columns = tuple(Variable(np.arange(2.0), np.column_stack([1 - lit, lit])) for lit in shows_lit.T)
        return Mixture(np.full(digits, 1 / digits), columns, Variable(np.arange(float(digits)), np.eye(digits)))
