"""Against a real store, in this process, so that an attempt can be cut short at a chosen call."""

import json
import shutil

import pytest
import sqlalchemy

from runner.results.record_file import locked, read_record
from runner.tracking import mirror as mirroring
from runner.tracking.deadline import Deadline
from runner.tracking.mirror import mirror, settle_abandoned_runs
from runner.tracking.store import open_store
from runner.tracking.store_internals import empty_store
from runner.tracking.tracker import Mlflow
from runner.tracking.view import RANKED_BY, view_page
from tests.runs import a_record, a_run, files_holding, stored_runs

pytestmark = pytest.mark.slow


class Killed(BaseException):
    pass


def store_in(outputs, **settings):
    return open_store(Mlflow(**settings).destination(outputs), Deadline())


def only_experiment(store):
    (experiment,) = store.client.search_experiments(filter_string="name != 'Default'")
    return experiment.experiment_id


def cut_short(store, folder, call, error=Killed):
    """Die just after the call has taken effect."""
    real = getattr(store.client, call)

    def dying(*args, **keywords):
        real(*args, **keywords)
        raise error

    with pytest.MonkeyPatch.context() as patch, pytest.raises(error):
        patch.setattr(store.client, call, dying)
        mirror(store, folder)


def test_mlflow_holds_what_the_folder_holds(tmp_path):
    folder, store = a_run(tmp_path), store_in(tmp_path)
    (folder / "private predictions.csv").write_text("kept here by the user")
    run_id = mirror(store, folder)
    record, run = read_record(folder), store.client.get_run(run_id)

    assert record["mlflow_run_id"] == run_id and stored_runs(tmp_path) == {run_id: "FINISHED"}
    for name in ("apparent", "estimated", "se", "k"):
        logged = {metric.step: metric.value for metric in store.client.get_metric_history(run_id, f"curve/{name}")}
        assert logged == {point["k"]: point[name] for point in record["curve"]}
    singles = {f"best/{name}": record["chosen"][name] for name in ("k", "apparent", "estimated")} | {
        "best/real_error": record["real_error"]["estimate"],
        "baseline": record["baseline"],
        "best/auc": record["diagnostics"]["auc"],
        "best/fit_seconds": record["fit_seconds"],
        "best/model_bytes": record["model_bytes"],
    }
    assert singles.items() <= run.data.metrics.items()
    names = {"learner": "tree", "family": "pruned", "estimator": "kfold", "selection": "min", "data.target": "outcome"}
    assert names.items() <= run.data.params.items() and "data" in run.data.params
    assert f"({view_page(run.info.experiment_id)})" in run.data.tags["mlflow.note.content"]  # not taken for a secret
    (used,) = run.inputs.dataset_inputs
    assert record["data"]["digest"].startswith(used.dataset.digest)
    assert json.loads(used.dataset.profile)["num_rows"] == 90
    artifacts = {"config.yaml", "result_copy.json", "curve.csv", "curve.png", "rules.txt", "tree.sql", "report.html"}
    assert {artifact.path for artifact in store.client.list_artifacts(run_id)} == artifacts
    (copy,) = tmp_path.rglob("result_copy.json")
    assert json.loads(copy.read_bytes()) == record and list(tmp_path.rglob("result.json")) == [folder / "result.json"]


def test_the_dashboard_ranks_by_the_best_k_and_not_the_last(tmp_path):
    store, ids = store_in(tmp_path), []
    for best, last in [(0.1, 0.5), (0.2, 0.3)]:
        record = a_record()
        record["real_error"]["estimate"] = record["chosen"]["estimated"] = best
        record["curve"][-1]["estimated"] = last
        ids.append(mirror(store, a_run(tmp_path, record)))

    def ranking(key):
        return [run.info.run_id for run in store.client.search_runs([only_experiment(store)], order_by=[key])]

    assert ranking(RANKED_BY) == ids and ranking("metrics.`curve/estimated`") == ids[::-1]


@pytest.mark.parametrize(
    "call",
    ["create_run", "create_logged_model", "log_outputs", "log_batch", "log_inputs", "log_artifacts", "set_terminated"],
)
def test_an_attempt_cut_short_is_finished_without_a_duplicate(tmp_path, call):
    folder, store = a_run(tmp_path), store_in(tmp_path)
    cut_short(store, folder, call)
    assert read_record(folder)["mlflow_run_id"] is None
    run_id = mirror(store, folder)
    assert mirror(store, folder) == run_id and stored_runs(tmp_path) == {run_id: "FINISHED"}
    assert len(store.client.get_metric_history(run_id, "curve/k")) == len(read_record(folder)["curve"])
    run = store.client.get_run(run_id)
    (model,) = store.client.search_logged_models([run.info.experiment_id])
    assert len(run.inputs.dataset_inputs) == 1
    assert [output.model_id for output in run.outputs.model_outputs] == [model.model_id]
    assert model.status == "READY" and model.source_run_id == run_id
    assert [metric.key for metric in model.metrics].count("best/real_error") == 1


def test_a_folder_renamed_after_an_attempt_is_not_logged_twice(tmp_path):
    folder, store = a_run(tmp_path), store_in(tmp_path)
    cut_short(store, folder, "log_batch")
    folder = folder.rename(tmp_path / "churn")
    settle_abandoned_runs(store)
    assert stored_runs(tmp_path) == {read_record(folder)["mlflow_run_id"]: "FINISHED"}


def test_a_killed_run_is_finished_from_another_experiment(tmp_path):
    folder = a_run(tmp_path)
    cut_short(store_in(tmp_path, experiment="never used again"), folder, "log_batch")
    settle_abandoned_runs(store_in(tmp_path))
    assert stored_runs(tmp_path) == {read_record(folder)["mlflow_run_id"]: "FINISHED"}


def test_a_run_on_its_way_into_a_rebuilt_store_is_not_taken_for_a_twin(tmp_path):
    folder, store = a_run(tmp_path, a_record(mlflow_run_id="0" * 32)), store_in(tmp_path)
    cut_short(store, folder, "log_batch")
    (run_id,) = stored_runs(tmp_path)
    with locked(folder, 0):
        settle_abandoned_runs(store)
    assert stored_runs(tmp_path) == {run_id: "RUNNING"}
    settle_abandoned_runs(store)
    assert stored_runs(tmp_path) == {run_id: "FINISHED"} and read_record(folder)["mlflow_run_id"] == run_id


def test_the_twin_of_a_request_that_was_sent_twice_is_removed(tmp_path):
    folder, store = a_run(tmp_path), store_in(tmp_path)
    run_id = mirror(store, folder)
    first = store.client.get_run(run_id)
    store.client.create_run(only_experiment(store), first.info.start_time, first.data.tags)
    settle_abandoned_runs(store)
    assert stored_runs(tmp_path) == {run_id: "FINISHED"}


def test_a_store_whose_creation_is_cut_short_does_not_appear(tmp_path):
    def dying(connection, cursor, statement, *rest):
        if "ALTER TABLE" in statement:  # among the migrations, from which MLflow cannot go on
            raise Killed

    empty_store.cache_clear()
    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", dying)
    try:
        with pytest.raises(Killed):
            store_in(tmp_path)
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "before_cursor_execute", dying)
    assert not (tmp_path / "mlflow.db").exists()
    run_id = mirror(store_in(tmp_path), a_run(tmp_path))
    assert stored_runs(tmp_path) == {run_id: "FINISHED"}


def test_an_error_leaves_the_run_failed_until_it_is_logged_again(tmp_path):
    folder, store = a_run(tmp_path), store_in(tmp_path)
    cut_short(store, folder, "log_artifacts", OSError)
    assert list(stored_runs(tmp_path).values()) == ["FAILED"]
    run_id = mirror(store, folder)
    assert stored_runs(tmp_path) == {run_id: "FINISHED"}


def test_no_killed_run_stays_running_and_no_live_run_is_touched(tmp_path, monkeypatch):
    store = store_in(tmp_path)
    killed, busy, gone = (a_run(tmp_path) for _ in range(3))
    for folder in (killed, busy, gone):
        cut_short(store, folder, "log_batch")
    shutil.rmtree(gone)
    foreign = store.client.create_run(only_experiment(store)).info.run_id

    def statuses():
        runs = store.client.search_runs([only_experiment(store)])
        by_folder = {run.data.tags.get("bestk.folder"): run.info.status for run in runs}
        return [by_folder[folder.name] for folder in (killed, busy, gone)]

    with locked(busy, 0):
        settle_abandoned_runs(store)
    assert statuses() == ["FINISHED", "RUNNING", "RUNNING"]  # the last may be in hand on another machine
    monkeypatch.setattr(mirroring, "LONGEST_SECONDS", 0)
    settle_abandoned_runs(store)
    assert statuses() == ["FINISHED", "FINISHED", "KILLED"] and stored_runs(tmp_path)[foreign] == "RUNNING"


@pytest.mark.parametrize("experiment", [None, "Default"])
def test_a_project_in_an_awkward_folder_survives_a_move(tmp_path, experiment, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before, after = tmp_path / "it's 100%20 é? #1", tmp_path / "moved %41 ?"
    old_id = mirror(store_in(before / "outputs", experiment=experiment), a_run(before / "outputs"))
    before.rename(after)
    store = store_in(after / "outputs", experiment=experiment)
    new_id = mirror(store, a_run(after / "outputs"))
    assert list(tmp_path.iterdir()) == [after] and stored_runs(after / "outputs").keys() == {old_id, new_id}
    for run_id in (old_id, new_id):
        assert "curve.png" in {artifact.path for artifact in store.client.list_artifacts(run_id)}


def test_a_token_that_the_first_release_stored_does_not_reach_mlflow(tmp_path):
    folder, uri = a_run(tmp_path / "runs"), "https://s3cr3t@127.0.0.1/?api_key=0p3n"
    record = read_record(folder)
    record["run"] |= {"overrides": [f"data.path={uri}", f"mirror={uri}"], "command": f"bestk data.path={uri}"}
    (folder / "result.json").write_text(json.dumps(record))
    (folder / "config.yaml").write_text(f"data:\n  path: {uri}\n")
    (folder / "report.html").write_text(f"<pre>bestk data.path={uri}</pre>")
    mirror(store_in(tmp_path / "store"), folder)
    assert not files_holding("s3cr3t", tmp_path / "store") and not files_holding("0p3n", tmp_path / "store")
    (copy,) = tmp_path.rglob("result_copy.json")
    assert json.loads(copy.read_bytes())["curve"] == record["curve"]


def test_a_model_whose_estimator_was_given_a_secret_stays_in_its_folder(tmp_path):
    folder, store = a_run(tmp_path), store_in(tmp_path)
    (folder / "config.yaml").write_text("learner: {estimator: {_target_: mine.Remote, api_key: '***'}}")
    run_id = mirror(store, folder)
    assert not store.client.search_logged_models([only_experiment(store)]) and not list(tmp_path.rglob("MLmodel"))
    assert "secret" in store.client.get_run(run_id).data.tags["bestk.model"]
