import json
import shutil
from pathlib import Path

import pytest

import bestk
from runner.config.stored import stored_job
from runner.config.yaml_files import read_yaml, write_yaml
from tests.commands import call_bestk, results_in, write_table
from tests.format_1.project import unpacked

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


def test_a_name_that_looks_like_a_secret_is_stored_as_it_is(capsys):
    write_table("t.csv", target="key=G")
    bestk.run(*QUICK, data="t.csv", target="key=G")
    assert reproduce(capsys)[0] == 0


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


@pytest.mark.slow
def test_the_users_config_folder_is_not_needed(tmp_path, capsys):
    call_bestk(capsys, "init")
    write_table("my_table.csv", target="my_target")
    bestk.run("data=my_table", "learner=my_estimator", *QUICK, config_dir="my_conf")
    Path("my_conf").rename("gone")
    assert reproduce(capsys)[0] == 0


def test_a_search_with_an_option_of_the_users_reproduces(capsys):
    Path("mine/learner").mkdir(parents=True)
    Path("mine/learner/my_lda.yaml").write_text("defaults: [lda]")
    words = ("learner=search", "learner.candidates=[majority,my_lda]", *QUICK)
    assert bestk.run(*words, data="iris", config_dir="mine").record["chosen"]["learner"] == "my_lda"
    assert reproduce(capsys)[0] == 0


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("format_1_configs").glob("*.yaml")))
def test_configs_stored_by_the_first_release_still_build(path, tmp_path):
    shutil.copy(path, "config.yaml")
    job, stored = stored_job(tmp_path, 1), read_yaml(path)
    assert job.design.seed == stored["seed"]
    assert job.design.candidates[0].learner.family_name == stored["family"]["name"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ("*tree*", "Intervals are now"),
        ("*e357c2", "Boosting now"),
        ("*7476a1", "Boosting now"),
        ("*svm*", "assessment=auto"),
        ("*lda*", "Under loss=balanced"),
    ],
)
def test_runs_of_the_first_release_match_but_for_a_named_change(tmp_path, capsys, run, cause):
    (folder,) = unpacked(tmp_path).glob(f"outputs/{run}")
    found, said = call_bestk(capsys, "reproduce", folder)
    assert (found, f"The cause is what has changed since bestk 0.1.0: - {cause}" in said) == (1, True), said


def as_format_1(result, edit, **groups):
    """Makes a new run look like one that the first release had written."""
    record = result.to_dict() | {"format": 1}
    edit(record)
    (result.folder / "result.json").write_text(json.dumps(record))
    (result.folder / "config.yaml").write_text(write_yaml(read_yaml(result.folder / "config.yaml") | groups))


def test_a_stored_kfold_with_a_time_means_windows_and_only_what_a_change_can_move_is_put_down_to_it(capsys):
    write_table("t.csv").assign(day=range(60)).to_csv("t.csv", index=False)
    result = bestk.run(*QUICK, "data.time=day", data="t.csv", target="y")
    kfold = {"_option_": "kfold", "folds": 3, "repeats": 1, "stratified": True}
    loss = {"_target_": "runner.study.loss_choices.NamedLoss", "name": "zero_one"}
    as_format_1(result, lambda record: None, estimator=kfold, loss=loss)
    assert reproduce(capsys)[0] == 0
    as_format_1(result, lambda record: record.update(baseline=0.01))
    assert "The cause is what has changed since bestk 0.1.0: - With data.time, the baseline" in reproduce(capsys)[1]
    as_format_1(result, lambda record: record["chosen"].update(apparent=0.99))
    assert "what has changed since" not in reproduce(capsys)[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["learner=lda"], "('ward' has 6)"),
        (["learner=polynomial", "data.ignore=ward"], "A polynomial"),
        (["learner=sklearn", "learner.estimator.class_weight=balanced", "loss=balanced", "data.ignore=ward"], "twice"),
        (["learner=committee", "learner.members=[lda,majority]", "data.ignore=ward"], "A committee"),
    ],
)
def test_other_fits_are_put_down_to_the_change_that_bears_on_the_run(capsys, words, cause):
    write_table("t.csv").assign(ward=list("abcdef") * 10).to_csv("t.csv", index=False)
    as_format_1(bestk.run(*QUICK, *words, data="t.csv", target="y"), lambda record: record["chosen"].update(apparent=9))
    said = reproduce(capsys)[1]
    assert (cause in said, said.count(" - ")) == (True, 1)


def test_a_column_that_is_now_read_otherwise_is_not_taken_for_changed_data(capsys):
    write_table("t.csv")
    result = bestk.run(*QUICK, data="t.csv", target="y")
    as_format_1(result, lambda record: record["data"].update(digest="0" * 64, numeric=["a"], nominal=["b"]))
    said = reproduce(capsys)[1]
    assert ("'b' was nominal and is numeric" in said, "The data has changed" in said) == (True, False)
    write_table("t.csv", rows=70)
    assert "The data has changed" in reproduce(capsys)[1]
