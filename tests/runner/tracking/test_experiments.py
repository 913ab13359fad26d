"""Against a real store, in this process."""

import pytest
from mlflow.entities import ViewType

from learners.core.errors import BestkError
from runner.config.call import plan_call
from runner.report.colours import learner_colour
from runner.tracking.deadline import Deadline
from runner.tracking.destination import Wanted
from runner.tracking.mirror import mirror, settle_abandoned_runs
from runner.tracking.pages import find_pages
from runner.tracking.store import open_store
from runner.tracking.tracker import Mlflow
from tests.runs import a_record, a_run, stored_runs

pytestmark = pytest.mark.slow


@pytest.fixture
def store(tmp_path):
    return open_store(Mlflow().destination(tmp_path), Deadline())


def log_on(store, outputs, table, sweep=None, **data):
    record = a_record()
    record["data"] |= {"name": table, **data}
    record["run"]["sweep"] = sweep
    return store.client.get_run(mirror(store, a_run(outputs, record)))


def names_in(store, view=ViewType.ALL):
    return {experiment.name for experiment in store.client.search_experiments(view)} - {"Default"}


def test_each_problem_has_an_experiment_that_may_be_renamed(store, tmp_path):
    wine, iris = (log_on(store, tmp_path, table) for table in ("wine", "iris"))
    assert names_in(store) == {"wine: outcome, zero_one", "iris: outcome, zero_one"}
    store.client.rename_experiment(wine.info.experiment_id, "cellar")
    again = log_on(store, tmp_path, "wine")
    assert again.info.experiment_id == wine.info.experiment_id != iris.info.experiment_id
    assert list(find_pages(store, Wanted([again.info.run_id]))) == ["cellar"] and len(names_in(store)) == 2
    first, other_problem, second = (run.data.tags["mlflow.runColor"] for run in (wine, iris, again))
    assert first == other_problem == learner_colour("tree") != second


def test_namesakes_are_kept_apart(store, tmp_path):
    runs = [log_on(store, tmp_path, "t.csv", source=f"/{place}/t.csv") for place in "abab"]
    assert [run.info.experiment_id for run in runs] == ["1", "2", "1", "2"]


def test_a_deleted_experiment_is_revived_only_for_a_new_run_and_its_runs_stay_deleted(store, tmp_path):
    iris = log_on(store, tmp_path, "iris")
    folder = a_run(tmp_path)
    run_id = mirror(store, folder)
    store.client.delete_experiment("2")

    settle_abandoned_runs(store)
    assert mirror(store, folder) == run_id
    assert list(find_pages(store, Wanted([run_id]))) == ["iris: outcome, zero_one"]
    assert find_pages(store, Wanted([run_id], "run")) == {}
    named = store._replace(destination=store.destination._replace(experiment="DataFrame: outcome, zero_one"))
    with pytest.raises(BestkError, match="was deleted"):
        find_pages(named, Wanted([]))
    assert names_in(store, ViewType.ACTIVE_ONLY) == {"iris: outcome, zero_one"}

    new_id = mirror(store, a_run(tmp_path))
    assert store.run(new_id).info.experiment_id == "2" and stored_runs(tmp_path).keys() == {iris.info.run_id, new_id}


def test_a_sweep_over_tables_has_a_page_for_each_and_a_run_has_its_own(store, tmp_path):
    ids = [log_on(store, tmp_path, table, sweep="S").info.run_id for table in ("wine", "iris")]
    pages = find_pages(store, Wanted(ids[::-1], "sweep", "S"))
    assert [name[:4] for name in pages] == ["iris", "wine"] and all("%27S%27" in page for page in pages.values())
    (page,) = find_pages(store, Wanted(ids[:1], "run")).values()
    assert page.startswith(f"#/experiments/1/runs/{ids[0]}?")


def test_looking_makes_no_experiment(store):
    assert find_pages(store, Wanted([])) == {} and not names_in(store)


def test_the_variable_names_the_experiment_unless_the_setting_does(tmp_path, monkeypatch):
    def experiment_of(*words):
        job = plan_call(words, None, None, None)
        return job.tracker.destination(tmp_path).experiment, job.config["tracking"]["experiment"]

    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "2027")
    assert experiment_of() == ("2027", "2027")  # stored, for a later `sync` in another shell
    assert experiment_of("tracking.experiment=churn") == ("churn", "churn")
    assert Mlflow().destination(tmp_path).experiment == "2027"
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "")
    assert experiment_of()[0] is None
