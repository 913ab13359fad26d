"""model.json: the columns, labels and loss of a stored model, as plain data."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from learners.core.errors import BestkError
from learners.core.loss import CostLoss, DistanceLoss, LogLoss, Loss
from learners.core.schema import MAX_LEVELS, Column, Schema
from learners.core.target import Amount, target_named

FORMAT = 1
MODEL_FILE = "model.json"


class Description(NamedTuple):
    schema: Schema
    loss: Loss
    spelling: dict[str, Any] | None


def write_description(description: Description, folder: Path) -> None:
    schema, loss, spelling = description
    content = {
        "target": schema.target.name,
        "classes": schema.target.labels or None,
        "columns": [{"name": c.name, "levels": c.levels, "is_date": c.is_date} for c in schema.columns],
        "loss": loss.name,
        "costs": loss.weighted_costs.tolist() if isinstance(loss, CostLoss) else None,
        "spelling": spelling,
    }
    stored = {"format": FORMAT, "sha256": _checksum(content), **content}
    (folder / MODEL_FILE).write_text(json.dumps(stored, allow_nan=False), encoding="ascii")


def read_description(folder: Path) -> Description:
    try:
        content = json.loads((folder / MODEL_FILE).read_bytes())
        stored_format, checksum = content.pop("format"), content.pop("sha256", None)
        if stored_format > FORMAT:
            raise BestkError(
                f"The model in {folder} has the newer format {stored_format}; this release reads format {FORMAT}. "
                "Upgrade bestk."
            )
        _require(stored_format == FORMAT and checksum == _checksum(content), "its checksum does not match")
        schema = _schema(content)
        _require(isinstance(content["spelling"], dict | None), "its spelling is not a mapping")
        return Description(schema, _loss(content, schema), content["spelling"])
    except BestkError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise BestkError(
            f"The model in {folder} is damaged ({MODEL_FILE}: {error}). "
            "Restore it from a copy, or run the experiment again."
        ) from error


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
        _require(name in ("squared", "absolute"), "its loss does not suit a regression")
        return DistanceLoss(name)
    if name == LogLoss().name:
        return LogLoss()
    costs = np.array(content["costs"], np.float64)
    _require(costs.shape == (schema.n_outputs,) * 2 and bool(np.isfinite(costs).all()), "its costs are unsound")
    return CostLoss(str(name), costs)


def _tuple(items: list[Any] | None) -> tuple[Any, ...] | None:
    return None if items is None else tuple(items)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
