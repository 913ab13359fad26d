"""The `loss` options. Each becomes a Metric once the table's task and labels are known."""

import contextlib
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, cast

from annotated_types import Gt, Lt

from learners.core.errors import BestkError, suggest
from learners.core.loss import (
    CostLoss,
    Distance,
    DistanceLoss,
    LabelsLoss,
    loss_for_classes,
)
from learners.core.table import Table
from learners.core.target import Amount, Classes, Label, Labels, Target
from learners.fitting.order_only import LogLossForRanking
from runner.study.metrics.auc import Auc
from runner.study.metrics.average_precision import AveragePrecision
from runner.study.metrics.balanced import BalancedError
from runner.study.metrics.f1 import F1
from runner.study.metrics.metric import Metric
from runner.study.metrics.poisson import PoissonDeviance
from runner.study.metrics.positive import sought_classes
from runner.study.metrics.score import Score

Name = Literal[
    "auto", "zero_one", "balanced", "log", "brier", "auc", "average_precision", "f1",
    "squared", "absolute", "poisson", "squared_log", "hamming", "subset",
]  # fmt: skip
# For each kind of target, the options that suit it, its default first.
SERVING: dict[type[Target], tuple[str, ...]] = {
    Classes: ("zero_one", "balanced", "costs", "log", "brier", "auc", "average_precision", "f1"),
    Amount: ("squared", "absolute", "quantile", "poisson", "squared_log"),
    Labels: ("hamming", "subset", "f1", "log", "brier", "auc", "average_precision"),
}
SCORES: dict[str, type[Score]] = {"auc": Auc, "average_precision": AveragePrecision, "f1": F1}
# What YAML reads as true or false when it is not quoted.
BOOLEAN_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True, kw_only=True)
class LossOption(ABC):
    @abstractmethod
    def for_table(self, table: Table) -> Metric: ...

    @property
    def is_for_amounts(self) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class NamedLoss(LossOption):
    name: Name = "auto"

    @property
    def is_for_amounts(self) -> bool:
        return self.name in SERVING[Amount]

    def for_table(self, table: Table) -> Metric:
        target = table.schema.target
        name = SERVING[type(target)][0] if self.name == "auto" else self.name
        _check_suits(name, target)
        if isinstance(target, Amount):
            return _for_amounts(cast(Distance, name), table)
        if name == "balanced":
            return BalancedError(replace(CostLoss.zero_one(target.n_outputs), name=name))
        n_classes = target.n_outputs if isinstance(target, Classes) else 2
        each = LogLossForRanking() if name in SCORES else loss_for_classes(name, n_classes)
        loss = LabelsLoss(name, each) if isinstance(target, Labels) else each
        return SCORES[name](loss, sought_classes(table)) if name in SCORES else Metric(loss)


@dataclass(frozen=True, kw_only=True)
class Quantile(LossOption):
    level: Annotated[float, Gt(0), Lt(1)] = 0.5

    @property
    def is_for_amounts(self) -> bool:
        return True

    def for_table(self, table: Table) -> Metric:
        _check_suits("quantile", table.schema.target)
        return Metric(DistanceLoss("quantile", self.level))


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
        _check_suits("costs", table.schema.target)
        classes = table.schema.target.labels
        given: dict[tuple[int, int], float] = {}
        for true, predicted, cost in self._given:
            if given.setdefault((_code(true, classes), _code(predicted, classes)), cost) != cost:
                raise BestkError(f"The cost of predicting {predicted} for {true} is given twice. Keep one.")
        costs = CostLoss.zero_one(len(classes)).costs
        for cell, cost in given.items():
            costs[cell] = cost
        if not costs.any():
            raise BestkError("Every cell of loss.matrix is 0, so no model can be worse than another. Give a cost.")
        return Metric(CostLoss("costs", costs))

    @property
    def _given(self) -> list[tuple[Label, Label, float]]:
        rows = (self.matrix or {}).items()
        return [*((true, other, cost) for true, row in rows for other, cost in row.items()), *(self.cells or ())]


def _check_suits(name: str, target: Target) -> None:
    if name in (serving := SERVING[type(target)]):
        return
    cure = f"Use loss={', '.join(serving[:-1])} or {serving[-1]}"
    if isinstance(target, Labels):
        raise BestkError(f"loss={name} judges one answer for each row, but there are several labels. {cure}.")
    if isinstance(target, Amount):
        raise BestkError(
            f"loss={name} needs classes, but '{target.name}' is read as a number to predict. "
            f"{cure}; or data.task=classification if the numbers are labels."
        )
    if name in SERVING[Amount]:
        raise BestkError(
            f"loss={name} measures a distance, but '{target.name}' holds classes. "
            f"{cure}; or data.task=regression if they are numbers."
        )
    raise BestkError(f"loss={name} needs several labels, as in 'data.target=[a,b]'. {cure} for '{target.name}'.")


def _for_amounts(name: Distance, table: Table) -> Metric:
    if name not in ("poisson", "squared_log"):
        return Metric(DistanceLoss(name))
    if (lowest := table.y.min()) < 0:
        raise BestkError(
            f"loss={name} needs amounts of 0 or more, but '{table.schema.target.name}' goes down to {lowest:g}. "
            "Use loss=squared, absolute or quantile."
        )
    return PoissonDeviance(DistanceLoss(name)) if name == "poisson" else Metric(DistanceLoss(name, floor=0.0))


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
