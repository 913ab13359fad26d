import shutil

import pytest

from learners.core.errors import BestkError
from runner.cli.sync import main as sync
from runner.results.record_file import read_record
from tests.runs import a_record, a_run, client_of, stored_runs, unused_port

pytestmark = pytest.mark.slow


@pytest.fixture
def outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "outputs"


def test_waiting_runs_are_logged_once_each_in_their_own_experiments(outputs, capsys):
    folders = {name: a_run(outputs, experiment=name) for name in ("churn", "wine")}
    assert sync([]) == 0 and capsys.readouterr().out.count("is now run") == 2
    assert sync([]) == 0 and "Nothing to log" in capsys.readouterr().out
    assert sync(["--all"]) == 0 and capsys.readouterr().out.count("was already") == 2
    assert len(stored_runs(outputs)) == 2
    client = client_of(outputs)
    for name, folder in folders.items():
        run = client.get_run(read_record(folder)["mlflow_run_id"])
        assert client.get_experiment(run.info.experiment_id).name == name


def test_an_untracked_run_is_logged_only_when_it_is_named(outputs):
    record = a_record()
    record["run"]["options"]["tracking"] = "none"
    folder = a_run(outputs, record)
    assert sync([]) == 0 and list(outputs.iterdir()) == [folder]
    assert sync(["latest"]) == 0 and list(stored_runs(outputs)) == [read_record(folder)["mlflow_run_id"]]


def test_a_deleted_store_is_rebuilt_from_the_folders(outputs):
    folder = a_run(outputs)
    sync([])
    (outputs / "mlflow.db").unlink()
    shutil.rmtree(outputs / "mlartifacts")
    assert sync(["--all"]) == 0 and stored_runs(outputs) == {read_record(folder)["mlflow_run_id"]: "FINISHED"}


def test_a_run_waits_for_its_own_server_until_another_is_named(outputs, capsys, monkeypatch):
    uri = f"http://ann:hunter2@127.0.0.1:{unused_port()}"
    a_run(outputs, uri=uri)
    assert sync([]) == 1 and "was not stored" in capsys.readouterr().err
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", uri)
        assert sync([]) == 1
    said = "".join(capsys.readouterr())
    assert "refused" in said and "hunter2" not in said and not (outputs / "mlflow.db").exists()
    assert sync(["tracking.uri=sqlite:///outputs/mlflow.db"]) == 0 and len(stored_runs(outputs)) == 1


@pytest.mark.parametrize(
    ("word", "message"),
    [("tracking.url=x", "Did you mean 'tracking.uri'"), ("tracking.timeout=soon", "seconds"), ("nope", "no run")],
)
def test_a_mistake_is_explained(outputs, word, message):
    with pytest.raises(BestkError, match=message):
        sync([word])
