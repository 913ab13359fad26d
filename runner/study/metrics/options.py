"""The `loss` options. Each becomes a Metric once the table's task and labels are known."""

import contextlib
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Literal

from learners.core.errors import BestkError, suggest
from learners.core.loss import CostLoss, DistanceLoss, LogLoss
from learners.core.table import Table
from learners.core.target import Amount, Label
from runner.study.metrics.balanced import BalancedError
from runner.study.metrics.metric import MeanLoss, Metric

# What YAML reads as true or false when it is not quoted.
BOOLEAN_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True, kw_only=True)
class LossOption(ABC):
    @abstractmethod
    def for_table(self, table: Table) -> Metric: ...


@dataclass(frozen=True, kw_only=True)
class NamedLoss(LossOption):
    name: Literal["auto", "zero_one", "balanced", "log", "squared", "absolute"] = "auto"

    def for_table(self, table: Table) -> Metric:
        if isinstance(table.schema.target, Amount) and self.name in ("auto", "squared", "absolute"):
            return MeanLoss(DistanceLoss("absolute" if self.name == "absolute" else "squared"))
        if self.name in ("squared", "absolute"):
            raise BestkError(
                f"loss={self.name} measures a distance, but '{table.schema.target.name}' holds classes. "
                "Use loss=zero_one, balanced, costs or log; or data.task=regression if they are numbers."
            )
        zero_one = CostLoss.zero_one(len(_classes(table, self.name)))
        if self.name == "balanced":
            return BalancedError(CostLoss("balanced", zero_one.costs))
        return MeanLoss(LogLoss() if self.name == "log" else zero_one)


@dataclass(frozen=True, kw_only=True)
class Costs(LossOption):
    """`matrix[true][predicted]`. `cells` says the same in triples, for labels that cannot be keys on a command line."""

    matrix: dict[Label, dict[Label, float]] | None = field(default=None, hash=False)
    cells: tuple[tuple[Label, Label, float], ...] | None = None

    def __post_init__(self) -> None:
        if not self._given:
            raise BestkError(
                "loss=costs needs loss.matrix: the true class, then the predicted class, then the cost. "
                "For example: 'loss.matrix={sick:{healthy:10}}'"
            )
        for true, predicted, cost in self._given:
            if not 0 <= cost < math.inf:
                raise BestkError(
                    f"The cost of predicting {predicted} for {true} is {cost:g}. Costs must be finite and not "
                    "negative; adding the same amount to every cell changes no decision."
                )

    def for_table(self, table: Table) -> Metric:
        classes = _classes(table, "costs")
        given: dict[tuple[int, int], float] = {}
        for true, predicted, cost in self._given:
            if given.setdefault((_code(true, classes), _code(predicted, classes)), cost) != cost:
                raise BestkError(f"The cost of predicting {predicted} for {true} is given twice. Keep one.")
        costs = CostLoss.zero_one(len(classes)).costs
        for cell, cost in given.items():
            costs[cell] = cost
        if not costs.any():
            raise BestkError("Every cell of loss.matrix is 0, so no model can be worse than another. Give a cost.")
        return MeanLoss(CostLoss("costs", costs))

    @property
    def _given(self) -> list[tuple[Label, Label, float]]:
        rows = (self.matrix or {}).items()
        return [*((true, other, cost) for true, row in rows for other, cost in row.items()), *(self.cells or ())]


def _classes(table: Table, option: str) -> tuple[Label, ...]:
    if isinstance(table.schema.target, Amount):
        raise BestkError(
            f"loss={option} needs classes, but '{table.schema.target.name}' is read as a number to predict. "
            "Use loss=squared or absolute; or data.task=classification if the numbers are labels."
        )
    return table.schema.target.labels


def _code(key: Label, classes: tuple[Label, ...]) -> int:
    """The class that is spelt like the key, or else the only one that YAML would have read as the key."""
    codes = [code for code, label in enumerate(classes) if str(label) == str(key)]
    codes = codes or [code for code, label in enumerate(classes) if _same_once_parsed(key, label)]
    if len(codes) != 1:
        labels = sorted(map(str, classes))
        cause = "could be several labels; put it in quotes" if codes else "is not a label of the data"
        raise BestkError(f"'{key}' in the cost matrix {cause}. {suggest(str(key), labels)}")
    return codes[0]


def _same_once_parsed(key: Label, label: Label) -> bool:
    if isinstance(key, str) and isinstance(label, str):
        return False
    if isinstance(key, bool) or isinstance(label, bool):
        return BOOLEAN_WORDS.get(str(key).lower()) is BOOLEAN_WORDS.get(str(label).lower())
    with contextlib.suppress(ValueError):
        return float(key) == float(label)
    return False
