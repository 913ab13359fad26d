"""The columns, labels and loss of a model, as entries of its stored description."""

import math
from typing import Any, get_args

import numpy as np

from learners.core.loss import BrierLoss, CostLoss, Distance, DistanceLoss, LogLoss, Loss
from learners.core.schema import MAX_LEVELS, Column, Schema
from learners.core.target import Amount, target_named


def entries_of(schema: Schema, loss: Loss, spelling: dict[str, Any] | None) -> dict[str, Any]:
    return {
        "target": schema.target.name,
        "classes": schema.target.labels or None,
        "columns": [{"name": c.name, "levels": c.levels, "is_date": c.is_date} for c in schema.columns],
        "loss": loss.name,
        "costs": loss.weighted_costs.tolist() if isinstance(loss, CostLoss) else None,
        "level": loss.level if isinstance(loss, DistanceLoss) else None,
        "floor": loss.floor if isinstance(loss, DistanceLoss) and math.isfinite(loss.floor) else None,
        "spelling": spelling,
    }


def read_entries(content: dict[str, Any]) -> tuple[Schema, Loss, dict[str, Any] | None]:
    """The checksum catches damage but not forgery, so what kernels rely on is checked here."""
    schema = _schema(content)
    _require(isinstance(content["spelling"], dict | None), "its spelling is not a mapping")
    return schema, _loss(content, schema), content["spelling"]


def _schema(content: dict[str, Any]) -> Schema:
    columns = tuple(
        Column(column["name"], _tuple(column["levels"]), bool(column["is_date"])) for column in content["columns"]
    )
    _require(bool(columns) and all(isinstance(column.name, str) for column in columns), "a column has no name")
    for levels in (column.levels for column in columns if column.levels is not None):
        are_texts = all(isinstance(level, str) for level in levels)
        _require(are_texts and len(set(levels)) == len(levels) <= MAX_LEVELS, "a column's categories are unsound")
    classes = _tuple(content["classes"])
    if classes is not None:
        are_labels = all(isinstance(label, str | int | float) for label in classes)
        _require(are_labels and len(set(classes)) == len(classes) > 0, "its classes are unsound")
    return Schema(columns, target_named(str(content["target"]), classes))


def _loss(content: dict[str, Any], schema: Schema) -> Loss:
    name = content["loss"]
    if isinstance(schema.target, Amount):
        _require(name in get_args(Distance), "its loss does not suit a regression")
        floor = content.get("floor")
        return DistanceLoss(name, float(content.get("level", 0.5)), -math.inf if floor is None else float(floor))
    if name == BrierLoss.name:
        return BrierLoss(schema.n_outputs)
    if name == LogLoss().name:
        return LogLoss()
    costs = np.array(content["costs"], np.float64)
    _require(costs.shape == (schema.n_outputs,) * 2 and bool(np.isfinite(costs).all()), "its costs are unsound")
    return CostLoss(str(name), costs)


def _tuple(items: list[Any] | None) -> tuple[Any, ...] | None:
    return None if items is None else tuple(items)


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
