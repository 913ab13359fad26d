"""A test of the model on the user's own rows, added to its run in MLflow."""

import json
import time
from collections.abc import Iterator
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric

from runner.report.error_scale import ErrorScale
from runner.testing.fields import Tested
from runner.tracking.content import SCORES, storable
from runner.tracking.store import Store

FOLDER = "tests"


def log_evaluation(store: Store, run_id: str, name: str, content: str) -> None:
    """Each table is one step of the metrics, and one file. The same rows are logged once."""
    client, run = store.client, store.run(run_id)
    if run is None:
        raise ValueError("the run is not in this store; `bestk sync RUN` logs it anew")
    tested: Tested = json.loads(content)
    logged = [file.path for file in client.list_artifacts(run_id, FOLDER)]
    if any(path.endswith(f"{tested['digest']}.json") for path in logged):
        return
    step, now, name = len(logged) + 1, int(time.time() * 1000), storable(name, 250)
    model_id = next((output.model_id for output in (run.outputs and run.outputs.model_outputs) or []), None)
    source = json.dumps({"tags": {"bestk.data": name}})
    dataset = Dataset(name, tested["digest"], "code", source, profile=json.dumps({"num_rows": tested["rows"]}))
    client.log_inputs(run_id, [DatasetInput(dataset, [InputTag("mlflow.data.context", "testing")])])
    metrics = [
        Metric(f"test/{key}", float(value), now, step, model_id, name, tested["digest"])
        for key, value in _values(tested)
        if value is not None
    ]
    client.log_batch(run_id, metrics)
    client.log_dict(run_id, {"table": name, **tested}, f"{FOLDER}/{step}_{tested['digest']}.json")


def _values(tested: Tested) -> Iterator[tuple[str, Any]]:
    error, scale = tested["error"], ErrorScale.for_loss(tested["loss"])
    yield from {"error": error["estimate"], "error_low": error["low"], "error_high": error["high"]}.items()
    if scale.higher_is_better:
        yield "score", scale.value(error["estimate"])
    yield from ((name, tested.get(name)) for name in ("rows", "agrees", "copies"))
    yield from ((name, tested["scores"].get(name)) for name in SCORES)
