"""Nothing is lost: real commands, raced, killed and starved of disk."""

import contextlib
import os
import signal
import sqlite3
import sys

import psutil
import pytest

import bestk
from runner.cli.sync import main as sync
from runner.results.lookup import all_runs, survey
from tests.commands import run_bestk, start_bestk
from tests.runs import a_run, files_holding, hanging_server, has_ended, hear_ctrl_c, stored_runs, wait_until

resource = pytest.importorskip("resource", reason="these tests use the signals and limits of Unix")

pytestmark = pytest.mark.slow

SMALL_RUN = ["data=led", "data.rows=60", "learner=majority", "estimator=holdout", "assessment=none"]


def assert_each_folder_is_one_finished_run(outputs):
    runs = all_runs(outputs)
    assert not survey(outputs)[1] and not list(outputs.glob(".partial*/"))
    assert stored_runs(outputs) == {record["mlflow_run_id"]: "FINISHED" for record in runs.values()}
    assert len(stored_runs(outputs)) == len(runs)
    for folder in runs:
        bestk.load(folder)


def test_eight_commands_started_together_in_a_new_folder(tmp_path):
    with contextlib.ExitStack() as stack:
        commands = [stack.enter_context(start_bestk(*SMALL_RUN, cwd=tmp_path)) for _ in range(8)]
        said = ["".join(command.communicate(timeout=900)) for command in commands]
    assert [command.returncode for command in commands] == [0] * 8, said
    outputs = tmp_path / "outputs"
    assert list(tmp_path.iterdir()) == [outputs] and len(all_runs(outputs)) == 8
    assert_each_folder_is_one_finished_run(outputs)
    with contextlib.closing(sqlite3.connect(outputs / "mlflow.db")) as database:
        names = database.execute("SELECT name FROM experiments WHERE experiment_id > 0").fetchall()
    assert names == [("led: digit, zero_one",)]


def has_a_run_in_mlflow(outputs):
    with contextlib.closing(sqlite3.connect(outputs / "mlflow.db")) as database:
        return database.execute("SELECT 1 FROM runs").fetchall()


# Each stays true once it has begun, so that a busy machine makes the blow late and not the test fail.
MOMENTS = {
    "creating the store": lambda outputs: (outputs / ".mlflow.db.lock").exists(),
    "writing the folder": lambda outputs: any(outputs.glob("*/config.yaml")),
    "logging": lambda outputs: (outputs / "mlflow.db").exists() and has_a_run_in_mlflow(outputs),
}


@pytest.mark.parametrize("blow", ["kill -9", "Ctrl-C"])
@pytest.mark.parametrize("moment", MOMENTS)
def test_a_command_stopped_at_a_bad_moment_loses_nothing(tmp_path, monkeypatch, moment, blow):
    outputs = tmp_path / "outputs"
    with start_bestk(*SMALL_RUN, cwd=tmp_path, start_new_session=True, preexec_fn=hear_ctrl_c) as command:
        wait_until(psutil.Process(command.pid).children, step=0.05)
        children = psutil.Process(command.pid).children()
        wait_until(lambda: MOMENTS[moment](outputs))
        if blow == "Ctrl-C":
            os.killpg(command.pid, signal.SIGINT)
        else:
            for process in [*children, command]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        assert "Traceback" not in command.communicate(timeout=120)[1]
    assert command.returncode != 0 or moment == "logging"  # so near the end, the blow may come too late
    wait_until(lambda: all(map(has_ended, children)), seconds=30)

    finished = len(all_runs(outputs))
    monkeypatch.chdir(tmp_path)
    bestk.run(*SMALL_RUN)
    assert "RUNNING" not in stored_runs(outputs).values()
    assert sync([]) == 0 and len(all_runs(outputs)) == finished + 1
    assert_each_folder_is_one_finished_run(outputs)


def test_the_child_ends_with_its_parent_even_while_a_server_hangs(tmp_path):
    script = (
        "import pathlib, sys; from runner.tracking.tracker import Mlflow\n"
        "Mlflow(uri=sys.argv[1], timeout=600).submit(pathlib.Path(sys.argv[2]), pathlib.Path()).result()"
    )
    with hanging_server() as address:
        command = [sys.executable, "-c", script, f"http://{address}", a_run(tmp_path)]
        with psutil.Popen(command, cwd=tmp_path, env=os.environ | {"MLFLOW_DISABLE_TELEMETRY": ""}) as parent:
            try:
                wait_until(lambda: any(child.net_connections() for child in parent.children()), step=0.1)
                (child,) = parent.children()
                assert child.environ()["MLFLOW_DISABLE_TELEMETRY"] == "true"
            finally:
                parent.kill()
        wait_until(lambda: has_ended(child), seconds=30)


def test_a_hanging_server_keeps_the_result_and_its_password_is_nowhere(tmp_path, monkeypatch):
    with hanging_server() as address:
        done = run_bestk(*SMALL_RUN, f"tracking.uri=http://ann:hunter2@{address}", "tracking.timeout=2", cwd=tmp_path)
    said = done.stdout + done.stderr
    assert done.returncode == 0 and "bestk sync" in said and "Traceback" not in said
    assert "hunter2" not in said and not files_holding("hunter2", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert sync(["tracking.uri=sqlite:///outputs/mlflow.db"]) == 0 and len(all_runs(tmp_path / "outputs")) == 1
    assert_each_folder_is_one_finished_run(tmp_path / "outputs")


def run_with_room_for(file_bytes, cwd, *words):
    """A limit on the size of files makes writes fail as on a full disk, and needs no privilege."""
    return run_bestk(
        *SMALL_RUN,
        *words,
        cwd=cwd,
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes)),
    )


def test_no_room_for_the_folder_gives_a_message_and_no_half_run(tmp_path):
    done = run_with_room_for(10_000, tmp_path, "tracking=none")
    assert done.returncode != 0 and "could not be saved" in done.stderr and "Traceback" not in done.stderr
    assert not list((tmp_path / "outputs").iterdir())


def test_no_room_for_the_store_keeps_the_run_for_sync(tmp_path, monkeypatch):
    done = run_with_room_for(400_000, tmp_path)
    assert done.returncode == 0 and "bestk sync" in done.stdout + done.stderr
    monkeypatch.chdir(tmp_path)
    assert sync([]) == 0 and len(all_runs(tmp_path / "outputs")) == 1
    assert_each_folder_is_one_finished_run(tmp_path / "outputs")
