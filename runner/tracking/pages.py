"""Which pages of the dashboard show what was asked for. No experiment is made or restored for that."""

import contextlib

from mlflow.entities import Experiment, LifecycleStage, Run
from mlflow.exceptions import MlflowException

from learners.core.errors import BestkError, suggest
from runner.tracking.content import SWEEP_TAG
from runner.tracking.destination import Wanted
from runner.tracking.experiments import is_active
from runner.tracking.store import Store
from runner.tracking.view import TAG_PREFIX, VIEW_TAG, narrowed, own_page, run_page, view_page


def find_pages(store: Store, wanted: Wanted) -> dict[str, str]:
    """By the name of their experiment, the latest first. Empty where the store has nothing of the kind."""
    if wanted.kind is None and (name := store.destination.experiment):
        return {name: _curves_page(store, _named(store, name))}
    runs = [run for run in map(store.run, wanted.run_ids) if run and run.info.lifecycle_stage == LifecycleStage.ACTIVE]
    if wanted.kind is None and not runs:
        runs = store.our_runs("attributes.status = 'FINISHED'", most=1)
    by_experiment = {run.info.experiment_id: run for run in runs}
    experiments = [store.client.get_experiment(experiment_id) for experiment_id in by_experiment]
    return {each.name: _page(store, each, by_experiment[each.experiment_id], wanted) for each in experiments}


def _named(store: Store, name: str) -> Experiment:
    experiment = store.client.get_experiment_by_name(name)
    if experiment is None:
        names = [experiment.name for experiment in store.client.search_experiments()]
        raise BestkError(f"it has no experiment '{name}'. {suggest(name, names)}")
    if not is_active(experiment):
        raise BestkError(f"its experiment '{name}' was deleted")
    return experiment


def _page(store: Store, experiment: Experiment, run: Run, wanted: Wanted) -> str:
    if wanted.kind == "run":
        return run_page(experiment.experiment_id, run.info.run_id)
    return _curves_page(store, experiment, sweep=wanted.name if wanted.kind == "sweep" else None)


def _curves_page(store: Store, experiment: Experiment, sweep: str | None = None) -> str:
    search = f"tags.`{SWEEP_TAG}` = '{sweep}'" if sweep else ""
    view = experiment.tags.get(VIEW_TAG)
    if view and store.destination.is_server:
        if not sweep:
            return view_page(experiment.experiment_id)
        # MLflow drops a shared view whose address has a search, so the sweep needs a view of its own.
        with contextlib.suppress(MlflowException):  # which one may not be allowed to add
            store.client.set_experiment_tag(experiment.experiment_id, TAG_PREFIX + sweep, narrowed(view, sweep, search))
            return view_page(experiment.experiment_id, sweep)
    return own_page(experiment.experiment_id, search)
