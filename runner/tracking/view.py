"""An experiment's prepared view of the dashboard. Its format is internal to MLflow, so browser tests watch over it."""

import json
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from runner.report.error_scale import ErrorScale
from runner.results.record import Record
from runner.tracking.curves import Curve, curves_of

VIEW_NAME = "bestk"
TAG_PREFIX = "mlflow.sharedViewState."
VIEW_TAG = TAG_PREFIX + VIEW_NAME
RANKED_BY = "metrics.`best/real_error`"
COLUMNS = [
    RANKED_BY,
    "metrics.`best/k`",
    "metrics.`best/estimated`",
    "metrics.`best/apparent`",
    "metrics.`baseline`",
    "params.`data.name`",
    "params.`learner`",
    "params.`family`",
    "params.`estimator`",
    "params.`selection`",
]
NEW_ROWS, TRAINING_ROWS = "On new rows", "On the training rows"
# MLflow adds a chart for every other metric, in these sections.
FOLDED_SECTIONS = ("best", "curve", "k", "Model metrics", "System metrics")
RUNS_DRAWN = 30
WIDE_RANGE = 100  # over less, a logarithmic axis is marked 2 and 5 where it means 20 and 50
NOT_GENAI = {"workflowType": "machine_learning"}  # every address needs it
EXPERIMENTS_PAGE = f"#/experiments?{urlencode(NOT_GENAI)}"


def view_page(experiment_id: str, name: str = VIEW_NAME) -> str:
    """On any MLflow server. It holds until the page is reloaded."""
    return _charts_page(experiment_id, {"viewStateShareKey": name})


def own_page(experiment_id: str, search: str = "") -> str:
    """With the browser's own charts, which on the server of `bestk ui` begin as the prepared ones."""
    return _charts_page(experiment_id, {"searchFilter": search, "orderByKey": RANKED_BY, "orderByAsc": "true"})


def run_page(experiment_id: str, run_id: str, artifact: str | None = None) -> str:
    tab = f"/artifacts/{artifact}" if artifact else ""
    return f"#/experiments/{experiment_id}/runs/{run_id}{tab}?{urlencode(NOT_GENAI)}"


def with_curves(view: str | None, record: Record) -> str:
    """The value of `VIEW_TAG`, with a chart for each curve of the run. The first release's view stays as it is."""
    state = _state_of(view) if view else _new_state(ErrorScale.of(record).higher_is_better)
    if view and state["compareRunSections"][0]["name"] != NEW_ROWS:
        return view
    *lines, ranking = state["compareRunCharts"]
    charts = {chart["metricKey"]: chart for chart in lines}
    for curve in curves_of(record):
        chart = charts.setdefault(curve.key, _line_chart(curve))
        if curve.least_k <= 0:  # a logarithmic axis would hide that point
            chart["xAxisScaleType"] = "linear"
        elif curve.most_k >= WIDE_RANGE * curve.least_k:
            chart["xAxisScaleType"] = "log"
    state["compareRunCharts"] = [*charts.values(), ranking]
    return view if view and state == _state_of(view) else _view(VIEW_NAME, state)


def narrowed(view: str, name: str, search: str) -> str:
    return _view(name, _state_of(view) | {"searchFilter": search})


def _charts_page(experiment_id: str, query: Mapping[str, str]) -> str:
    return f"#/experiments/{experiment_id}/runs?{urlencode({**NOT_GENAI, **query, 'compareRunsMode': 'CHART'})}"


def _view(name: str, state: dict[str, Any]) -> str:
    compact = json.dumps(state, separators=(",", ":"))  # a tag holds 20,000 characters, or about 50 charts
    return json.dumps({"name": name, "createdAt": int(time.time() * 1000), "state": compact})


def _state_of(view: str) -> dict[str, Any]:
    return dict(json.loads(json.loads(view)["state"]))


def _new_state(is_score: bool) -> dict[str, Any]:
    ranking = _chart("BAR", "best/real_score" if is_score else "best/real_error", NEW_ROWS)
    return {
        "orderByKey": RANKED_BY,
        "orderByAsc": True,
        "selectedColumns": ["metrics.`best/real_score`", *COLUMNS] if is_score else COLUMNS,
        "searchFilter": "",
        "runsHiddenMode": "SHOW_ALL",
        "isAccordionReordered": True,
        "compareRunSections": _sections(),
        "compareRunCharts": [ranking],
    }


def _sections() -> list[dict[str, Any]]:
    ours = [{"name": name, "display": True, "columns": 2, "cardHeight": 400} for name in (NEW_ROWS, TRAINING_ROWS)]
    folded = [{"name": name, "display": False} for name in FOLDED_SECTIONS]
    return [section | {"uuid": section["name"], "isReordered": True} for section in (*ours, *folded)]


def _line_chart(curve: Curve) -> dict[str, Any]:
    return _chart("LINE", curve.key, TRAINING_ROWS if curve.series == "apparent" else NEW_ROWS) | {
        "xAxisKey": "metric",
        "selectedXAxisMetricKey": curve.k_key,
        "useGlobalXaxisKey": False,
        "xAxisScaleType": "linear",
        "lineSmoothness": 0,
        "displayPoints": True,
    }


def _chart(kind: str, metric: str, section: str) -> dict[str, Any]:
    return {
        "uuid": metric,
        "type": kind,
        "metricSectionId": section,
        "metricKey": metric,
        "runsCountToCompare": RUNS_DRAWN,
    }
