"""The team set-up of docs/mlflow.md: `mlflow server` over PostgreSQL, both on loopback."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

import mlflow
import pytest

from runner.cli.sync import main as sync
from runner.cli.ui import main as ui
from runner.results.record_file import read_record
from runner.tracking.processes import SETTINGS
from runner.tracking.view import view_page
from tests.runs import a_model, a_record, a_run, files_holding, log, patients, unused_port, wait_until

pytestmark = pytest.mark.slow

PASSWORD = "hunter2"


@pytest.fixture(scope="module")
def database_uri():
    pytest.importorskip("psycopg2")
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL is not installed")
    owner = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    port = unused_port()
    with tempfile.TemporaryDirectory() as home:  # pytest's own folders are closed to other users
        if owner:
            shutil.chown(home, owner)
        Path(home, "password").write_text(PASSWORD)
        Path(home, "password").chmod(0o644)

        def call(program, *args):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *args]
            subprocess.run(command, cwd=home, user=owner, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "--username=team", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "--encoding=UTF8")
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
        call("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        try:
            yield f"postgresql+psycopg2://team:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "stop", "--mode=immediate")


@contextlib.contextmanager
def team_server(database_uri, port, home):
    home.mkdir()
    command = [sys.executable, "-m", "mlflow", "server", "--host=127.0.0.1", f"--port={port}", "--workers=1"]
    environment = os.environ | SETTINGS | {"MLFLOW_BACKEND_STORE_URI": database_uri}

    def answers():
        assert server.poll() is None, "the server ended"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with contextlib.suppress(OSError), direct.open(f"http://127.0.0.1:{port}/health", timeout=5):
            return True

    with subprocess.Popen(
        [*command, "--artifacts-destination=artifacts"], cwd=home, env=environment, start_new_session=True
    ) as server:
        try:
            wait_until(answers, step=0.2)
            yield
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def test_two_people_share_a_server_and_sync_catches_up_after_it_was_down(database_uri, tmp_path, monkeypatch, capsys):
    port = unused_port()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    monkeypatch.setattr(sys, "path", list(sys.path))
    record = a_record()
    record["run"]["sweep"] = "S"
    early, late = a_run(tmp_path / "first" / "outputs", record), a_run(tmp_path / "second" / "outputs")
    assert log(early).run_id is None
    with team_server(database_uri, port, tmp_path / "server"):
        assert log(late, timeout=60).warning is None
        monkeypatch.chdir(tmp_path / "first")
        assert sync([]) == sync(["--all"]) == 0
        ids = [read_record(folder)["mlflow_run_id"] for folder in (early, late)]
        runs = mlflow.search_runs(search_all_experiments=True, output_format="list")
        assert {run.info.run_id: run.info.status for run in runs} == dict.fromkeys(ids, "FINISHED")

        shutil.rmtree(tmp_path / "second")
        theirs = mlflow.pyfunc.load_model(f"runs:/{ids[1]}/model", suppress_warnings=True)
        assert list(theirs.predict(patients())) == list(a_model().predict(patients()))
        assert ui(["--no-browser"]) == 0
        assert f"http://127.0.0.1:{port}/{view_page(runs[0].info.experiment_id)}" in capsys.readouterr().out
        assert ui(["S", "--no-browser"]) == 0 and view_page(runs[0].info.experiment_id, "S") in capsys.readouterr().out
        assert "= 'S'" in mlflow.get_experiment(runs[0].info.experiment_id).tags["mlflow.sharedViewState.S"]
    assert list(early.parent.glob("[!.]*")) == [early]


def test_logging_straight_to_the_database_writes_its_password_nowhere(database_uri, tmp_path):
    folder = a_run(tmp_path, uri=database_uri)
    refused = log(folder, uri=database_uri.replace(PASSWORD, "wrong-one"), experiment="direct").warning
    assert "password authentication failed" in refused and "wrong-one" not in refused
    assert log(folder, uri=database_uri, experiment="direct", timeout=60).warning is None
    assert list(tmp_path.glob("mlartifacts/*/artifacts/curve.png")) and not files_holding(PASSWORD, tmp_path)
