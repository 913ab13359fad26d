"""Which experiment a run goes to. One is made, or restored, only when there is a run to put in it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Experiment, LifecycleStage, ViewType
from mlflow.exceptions import MlflowException

from runner.results.record import Record
from runner.tracking.problem import Problem, problem_of
from runner.tracking.store import Store
from runner.tracking.store_internals import PLACED

PROBLEM_TAG = "bestk.problem"
EXPERIMENT_KIND = {"mlflow.experimentKind": "custom_model_development"}
MOST_RUNS = 50_000  # that MLflow returns at once


def experiment_for(store: Store, record: Record, config: Mapping[str, Any]) -> str:
    """The id of the experiment that the user named, or else of the one for the run's problem."""
    if name := store.destination.experiment:
        experiment = _named(store, name, {})
    else:
        experiment = _of_problem(store, problem_of(record, config, Path(store.destination.outputs).parent))
    if not is_active(experiment):
        _restore(store.client, experiment.experiment_id)
    return str(experiment.experiment_id)


def is_active(experiment: Experiment) -> bool:
    return bool(experiment.lifecycle_stage == LifecycleStage.ACTIVE)


def _of_problem(store: Store, problem: Problem) -> Experiment:
    """Found by its tag, so that it may be renamed."""
    tagged = store.client.search_experiments(ViewType.ALL, filter_string=f"tags.`{PROBLEM_TAG}` = '{problem.key}'")
    if tagged:
        return max(tagged, key=is_active)
    experiment = _named(store, problem.name, {PROBLEM_TAG: problem.key})
    if experiment.tags.get(PROBLEM_TAG) == problem.key:
        return experiment
    return _named(store, f"{problem.name} ({problem.key[:6]})", {PROBLEM_TAG: problem.key})


def _named(store: Store, name: str, tags: dict[str, str]) -> Experiment:
    """Made with these tags, if it is absent."""
    if (experiment := store.client.get_experiment_by_name(name)) is not None:
        return experiment
    placed = PLACED if store.artifacts else {}
    try:
        store.client.create_experiment(name, store.artifacts, tags | EXPERIMENT_KIND | placed)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another process was quicker
            raise
    return store.client.get_experiment_by_name(name)


def _restore(client: MlflowClient, experiment_id: str) -> None:
    """A deleted experiment keeps its name and refuses runs. Restoring it revives its runs, which nobody asked for."""
    page = client.search_runs([experiment_id], run_view_type=ViewType.DELETED_ONLY, max_results=MOST_RUNS)
    try:
        client.restore_experiment(experiment_id)
    except MlflowException:
        if not is_active(client.get_experiment(experiment_id)):
            raise
        return  # another process was quicker
    for run in page:
        client.delete_run(run.info.run_id)
