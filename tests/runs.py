"""Run folders, MLflow stores and servers for tests."""

import contextlib
import copy
import functools
import signal
import socket
import sqlite3
import time
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import psutil
import yaml

from runner.common.progress import Progress
from runner.common.secrets import redact_settings
from runner.config.call import plan_call
from runner.experiment import Experiment
from runner.report.files import write_reports
from runner.results.folder import write_run
from runner.results.run import Run
from runner.tracking.destination import sqlite_uri
from runner.tracking.tracker import Mlflow

QUICK = ["estimator.folds=3", "estimator.repeats=1"]


def patients(rows=90):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": rng.uniform(0, 9, rows).round(2), "ward": rng.choice(["north", "south"], rows)})
    signal = frame.dose + 3 * (frame.ward == "north") + rng.normal(size=rows)
    return frame.assign(outcome=np.where(signal > 6, "well", "ill"))


@functools.cache
def _study():
    return Experiment.prepare(plan_call(QUICK, patients(), "outcome", None)).conduct(Progress())


def a_model():
    return _study().model


def a_record(**changes):
    """Of a real study, as if it were to be tracked and had started just now."""
    record = copy.deepcopy(_study().record)
    record["run"]["options"]["tracking"] = "mlflow"
    record["run"]["started"] = datetime.now(UTC).isoformat()
    return record | changes


def curve_of(length):
    return [{"k": k, "apparent": 0.1, "estimated": 0.2, "se": 0.01, "true": None} for k in range(1, length + 1)]


def finished(record=None, model=None):
    return Run(record or a_record(), model or a_model(), _study().row_outputs)


def a_run(outputs, record=None, **tracking):
    """A run folder that has not been logged."""
    config = redact_settings({"seed": 0, "tracking": tracking})
    return write_run(outputs, finished(record), yaml.safe_dump(config), write_reports)


def log(folder, **settings):
    """Through the real child process."""
    return Mlflow(**settings).submit(folder, folder.parent).result(timeout=300)


def client_of(outputs):
    from mlflow import MlflowClient

    return MlflowClient(sqlite_uri(outputs / "mlflow.db"))


def stored_runs(outputs):
    """The status of each run that is not deleted, read without MLflow's help."""
    with contextlib.closing(sqlite3.connect(outputs / "mlflow.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return dict(database.execute("SELECT run_uuid, status FROM runs WHERE lifecycle_stage = 'active'"))


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def hanging_server():
    """Takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"127.0.0.1:{server.getsockname()[1]}"


def wait_until(condition, seconds=300, step=0.002):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(step)


def hear_ctrl_c():
    """For `preexec_fn`: what a shell starts in the background ignores Ctrl-C, and so do its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def files_holding(text, folder):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
