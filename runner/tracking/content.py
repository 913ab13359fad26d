"""What MLflow is told about a run, as plain values. Keys never hold users' text, which MLflow may refuse."""

import itertools
import json
import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from runner.common.secrets import model_may_hold_secret, redact
from runner.data.fields import DataSummary
from runner.report.candidates import candidates_table
from runner.report.verdict import verdict
from runner.results.record import Record

SWEEP_TAG = "bestk.sweep"
LISTED_CANDIDATES = 20
LARGEST_STEP = 2**53
PARAM_LENGTH = 6000
TAG_LENGTH = 5000
DIGEST_LENGTH = 32
NAME_PART_LENGTH = 12
NAMED_GROUPS = ("learner", "estimator")
TABLE_KEYS = ("data", "data.path", "data.target")
COLOURS = ("#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#7f7f7f", "#bcbd22", "#17becf")


class Measurement(NamedTuple):
    key: str
    value: float
    step: int


def metrics(record: Record) -> list[Measurement]:
    """The run table shows a stepped metric's last value, so the chosen values are logged apart."""
    singles = [Measurement(key, float(value), 0) for key, value in _single_values(record) if value is not None]
    return singles + list(_curve(record))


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
    winner = next(entry for entry in record["search"] if entry["status"] == "chosen")
    settings |= {"chosen.learner": winner["learner"], "chosen.settings": winner["settings"]}
    return {
        key: _text(value, PARAM_LENGTH)
        for key, value in settings.items()
        if value not in (None, [], {}) and re.fullmatch(r"\w+(\.\w+)?", key, re.ASCII)
    }


def tags(record: Record, config: Mapping[str, Any], run_id: str) -> dict[str, str]:
    run = record["run"]
    texts = {
        "mlflow.note.content": _description(record, run_id),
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
    return {key: _text(text, TAG_LENGTH) for key, text in texts.items() if text}


def run_name(record: Record) -> str:
    """The dashboard shows about 20 characters, so each part is short. Other settings given by hand come last."""
    run = record["run"]
    parts = [Path(record["data"]["name"]).stem[:NAME_PART_LENGTH], *(run["options"][group] for group in NAMED_GROUPS)]
    for override in map(redact, run["overrides"]):
        key, _, value = override.lstrip("+").partition("=")
        if value and key not in (*NAMED_GROUPS, *TABLE_KEYS) and not key.startswith(("tracking", "hydra", "n_jobs")):
            parts.append((value if value[0].isalpha() else f"{key.rpartition('.')[2]}={value}")[: 2 * NAME_PART_LENGTH])
    return _text(" ".join(parts), 100)


def colour(folder: Path) -> str:
    """By the run's turn in its folder, since MLflow's own colours often repeat within a sweep."""
    turn = sum(other.name < folder.name for other in folder.parent.glob("[0-9]*"))
    return COLOURS[turn % len(COLOURS)]


def dataset(data: DataSummary) -> dict[str, str]:
    """The fields of MLflow's Dataset. The rows themselves are never sent."""
    target_type = "double" if data["task"] == "regression" else "string"
    types = {**dict.fromkeys(data["numeric"], "double"), **dict.fromkeys(data["nominal"], "string")}
    columns = [{"type": kind, "name": name} for name, kind in (types | {data["target"]: target_type}).items()]
    schema = json.dumps({"mlflow_colspec": columns})
    return {
        "name": _text(data["name"], 250),
        "digest": data["digest"][:DIGEST_LENGTH],
        "source_type": "local" if data["source"] else "code",
        "source": json.dumps(
            {"uri": redact(data["source"])} if data["source"] else {"tags": {"bestk.data": data["name"]}}
        ),
        "profile": json.dumps({"num_rows": data["rows"], "num_elements": data["rows"] * len(columns)}),
    } | ({"schema": schema} if len(schema) < 65_000 else {})  # MLflow refuses a long one


def _single_values(record: Record) -> Iterator[tuple[str, Any]]:
    yield from ((f"best/{name}", value) for name, value in record["chosen"].items() if name != "learner")
    if real_error := record["real_error"]:
        yield "best/real_error", real_error["estimate"]
        yield "best/real_error_low", real_error["low"]
        yield "best/real_error_high", real_error["high"]
    yield "baseline", record["baseline"]
    if population := record["population"]:
        yield "bayes_error", population["bayes_error"]
    if diagnostics := record["diagnostics"]:
        yield from ((f"best/{name}", diagnostics.get(name)) for name in ("auc", "rmse", "mae", "r2"))
        classes: list[Mapping[str, Any]] = list((diagnostics["per_class"] or {}).values())
        for name in ("precision", "recall"):
            if scores := [scores[name] for scores in classes if scores[name] is not None]:
                yield f"best/mean_{name}", statistics.fmean(scores)
    yield "best/fit_seconds", record["fit_seconds"]
    yield "best/model_bytes", record["model_bytes"]


def _curve(record: Record) -> Iterator[Measurement]:
    ks = [point["k"] for point in record["curve"]]
    k_is_step = all(0 <= k < LARGEST_STEP and k == int(k) for k in ks) and all(a < b for a, b in itertools.pairwise(ks))
    points: Sequence[Mapping[str, Any]] = record["curve"]
    for position, point in enumerate(points):
        step = int(point["k"]) if k_is_step else position
        for name in ("apparent", "estimated", "se", "true", "k"):
            if point[name] is not None:
                yield Measurement(f"curve/{name}", float(point[name]), step)


def _description(record: Record, run_id: str) -> str:
    warnings = [f"Warning: {text}" for text in record["warnings"]]
    sentences = _as_plain_markdown(" ".join([*verdict(record), *warnings]))
    candidates = "\n".join(f"- {_as_plain_markdown(line)}" for line in _candidates(record))[: TAG_LENGTH // 2]
    picture = f"![Error against k](get-artifact?path=curve.png&run_uuid={run_id})"
    return "\n\n".join(filter(None, [sentences[: TAG_LENGTH - len(candidates) - 200], candidates, picture]))


def _candidates(record: Record) -> list[str]:
    """A line for each candidate of a search, the least error first. MLflow shows a list well, but not a table."""
    lines = []
    for name, k, error, remark in candidates_table(record)[1:]:
        result = "" if k == "-" else f"{error} at {k}"
        lines.append(f"{name}: {', '.join(filter(None, [result, remark.removeprefix('<- ')]))}")
    if (more := len(lines) - LISTED_CANDIDATES) > 0:
        return [*lines[:LISTED_CANDIDATES], f"and {more} more, which report.html lists"]
    return lines


def _as_plain_markdown(text: str) -> str:
    """A label must not become a link, an image or markup."""
    return re.sub(
        r"[\\`*_\[\]<>&#|~@]|:(?=//)|(?<=www)\.", lambda mark: f"&#{ord(mark[0])};", " ".join(redact(text).split())
    )


def _text(value: object, length: int) -> str:
    """Without secrets. Databases refuse NUL, and the stray bytes that a file's name may hold."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return re.sub(r"[\0\ud800-\udfff]", "\ufffd", redact(text)[:length])
