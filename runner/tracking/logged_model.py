"""A run's model as one of MLflow's logged models, which the Models tab lists and the registry takes."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlflow.entities import LoggedModelOutput, Run

from runner.results.folder import model_bytes
from runner.results.layout import MODEL_FOLDER
from runner.results.record import Record
from runner.tracking.content import model_params
from runner.tracking.model_package import DATA_FOLDER, write_package
from runner.tracking.store import Store

MODEL_NAME = "model"  # by which `runs:/ID/model` finds it
SLOWEST_UPLOAD = 100_000  # bytes a second


def log_model(store: Store, run: Run, folder: Path, record: Record, config: Mapping[str, Any]) -> str:
    """Return its id. Safe to repeat."""
    client, run_id, experiment_id = store.client, run.info.run_id, run.info.experiment_id
    begun = client.search_logged_models([experiment_id], f"source_run_id = '{run_id}' AND name = '{MODEL_NAME}'")
    model = next(iter(begun), None) or client.create_logged_model(
        experiment_id, MODEL_NAME, run_id, params=model_params(record), model_type=record["data"]["task"]
    )
    model_id: str = model.model_id
    with tempfile.TemporaryDirectory(prefix="bestk-") as package:
        write_package(Path(package), folder, run_id, model_id, config)
        client.log_model_artifacts(model_id, package)
    with store.deadline.allowing(store.destination.timeout + model_bytes(folder) / SLOWEST_UPLOAD):
        client.log_model_artifacts(model_id, str(folder / MODEL_FOLDER), DATA_FOLDER)
    client.finalize_logged_model(model_id, "READY")
    if not (run.outputs and run.outputs.model_outputs):
        client.log_outputs(run_id, [LoggedModelOutput(model_id, step=0)])
    return model_id
