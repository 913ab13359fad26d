import errno
import json
import shutil
import subprocess
import sys

import pytest

import bestk
from learners.core.errors import BestkError
from runner.common.atomic import clear_abandoned_drafts, writing_folder
from runner.report.files import write_reports
from runner.results.folder import read_config, write_run
from runner.results.lookup import all_runs
from runner.results.record_file import read_record, write_record
from tests.runs import a_model, a_record, a_run, files_holding, finished, patients


def test_a_folder_holds_the_whole_run_and_loads_after_it_is_moved(tmp_path):
    record = a_record()
    folder = a_run(tmp_path / "outputs", record)
    assert list(folder.parent.iterdir()) == [folder]
    names = {"config.yaml", "result.json", "curve.csv", "curve.png", "rules.txt", "tree.sql", "report.html", "model"}
    names |= {"out_of_sample.npz", "row_hashes.npz"}
    assert {path.name for path in folder.iterdir()} == names
    size = sum(path.stat().st_size for path in (folder / "model").rglob("*.*"))
    assert record["model_bytes"] is None and size > 0
    assert not files_holding(str(tmp_path), folder)

    moved = shutil.move(folder, tmp_path / "another name")
    assert read_record(moved) == record | {"model_bytes": size}
    assert list(bestk.load(moved).predict(patients())) == list(a_model().predict(patients()))


def test_result_json_has_null_for_what_is_not_finite(tmp_path):
    record = a_record()
    record["diagnostics"] |= {"auc": float("nan"), "r2": float("-inf")}
    stored = json.loads((a_run(tmp_path, record) / "result.json").read_text(), parse_constant=pytest.fail)
    assert stored["diagnostics"]["auc"] is None and stored["diagnostics"]["r2"] is None


def test_a_hostile_data_name_stays_inside_outputs(tmp_path):
    record = a_record()
    record["data"]["name"] = "../..\\$(rm) " + "é" * 300 + ".csv"
    folder = a_run(tmp_path, record)
    assert folder.parent == tmp_path and folder.name.replace("-", "_").replace("_", "").isalnum()


def test_no_password_is_written(tmp_path):
    record, uri = a_record(), "https://ann:hunter2@127.0.0.1"
    record["run"] |= {"overrides": [f"tracking.uri={uri}"], "command": f"bestk tracking.uri={uri}"}
    folder = a_run(tmp_path, record, uri=uri)
    assert not files_holding("hunter2", tmp_path)
    assert read_config(folder)["tracking"]["uri"] == "https://***@127.0.0.1"


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path):
    class TooLarge:
        def save(self, folder):
            (folder / "half").write_text("of a model")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(BestkError, match=r"the disk is full\. Free some space"):
        write_run(tmp_path, finished(model=TooLarge()), "", write_reports)
    assert not list(tmp_path.iterdir())


def test_a_killed_writers_draft_is_no_run_and_is_cleared_but_a_live_one_is_kept(tmp_path):
    script = (
        "import os, pathlib, sys; from runner.common.atomic import writing_folder\n"
        "with writing_folder(pathlib.Path(sys.argv[1])) as draft:\n"
        "    (draft / 'result.json').write_text(sys.argv[2]); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "killed", json.dumps(a_record())], check=False)
    assert list(tmp_path.glob(".*/result.json")) and not all_runs(tmp_path)
    with writing_folder(tmp_path / "alive") as draft:
        clear_abandoned_drafts(tmp_path)
        assert draft.is_dir()
    assert [path.name for path in tmp_path.iterdir()] == ["alive"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 1, "cur', "damaged: it is not JSON"),
        ("[1]", "damaged: it has no format number"),
        ('{"format": 1}', "damaged: it lacks 'chosen'"),
        ('{"format": 2}', "damaged: it lacks 'loss'"),
        ('{"format": 3}', "has format 3.*Upgrade bestk"),
    ],
)
def test_a_damaged_or_newer_record_is_refused(tmp_path, text, message):
    (tmp_path / "result.json").write_text(text)
    with pytest.raises(BestkError, match=message):
        read_record(tmp_path)


@pytest.mark.parametrize(
    "run", [None, {}, {"started": "today", "seconds": 1}, {"started": "2027-01-02", "seconds": None}]
)
def test_a_record_without_its_time_does_not_hide_the_other_runs(tmp_path, run):
    for name, record in {"sound": a_record(), "edited": a_record(run=run)}.items():
        (tmp_path / name).mkdir()
        write_record(tmp_path / name, record)
    assert list(all_runs(tmp_path)) == [tmp_path / "sound"]
