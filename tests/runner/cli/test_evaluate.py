import json
import shutil

import pandas as pd
import pytest

import bestk
from runner.report.tested import verdict_of_test
from runner.tracking.destination import sqlite_uri
from tests.commands import call_bestk
from tests.format_1.project import unpacked
from tests.runner.testing.made_up import FEATURES, result_of, rows


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows(300, 0)[[*FEATURES, "sick"]].to_csv("train.csv", index=False)
    rows(500, 1).to_csv("test.csv", index=False)
    return tmp_path


def test_the_command_says_what_was_found_and_json_is_what_python_gives(here, capsys):
    result = bestk.run("tracking=none", "assessment=bbc", data="train.csv", target="sick")
    status, said = call_bestk(capsys, "evaluate", "latest", "test.csv")
    assert status == 0 and "That agrees with the promised" in said and "No row is a copy" in said
    status, said = call_bestk(capsys, "evaluate", result.folder, "test.csv", "--json")
    assert json.loads(said) == bestk.load("latest").evaluate("test.csv") == result.model.evaluate("test.csv")

    pd.concat([rows(500, 1).assign(dose=lambda frame: frame["dose"] + 3), rows(300, 0)[:20]]).to_csv("moved.csv")
    said = call_bestk(capsys, "evaluate", "latest", "moved.csv")[1]
    assert "That is worse than the promised" in said and "Moved most since training: 'dose' (above" in said
    assert "20 of the 520 rows are copies of training rows" in said and "On the rest" in said
    (result.folder / "row_hashes.npz").write_text("damaged")
    assert "has lost the hashes" in call_bestk(capsys, "evaluate", "latest", "test.csv")[1]


def test_new_subjects_are_blamed_only_where_the_rows_may_have_some():
    result = result_of("sick")
    record = result.record | {"unseen_subjects": {"column": "town", "subjects": 3, "real_error": result.real_error}}
    turned = rows(500, 1).assign(sick=lambda frame: frame["sick"].map({"yes": "no", "no": "yes"}))
    with pytest.warns(UserWarning, match="never saw"):
        known, new = (result.model.evaluate(frame) for frame in (turned, turned.assign(town="east")))
    assert ["known subjects" in " ".join(verdict_of_test(tested, record)) for tested in (known, new)] == [False, True]


def test_a_run_of_format_1_is_tested_and_says_what_it_cannot_tell(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(unpacked(tmp_path))
    patients = pd.read_csv("patients.csv")
    for name in json.loads((tmp_path / "expected.json").read_bytes()):
        folder = tmp_path / "outputs" / name
        model, record = bestk.load(folder), json.loads((folder / "result.json").read_bytes())
        tested, y = model.evaluate(patients, log=False), patients[record["data"]["target"]]
        assert tested["promised"] == record["real_error"] and tested["copies"] is tested["shifted"] is None
        if model.classes:
            wrong = model.predict(patients) != y
            wrong = wrong.groupby(y).mean() if record["loss"] == "balanced" else wrong
            assert tested["error"]["estimate"] == pytest.approx(wrong.mean())
        status, said = call_bestk(capsys, "evaluate", folder, "patients.csv", "--no-log")
        assert status == 0 and "stored too little to tell whether any row is a copy" in said


@pytest.mark.slow
def test_each_table_is_logged_once_with_the_run(here, capsys):
    from mlflow import MlflowClient

    result = bestk.run("assessment=bbc", "tracking.timeout=300", data="train.csv", target="sick")
    assert "Logged with MLflow run" in call_bestk(capsys, "evaluate", "latest", "test.csv")[1]
    first = result.model.evaluate("test.csv")
    with pytest.warns(UserWarning, match="never saw"):
        second = bestk.load("latest").evaluate(rows(100, 2).assign(town="Secret Town"))
    result.model.evaluate(rows(100, 3), log=False)

    client, run_id = MlflowClient(sqlite_uri(here / "outputs" / "mlflow.db")), result.record["mlflow_run_id"]
    history = sorted((metric.step, metric.value) for metric in client.get_metric_history(run_id, "test/error"))
    assert history == [(1, first["error"]["estimate"]), (2, second["error"]["estimate"])]
    assert client.get_run(run_id).info.status == "FINISHED"
    stored = [path.read_text() for path in sorted((here / "outputs" / "mlartifacts").rglob("tests/*.json"))]
    assert json.loads(stored[0]) == {"table": "test.csv", **first} and "Secret Town" not in stored[1]
    assert not list((here / "outputs" / "mlartifacts").rglob("row_hashes.npz"))

    shutil.move("outputs/mlflow.db", "elsewhere.db")
    status, said = call_bestk(capsys, "evaluate", "latest", "test.csv")
    assert status == 0 and "Not logged to MLflow" in said and not (here / "outputs" / "mlflow.db").exists()
