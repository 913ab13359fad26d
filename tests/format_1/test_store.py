"""The store was made in another folder, so every location in it is out of date."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys

import pandas as pd
import pytest

import bestk
from runner.cli.sync import main as sync
from runner.results.lookup import all_runs
from tests.format_1.project import unpacked
from tests.runs import QUICK, client_of, stored_runs

pytestmark = pytest.mark.slow

PREDICT = """
import json, sys, mlflow, pandas as pd
import learners, runner  # or the code that an old model carries would come before an editable install
mlflow.set_tracking_uri("sqlite:///outputs/mlflow.db")
print(json.dumps([mlflow.pyfunc.load_model(uri).predict(pd.read_csv("patients.csv")).tolist() for uri in sys.argv[1:]]))
"""


def predictions_of(*uris):
    """As a user's script would ask for them."""
    done = subprocess.run([sys.executable, "-c", PREDICT, *uris], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(unpacked(tmp_path / "My Project"))
    return tmp_path / "My Project" / "outputs"


def expected(outputs, learner):
    answers = json.loads((outputs.parent / "expected.json").read_bytes())
    return next(answer["predictions"] for name, answer in answers.items() if f"_{learner}_" in name)


def rows_of(outputs):
    with contextlib.closing(sqlite3.connect(outputs / "mlflow.db")) as database:
        return set(database.iterdump())


def test_it_opens_whole_and_stays_as_it_is_when_new_runs_join_it(outputs):
    assert sync([]) == 0  # which mends the locations
    rows = rows_of(outputs)
    old = {record["chosen"]["learner"]: record["mlflow_run_id"] for record in all_runs(outputs).values()}
    files = {path: path.read_bytes() for path in outputs.glob("2*/**/*.*")}
    result = bestk.run(*QUICK, data="patients.csv", target="y")
    as_before = bestk.run(*QUICK, "tracking.experiment=bestk", data="patients.csv", target="y")
    ids = [old["tree"], old["svm"], result.record["mlflow_run_id"], as_before.record["mlflow_run_id"]]

    assert stored_runs(outputs) == dict.fromkeys(ids, "FINISHED")
    assert [client_of(outputs).get_run(run_id).info.experiment_id for run_id in ids] == ["1", "1", "2", "1"]
    assert rows <= rows_of(outputs)
    assert predictions_of("models:/patients/1", *(f"runs:/{run_id}/model" for run_id in ids[:3])) == [
        *(expected(outputs, learner) for learner in ("tree", "tree", "svm")),
        result.model.predict(pd.read_csv("patients.csv")).tolist(),
    ]
    assert {path: path.read_bytes() for path in files} == files


def test_its_other_runs_can_be_logged_and_stay_format_1(outputs):
    assert sync(["--all"]) == 0 and len(stored_runs(outputs)) == 5
    (lda,) = (json.loads(path.read_bytes()) for path in outputs.glob("*_lda_*/result.json"))
    assert lda["format"] == 1 and "search" not in lda
    assert predictions_of(f"runs:/{lda['mlflow_run_id']}/model") == [expected(outputs, "lda")]


def test_a_copy_keeps_no_location_in_the_original(outputs, tmp_path, monkeypatch):
    assert sync([]) == 0
    client_of(outputs).create_logged_model("1", "made by the user")
    monkeypatch.chdir(shutil.copytree(outputs.parent, tmp_path / "copy"))
    assert sync([]) == 0
    dump = "\n".join(rows_of(tmp_path / "copy" / "outputs"))
    assert (tmp_path / "copy").as_uri() in dump and "My%20Project" not in dump and "file:///srv" not in dump
