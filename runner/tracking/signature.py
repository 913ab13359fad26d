"""What a logged model says of its input and output. None of it comes from the user's rows."""

from typing import Any

import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec
from mlflow.types import Schema as Columns
from mlflow.types.schema import AnyType

from learners.core.schema import Schema
from learners.core.target import Label, Labels
from runner.tracking.bestk_pyfunc import USUAL_LEVEL, USUAL_OUTPUT

PARAMS = ParamSchema([ParamSpec("output", "string", USUAL_OUTPUT), ParamSpec("level", "double", USUAL_LEVEL)])
TYPE_NAMES = {str: "string", bool: "boolean", int: "long", float: "double"}


def signature_of(schema: Schema) -> ModelSignature:
    """The columns have no types, as MLflow would refuse a whole number for a float. The model checks them itself."""
    inputs = Columns([ColSpec(AnyType(), name, required=False) for name in schema.needed_names])
    target = schema.target
    if isinstance(target, Labels):
        outputs = [_output(spelling[0], name) for name, spelling in zip(target.labels, target.spellings, strict=True)]
    else:
        outputs = [_output(target.labels[0] if target.labels else 0.0, "prediction")]
    return ModelSignature(inputs, Columns(outputs), PARAMS)


def example_of(schema: Schema) -> Any:
    """One row that shows the kind of each column."""
    cells: dict[str, object] = dict.fromkeys(schema.texts, "some words")
    for column in schema.columns:
        is_date = column.is_date or column.date_column
        cells[column.date_column or column.name] = (
            "2000-01-31" if is_date else "a category" if column.is_nominal else 0.0
        )
    return pd.DataFrame([cells], columns=schema.needed_names)


def _output(answer: Label, name: str) -> ColSpec:
    return ColSpec(TYPE_NAMES[type(answer)], name)
