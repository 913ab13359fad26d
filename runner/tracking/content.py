"""What MLflow is told about a run, as plain values. Keys hold none of the user's text, which MLflow may refuse."""

import json
import re
import statistics
from collections.abc import Iterator, Mapping
from typing import Any

from runner.common.secrets import model_may_hold_secret, redact
from runner.data.fields import DataSummary
from runner.report.error_scale import ErrorScale
from runner.results.record import Record
from runner.tracking.curves import Measurement

SWEEP_TAG = "bestk.sweep"
SCORES = ("auc", "average_precision", "f1", "brier", "rmse", "mae", "r2")
PARAM_LENGTH = 6000
TAG_LENGTH = 5000
DIGEST_LENGTH = 32


def single_metrics(record: Record) -> list[Measurement]:
    """The run table shows a stepped metric's last value, so the chosen values are logged apart."""
    return [Measurement(key, float(value), 0) for key, value in _single_values(record) if value is not None]


def params(record: Record, config: Mapping[str, Any]) -> dict[str, str]:
    settings: dict[str, object] = {}
    for name, value in config.items():
        if not isinstance(value, dict):
            settings[name] = value
        elif name not in ("tracking", "hydra"):
            settings |= {f"{name}.{field}": item for field, item in value.items() if not field.startswith("_")}
    data = record["data"]
    settings |= {"data.name": data["name"], "data.target": data["target"], "data.task": data["task"]}
    settings |= record["run"]["options"]
    return _as_params(settings) | model_params(record)


def model_params(record: Record) -> dict[str, str]:
    winner = next(entry for entry in record["search"] if entry["status"] == "chosen")
    return _as_params({"chosen.learner": winner["learner"], "chosen.settings": winner["settings"]})


def tags(record: Record, config: Mapping[str, Any]) -> dict[str, str]:
    run = record["run"]
    texts = {
        "mlflow.source.name": "bestk",
        "mlflow.source.type": "LOCAL",
        "bestk.command": run["command"],
        "bestk.version": run["versions"].get("bestk"),
        "bestk.loss": record["loss"],
        "bestk.measure": record["measure"],
        "bestk.resampling": record["resampling"]["description"],
        "bestk.optimistic": "true" if record["resampling"]["optimistic"] else None,
        "bestk.model": "Not logged: it may hold a secret from its settings." if model_may_hold_secret(config) else None,
        SWEEP_TAG: run["sweep"],
    }
    return {key: storable(text, TAG_LENGTH) for key, text in texts.items() if text}


def dataset(data: DataSummary) -> dict[str, str]:
    """The fields of MLflow's Dataset. The rows themselves are never sent."""
    types = dict.fromkeys(data["numeric"], "double") | dict.fromkeys([*data["nominal"], *data["text"]], "string")
    types |= dict.fromkeys(data["labels"] or [data["target"]], "double" if data["task"] == "regression" else "string")
    columns = [{"type": kind, "name": name} for name, kind in types.items()]
    schema = json.dumps({"mlflow_colspec": columns})
    return {
        "name": storable(data["name"], 250),
        "digest": data["digest"][:DIGEST_LENGTH],
        "source_type": "local" if data["source"] else "code",
        "source": json.dumps(
            {"uri": redact(data["source"])} if data["source"] else {"tags": {"bestk.data": data["name"]}}
        ),
        "profile": json.dumps({"num_rows": data["rows"], "num_elements": data["rows"] * len(columns)}),
    } | ({"schema": schema} if len(schema) < 65_000 else {})  # MLflow refuses a long one


def storable(value: object, length: int) -> str:
    """Without secrets. Databases refuse NUL, and the stray bytes that a file's name may hold."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return re.sub(r"[\0\ud800-\udfff]", "\ufffd", redact(text)[:length])


def _as_params(settings: Mapping[str, object]) -> dict[str, str]:
    return {
        key: storable(value, PARAM_LENGTH)
        for key, value in settings.items()
        if value not in (None, [], {}) and re.fullmatch(r"\w+(\.\w+)?", key, re.ASCII)
    }


def _single_values(record: Record) -> Iterator[tuple[str, Any]]:
    yield from ((f"best/{name}", value) for name, value in record["chosen"].items() if name != "learner")
    if real_error := record["real_error"]:
        yield "best/real_error", real_error["estimate"]
        yield "best/real_error_low", real_error["low"]
        yield "best/real_error_high", real_error["high"]
        if (scale := ErrorScale.of(record)).higher_is_better:
            yield "best/real_score", scale.value(real_error["estimate"])
    yield "baseline", record["baseline"]
    if population := record["population"]:
        yield "bayes_error", population["bayes_error"]
    if diagnostics := record["diagnostics"]:
        yield from ((f"best/{name}", diagnostics.get(name)) for name in SCORES)
        classes: list[Mapping[str, Any]] = list((diagnostics["per_class"] or diagnostics["per_label"] or {}).values())
        for name in ("precision", "recall"):
            if scores := [scores[name] for scores in classes if scores[name] is not None]:
                yield f"best/mean_{name}", statistics.fmean(scores)
    yield "best/fit_seconds", record["fit_seconds"]
    yield "best/model_bytes", record["model_bytes"]
