"""Through the real child process."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from runner.report.files import write_reports
from runner.results.folder import write_run
from runner.results.lookup import find_run
from runner.results.record_file import locked, read_record
from runner.tracking.sync_process import sync_process
from runner.tracking.tracker import Mlflow, NoTracking
from tests.runs import a_run, client_of, finished, hanging_server, log, stored_runs, unused_port

pytestmark = pytest.mark.slow


def test_one_child_serves_every_store_and_leaves_this_process_as_it_was(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    folders = [a_run(tmp_path / name) for name in ("one", "two")]
    capfd.readouterr()
    environment, children = dict(os.environ), set()
    for folder in folders:
        Mlflow().start(folder.parent)
        run_id, warning = log(folder)
        assert warning is None and read_record(folder)["mlflow_run_id"] == run_id
        assert stored_runs(folder.parent) == {run_id: "FINISHED"}
        children.add(sync_process().child)
    assert len(children) == 1 and dict(os.environ) == environment and capfd.readouterr() == ("", "")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["one", "two"]


def test_the_setting_comes_before_the_variable_and_both_follow_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///variable/mlflow.db")
    by_variable = log(a_run(tmp_path / "outputs")).run_id
    by_setting = log(a_run(tmp_path / "outputs"), uri="sqlite:///setting/mlflow.db").run_id
    assert list(stored_runs(tmp_path / "variable")) == [by_variable]
    assert list(stored_runs(tmp_path / "setting")) == [by_setting]
    assert not (tmp_path / "outputs" / "mlflow.db").exists()


def test_a_store_deleted_between_two_runs_is_made_again(tmp_path):
    log(a_run(tmp_path / "outputs"))
    shutil.rmtree(tmp_path / "outputs")
    run_id = log(a_run(tmp_path / "outputs")).run_id
    assert stored_runs(tmp_path / "outputs") == {run_id: "FINISHED"}


def test_a_damaged_store_is_reported_and_left_as_it_is(tmp_path):
    (tmp_path / "mlflow.db").write_text("somebody's notes " * 100)
    assert "file is not a database" in log(a_run(tmp_path)).warning
    assert (tmp_path / "mlflow.db").read_text() == "somebody's notes " * 100


@pytest.mark.parametrize("scheme", ["http", "postgresql+psycopg2"])
def test_a_server_that_is_down_gives_one_line_without_the_password(tmp_path, scheme):
    folder = a_run(tmp_path)
    run_id, warning = log(folder, uri=f"{scheme}://ann:hunter2@127.0.0.1:{unused_port()}/team")
    assert run_id is None and read_record(folder)["mlflow_run_id"] is None
    assert "refused" in warning and "bestk sync" in warning and "hunter2" not in warning and "\n" not in warning


def test_a_server_that_hangs_is_waited_for_once_and_the_child_is_replaced(tmp_path):
    folder = a_run(tmp_path)
    log(a_run(tmp_path))
    child = psutil.Process(sync_process().child.pid)
    with hanging_server() as address:
        start = time.monotonic()
        warnings = [log(folder, uri=f"http://{address}", timeout=2).warning for _ in range(24)]
        assert time.monotonic() - start < 24  # half of what waiting each time would take
    assert all("no answer in 2 s" in warning for warning in warnings) and not child.is_running()
    assert log(folder).run_id in stored_runs(tmp_path)


def test_a_store_that_another_program_keeps_locked_is_given_up(tmp_path):
    log(a_run(tmp_path))
    with closing(sqlite3.connect(tmp_path / "mlflow.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "no answer in 2 s" in log(a_run(tmp_path), timeout=2).warning


def test_computing_does_not_count_against_the_timeout(tmp_path):
    sync_process().stop()  # a new child takes seconds to import MLflow and to make a store
    assert log(a_run(tmp_path), timeout=1).warning is None


def test_a_child_that_was_killed_is_replaced(tmp_path):
    log(a_run(tmp_path))
    sync_process().child.kill()
    sync_process().child.wait()
    assert log(a_run(tmp_path)).warning is None


def test_waiting_for_another_logger_of_the_same_run_is_not_a_hang(tmp_path):
    folder = a_run(tmp_path)
    log(a_run(tmp_path))
    with locked(folder, wait=0):
        tracked = Mlflow(timeout=1).submit(folder, tmp_path)
        time.sleep(2.5)
        assert not tracked.done()
    assert tracked.result(60).warning is None


def test_a_run_in_a_named_folder_goes_to_the_store_in_outputs(tmp_path):
    outputs = tmp_path / "outputs"
    folder = write_run(outputs, finished(), "seed: 0", write_reports, tmp_path / "runs" / "0")
    run_id = Mlflow().submit(folder, outputs).result(60).run_id
    assert client_of(outputs).get_run(run_id).data.tags["bestk.folder"] == str(Path("runs/0"))
    assert find_run(run_id, outputs) == folder and list(folder.parent.iterdir()) == [folder]


def test_no_tracking_writes_nothing(tmp_path):
    NoTracking().start(tmp_path)
    assert NoTracking().submit(tmp_path / "run", tmp_path).result() == (None, None) and not list(tmp_path.iterdir())
