import json
from pathlib import Path

import pytest

import bestk
from runner.config.build import build_job
from runner.config.schema import Builder
from runner.config.yaml_files import read_yaml
from tests.commands import call_bestk, results_in, write_table

QUICK = ("tracking=none", "estimator.repeats=1", "estimator.folds=3", "assessment=bbc", "seed=5")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reproduce(capsys, *words):
    return call_bestk(capsys, "reproduce", "latest", *words)


def test_a_moved_file_can_be_pointed_at_and_a_changed_one_is_refused(tmp_path, capsys):
    write_table("${t}.csv", target="1.10")
    bestk.run(*QUICK, data="${t}.csv", target="1.10")
    assert " Data: ${t}.csv, with the same hash Versions: the same The numbers match" in reproduce(capsys)[1]
    Path("${t}.csv").rename("moved.csv")
    status, said = reproduce(capsys)
    assert (status, "bestk reproduce latest FILE" in said) == (1, True)
    assert reproduce(capsys, "moved.csv")[0] == 0
    write_table("${t}.csv", target="1.10", seed=1)
    status, said = reproduce(capsys)
    assert (status, "The data has changed" in said) == (1, True)
    assert len(results_in(tmp_path)) == 1


def test_a_moved_project_finds_its_file(tmp_path, capsys, monkeypatch):
    (tmp_path / "old").mkdir()
    monkeypatch.chdir("old")
    write_table("t.csv")
    bestk.run(*QUICK, data="t.csv", target="y")
    monkeypatch.chdir((tmp_path / "old").rename(tmp_path / "new"))
    assert reproduce(capsys)[0] == 0


def test_a_data_frame_run_needs_its_rows_again(capsys):
    frame = write_table("t.csv")
    bestk.run(*QUICK, data=frame, target="y")
    status, said = reproduce(capsys)
    assert (status, "DataFrame" in said) == (1, True)
    frame.to_parquet("t.parquet")
    assert reproduce(capsys, "t.parquet")[0] == 0


def test_other_numbers_and_versions_are_reported(tmp_path, capsys):
    bestk.run(*QUICK)
    (path,) = tmp_path.glob("outputs/*/result.json")
    record = json.loads(path.read_text())
    record["curve"][1]["estimated"] += 1e-6
    record["run"]["versions"]["numpy"] = "0.1"
    path.write_text(json.dumps(record))
    status, said = reproduce(capsys)
    assert status == 1
    assert "numpy was 0.1" in said
    assert "curve[1].estimated was" in said


def test_the_users_config_folder_is_not_needed(tmp_path, capsys):
    call_bestk(capsys, "init")
    write_table("my_table.csv", target="my_target")
    bestk.run("data=my_table", "learner=my_estimator", *QUICK, config_dir="my_conf")
    Path("my_conf").rename("gone")
    assert reproduce(capsys)[0] == 0


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("format_1_configs").glob("*.yaml")))
def test_configs_stored_by_the_first_release_still_build(path):
    stored = read_yaml(path)
    job = build_job(stored, {}, Builder())
    assert job.design.seed == stored["seed"]
    assert job.design.candidates[0].learner.family_name == stored["family"]["name"]
