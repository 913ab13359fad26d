"""What `bestk ui` opens, and what it refuses. Its pages are in tests/runner/tracking/test_browser.py."""

import contextlib
import socket
from types import SimpleNamespace

import pytest

from learners.core.errors import BestkError
from runner.cli import ui as command
from runner.cli.ui import main as ui
from runner.tracking.dashboard import serving
from runner.tracking.sync_process import SyncProcess
from runner.tracking.tracker import Mlflow
from tests.runs import a_record, a_run, client_of, log, unused_port

pytestmark = pytest.mark.slow


@pytest.fixture
def opened(tmp_path, monkeypatch, capsys):
    """The pages that the command prints. No server is started, and the logging process is spared a restart."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(command, "serving", lambda *_: contextlib.nullcontext(SimpleNamespace(wait=int)))
    monkeypatch.setattr(SyncProcess, "stop", lambda self: None)

    def pages(*words):
        assert ui([*map(str, words), "--no-browser", f"--port={unused_port()}"]) == 0
        return [line.partition("#")[2] for line in capsys.readouterr().out.splitlines()]

    return pages


def test_it_opens_the_latest_problem_or_what_is_named(opened, tmp_path, monkeypatch):
    outputs, ids = tmp_path / "outputs", []
    assert opened() == ["/experiments?workflowType=machine_learning"]
    for table, sweep in [("wine", "S"), ("iris", "S"), ("digits", None)]:
        record = a_record()
        record["data"]["name"], record["run"]["sweep"] = table, sweep
        ids.append(log(a_run(outputs, record)).run_id)
    waiting = a_run(outputs)

    assert opened()[0].startswith("/experiments/3/runs?")
    assert opened(ids[0][:8])[0].startswith(f"/experiments/1/runs/{ids[0]}?")
    iris, wine = opened("outputs/sweeps/S")
    assert iris.startswith("/experiments/2/runs?") and "%27S%27" in wine and wine.endswith("(wine: outcome, zero_one)")
    with pytest.raises(BestkError, match=f"not in MLflow.*`bestk sync {waiting.name}`"):
        opened("latest")
    with pytest.raises(BestkError, match="no run 'nope'"):
        opened("nope")
    with pytest.raises(BestkError, match="Name one"):
        opened("S", "tracking.experiment=x")
    client_of(outputs).rename_experiment("1", "cellar")
    monkeypatch.setenv("MLFLOW_EXPERIMENT_NAME", "cellar")
    assert opened()[0].startswith("/experiments/1/runs?") and opened("S") == [iris, wine.split("(")[0] + "(cellar)"]


def test_a_port_that_is_taken_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(BestkError, match="cannot be used"):
        ui([f"--port={taken.getsockname()[1]}"])


def test_a_team_server_that_is_down_is_named_without_its_password(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BestkError, match=r"Cannot open MLflow at http://\*\*\*@.*refused"):
        ui([f"tracking.uri=http://ann:hunter2@127.0.0.1:{unused_port()}"])


def test_the_store_of_the_latest_run_is_opened_where_there_is_no_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    uri = f"http://127.0.0.1:{unused_port()}"
    a_run(tmp_path / "outputs", uri=uri)
    with pytest.raises(BestkError, match=f"Cannot open MLflow at {uri}"):
        ui([])


def test_a_misspelt_experiment_is_refused_and_not_made(opened, tmp_path):
    log(a_run(tmp_path / "outputs"), experiment="churn")
    with pytest.raises(BestkError, match=r"no experiment 'chrun'\. Did you mean 'churn'"):
        opened("tracking.experiment=chrun")


def test_another_programs_server_on_the_port_is_not_taken_for_ours(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as other,
        pytest.raises(BestkError, match=r"(?s)did not start\. It said:.*already in use"),
        serving(Mlflow().destination(tmp_path), other.getsockname()[1]),
    ):
        pass
