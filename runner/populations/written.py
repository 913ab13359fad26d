"""Any finite distribution, written in YAML as a list of cases."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from learners.core.errors import BestkError, suggest
from learners.core.schema import Column
from learners.core.target import Label
from runner.populations.finite import FinitePopulation
from runner.populations.mixture import Mixture, Variable

SHARE = "probability"
ROUNDING = 0.002  # three thirds may be written 0.333


@dataclass(frozen=True, kw_only=True)
class Written(FinitePopulation):
    """A case has a `probability` and, for the target and each column, a value or a mapping from values to chances."""

    name: str = "finite"
    cases: tuple[dict[str, Any], ...] = field(hash=False)
    task: Literal["classification", "regression"] = "classification"
    nominal: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.cases:
            raise BestkError(f"data.cases is empty. List the cases, as in {{{SHARE}: 0.4, {self.target}: a, x: 1}}.")
        if self.target not in self._names:
            raise BestkError(
                f"data.target is '{self.target}', which no case gives. {suggest(self.target, self._names)}"
            )
        if not self._predictors:
            raise BestkError(f"The cases in data.cases give only '{self.target}'. Add a column to predict it from.")
        for name in self.nominal:
            if name not in self._names:
                raise BestkError(f"data.nominal names '{name}', which no case gives. {suggest(name, self._names)}")
        for number, case in enumerate(self.cases, 1):
            for name in (SHARE, *self._names):
                if case.get(name) is None:
                    raise BestkError(f"Case {number} of data.cases has no '{name}'. Every case needs the same keys.")
        _check_total([case[SHARE] for case in self.cases], "the cases in data.cases")
        if self.task == "regression" and not _are_numbers(self._values[self.target]):
            raise BestkError(f"data.task=regression needs numbers for '{self.target}' in every case.")
        if len(self._values[self.target]) < 2:
            raise BestkError(f"'{self.target}' has one value in data.cases, so there is nothing to learn. Add another.")

    @property
    def classes(self) -> tuple[Label, ...] | None:
        return None if self.task == "regression" else self._values[self.target]

    def columns(self, width: int) -> tuple[Column, ...]:
        return tuple(
            Column(name, None if self._is_numeric(name) else tuple(map(str, self._values[name])))
            for name in self._predictors
        )

    @cached_property
    def mixture(self) -> Mixture:
        shares = np.array([case[SHARE] for case in self.cases if case[SHARE]], np.float64)
        return Mixture(shares / shares.sum(), tuple(map(self._variable, self._predictors)), self._variable(self.target))

    @cached_property
    def _names(self) -> list[str]:
        return [name for name in dict.fromkeys(name for case in self.cases for name in case) if name != SHARE]

    @property
    def _predictors(self) -> list[str]:
        return [name for name in self._names if name != self.target]

    @cached_property
    def _chances(self) -> dict[str, list[dict[Label, float]]]:
        """For each name, the chances of its values in each case that can occur."""
        possible = [(number, case) for number, case in enumerate(self.cases, 1) if case[SHARE]]
        return {
            name: [_chances_of(case[name], f"'{name}' in case {number} of data.cases") for number, case in possible]
            for name in self._names
        }

    @cached_property
    def _values(self) -> dict[str, tuple[Label, ...]]:
        values = {}
        for name, by_case in self._chances.items():
            seen = [value for chances in by_case for value in chances]
            if len({"number" if _are_numbers([value]) else type(value) for value in seen}) > 1:
                raise BestkError(
                    f"'{name}' in data.cases mixes words, numbers or booleans: {list(dict.fromkeys(seen))}. "
                    "Put its values in quotes."
                )
            values[name] = tuple(sorted(set(seen)))
        return values

    def _is_numeric(self, name: str) -> bool:
        if name == self.target:
            return self.task == "regression"
        return name not in self.nominal and _are_numbers(self._values[name])

    def _variable(self, name: str) -> Variable:
        values = self._values[name]
        chances = np.array([[case.get(value, 0.0) for value in values] for case in self._chances[name]])
        cells = np.array(values if self._is_numeric(name) else range(len(values)), np.float64)
        return Variable(cells, chances / chances.sum(axis=1, keepdims=True))


def _chances_of(written: Any, place: str) -> dict[Label, float]:
    chances = written if isinstance(written, dict) else None
    values = [written] if chances is None else list(chances)
    if not all(isinstance(value, str | bool) or _are_numbers([value]) for value in values):
        raise BestkError(f"{place} must be one value, or values with their chances, as in {{a: 0.8, b: 0.2}}.")
    if chances is None:
        return {written: 1.0}
    _check_total(list(chances.values()), place)
    return {value: float(chance) for value, chance in chances.items() if chance}


def _check_total(probabilities: list[Any], place: str) -> None:
    if not _are_numbers(probabilities) or any(probability < 0 for probability in probabilities):
        raise BestkError(f"The probabilities of {place} must be numbers from 0 to 1; they are {probabilities}.")
    if abs(sum(probabilities) - 1) > ROUNDING:
        raise BestkError(f"The probabilities of {place} add up to {sum(probabilities):g}. They must add up to 1.")


def _are_numbers(values: Any) -> bool:
    return all(type(value) in (int, float) and math.isfinite(value) for value in values)
