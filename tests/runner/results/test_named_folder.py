import shutil

import pytest

from learners.core.errors import BestkError
from runner.report.files import write_reports
from runner.results.folder import write_run
from runner.results.lookup import all_runs, find_run
from runner.results.record_file import read_record
from tests.runs import a_record, a_run, finished


def write(outputs, folder, record=None, tell=pytest.fail):
    return write_run(outputs, finished(record), "seed: 0", write_reports, folder, tell)


def test_a_run_joins_other_files_and_is_found_after_the_project_moves(tmp_path):
    outputs, folder = tmp_path / "project/outputs", tmp_path / "project/runs/first"
    (folder / ".hydra").mkdir(parents=True)
    (folder / "notes.txt").write_text("mine")
    a_run(outputs)
    assert write(outputs, folder, a_record(mlflow_run_id="abc123")) == folder
    assert (folder / "notes.txt").read_text() == "mine" and (folder / ".hydra").is_dir()
    moved = shutil.move(tmp_path / "project", tmp_path / "moved")
    assert len(all_runs(moved / "outputs")) == 2
    assert find_run("latest", moved / "outputs") == find_run("abc", moved / "outputs") == moved / "runs/first"


def test_an_earlier_run_moves_to_outputs_and_that_is_told(tmp_path):
    outputs, folder, told = tmp_path / "outputs", tmp_path / "outputs/mine", []
    write(outputs, folder, a_record(baseline=0.25))
    (folder / "predictions.csv").write_text("mine")
    write(outputs, folder, a_record(baseline=0.75), told.append)
    earlier, later = all_runs(outputs)
    assert later == folder and [read_record(run)["baseline"] for run in (earlier, later)] == [0.25, 0.75]
    assert (earlier / "model/model.json").exists() and (folder / "predictions.csv").exists()
    assert told == [f"{folder} held an earlier run, which is now in {earlier}."]


@pytest.mark.parametrize("name", ["config.yaml", "model", "result.json"])
def test_a_users_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(BestkError, match=name):
        write(tmp_path / "outputs", tmp_path)
    assert (tmp_path / name).read_text() == "mine"
