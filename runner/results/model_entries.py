"""The columns, labels and loss of a model, as entries of its stored description."""

import math
from typing import Any, cast, get_args

import numpy as np

from learners.core.loss import (
    BrierLoss,
    CostLoss,
    Distance,
    DistanceLoss,
    LabelsLoss,
    LogLoss,
    Loss,
    Thresholds,
    loss_for_classes,
)
from learners.core.schema import MAX_LEVELS, Column, DatePart, Schema
from learners.core.target import Amount, Classes, Labels, Target
from runner.data.types.date_parts import part_column


def entries_of(schema: Schema, loss: Loss, spelling: dict[str, Any] | None) -> dict[str, Any]:
    return {
        "target": schema.target.name,
        "classes": schema.target.labels or None,
        "positive": schema.target.positive if isinstance(schema.target, Classes) else None,
        "label_spellings": schema.target.spellings if isinstance(schema.target, Labels) else None,
        "columns": [vars(column) for column in schema.columns],
        "texts": schema.texts,
        **_loss_entries(loss),
        "spelling": spelling,
    }


def read_entries(content: dict[str, Any]) -> tuple[Schema, Loss, dict[str, Any] | None]:
    """The checksum catches damage but not forgery, so what kernels rely on is checked here."""
    schema = _schema(content)
    _require(isinstance(content["spelling"], dict | None), "its spelling is not a mapping")
    return schema, _loss(content, schema), content["spelling"]


def _schema(content: dict[str, Any]) -> Schema:
    schema = Schema(tuple(map(_column, content["columns"])), _target(content), tuple(content.get("texts", ())))
    names = [*schema.names, *schema.needed_names]
    _require(bool(names) and all(isinstance(name, str) for name in names), "a column has no name")
    return schema


def _column(entry: dict[str, Any]) -> Column:
    if entry.get("date_part") is not None:
        _require(entry["date_part"] in get_args(DatePart), "a part of a date is unknown")
        return part_column(entry["date_column"], entry["date_part"])
    levels = _tuple(entry["levels"])
    if levels is not None:
        are_texts = all(isinstance(level, str) for level in levels)
        _require(are_texts and len(set(levels)) == len(levels) <= MAX_LEVELS, "a column's categories are unsound")
    return Column(entry["name"], levels, bool(entry["is_date"]))


def _target(content: dict[str, Any]) -> Target:
    name, classes, positive = str(content["target"]), _tuple(content["classes"]), content.get("positive")
    if classes is None:
        return Amount(name)
    are_sound = _are_labels(classes) and len(set(classes)) == len(classes) > 0 and positive in (None, *classes)
    _require(are_sound, "its classes are unsound")
    if content.get("label_spellings") is None:
        return Classes(name, classes, positive)
    spellings = tuple((no, yes) for no, yes in content["label_spellings"])
    _require(len(spellings) == len(classes) and all(map(_are_labels, spellings)), "its labels are unsound")
    return Labels(tuple(map(str, classes)), spellings)


def _are_labels(values: tuple[Any, ...]) -> bool:
    return all(isinstance(value, str | int | float) for value in values)


def _loss_entries(loss: Loss) -> dict[str, Any]:
    """Only what decides. A class that is not sought has no threshold."""
    entries: dict[str, Any] = {"loss": loss.name}
    if isinstance(loss, CostLoss):
        entries["costs"] = loss.weighted_costs.tolist()
    if isinstance(loss, DistanceLoss):
        entries |= {"level": loss.level, "floor": loss.floor if math.isfinite(loss.floor) else None}
    if isinstance(loss, Thresholds | LabelsLoss):
        entries["thresholds"] = [None if math.isnan(each) else each for each in np.ravel(loss.thresholds).tolist()]
    return entries


def _loss(content: dict[str, Any], schema: Schema) -> Loss:
    name = str(content["loss"])
    if isinstance(schema.target, Amount):
        _require(name in get_args(Distance), "its loss does not suit a regression")
        floor = -math.inf if content.get("floor") is None else float(content["floor"])
        return DistanceLoss(cast(Distance, name), float(content.get("level", 0.5)), floor)
    if "thresholds" in content:
        thresholds = np.broadcast_to(np.array(content["thresholds"], np.float64), schema.n_outputs)
        is_several = isinstance(schema.target, Labels)
        return LabelsLoss.named(name, thresholds) if is_several else Thresholds(thresholds=thresholds)
    _require(isinstance(schema.target, Classes), "its loss does not suit several labels")
    if name in (BrierLoss.name, LogLoss.name):
        return loss_for_classes(name, schema.n_outputs)
    costs = np.array(content["costs"], np.float64)
    _require(costs.shape == (schema.n_outputs,) * 2 and bool(np.isfinite(costs).all()), "its costs are unsound")
    return CostLoss(name, costs)


def _tuple(items: list[Any] | None) -> tuple[Any, ...] | None:
    return None if items is None else tuple(items)


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
