"""The dashboard's prepared view. Its format is internal to MLflow, so a browser test watches over it."""

import json
import time
from typing import Any

VIEW_NAME = "bestk"
VIEW_TAG = f"mlflow.sharedViewState.{VIEW_NAME}"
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
SECTION = "bestk-errors"
RUNS_DRAWN = 30


def view_url(server: str, experiment_id: str) -> str:
    """Without `workflowType`, MLflow opens on its GenAI page."""
    query = f"workflowType=machine_learning&viewStateShareKey={VIEW_NAME}&compareRunsMode=CHART"
    return f"{server.rstrip('/')}/#/experiments/{experiment_id}/runs?{query}"


def experiment_tags() -> dict[str, str]:
    view = {"name": VIEW_NAME, "createdAt": int(time.time() * 1000), "state": json.dumps(_state())}
    return {VIEW_TAG: json.dumps(view), "mlflow.experimentKind": "custom_model_development"}


def _state() -> dict[str, Any]:
    section = {"uuid": SECTION, "name": "Errors", "display": True, "isReordered": True, "columns": 2, "cardHeight": 400}
    return {
        "orderByKey": RANKED_BY,
        "orderByAsc": True,
        "selectedColumns": COLUMNS,
        "searchFilter": "",
        "runsHiddenMode": "SHOW_ALL",
        "isAccordionReordered": True,
        "compareRunSections": [section | {"deleted": False, "isGenerated": False}],
        "compareRunCharts": [
            _curves("curve/estimated"),
            _curves("curve/apparent"),
            _chart("BAR", "best/real_error"),
            _chart("BAR", "best/k"),
        ],
    }


def _curves(metric: str) -> dict[str, Any]:
    return _chart("LINE", metric) | {
        "selectedMetricKeys": [metric],
        "xAxisKey": "metric",
        "selectedXAxisMetricKey": "curve/k",
        "useGlobalXaxisKey": False,
        "xAxisScaleType": "log",
        "scaleType": "linear",
        "yAxisKey": "metric",
        "yAxisExpressions": [],
        "range": {},
        "lineSmoothness": 0,
        "displayPoints": True,
    }


def _chart(kind: str, metric: str) -> dict[str, Any]:
    return {
        "uuid": f"bestk-{metric.replace('/', '-')}",
        "type": kind,
        "metricSectionId": SECTION,
        "metricKey": metric,
        "runsCountToCompare": RUNS_DRAWN,
        "deleted": False,
        "isGenerated": False,
    }
