import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from runner.config.catalogue import BUILT_IN, default_options, options_in
from tests.commands import call_bestk, results_in, run_bestk, start_bestk, write_table
from tests.runs import hear_ctrl_c

HEAVY = {"pandas", "numba", "mlflow", "sklearn", "scipy", "matplotlib", "pyarrow"}
QUICK = ("tracking=none", "estimator.repeats=1")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_a_tracked_run_beside_a_conf_folder_writes_under_outputs_alone(tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf" / "__init__.py").write_text("raise SystemExit('imported')")
    (tmp_path / "conf" / "config.yaml").write_text("not: [valid")
    name, target = "-été, v1.10 [a] ${x}.csv", "malade (oui,non)"
    write_table(tmp_path / name, target=target)
    done = run_bestk(name, f"data.target={target}", "estimator.repeats=1", "hydra.job.chdir=true", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (result,) = results_in(tmp_path)
    assert (result["data"]["name"], result["data"]["target"]) == (name, target)
    assert result["mlflow_run_id"] in done.stdout
    assert "hydra.job.chdir has no effect" in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"conf", "outputs", name}
    assert not list(tmp_path.rglob(".hydra"))


@pytest.mark.slow
@pytest.mark.parametrize(("word", "status"), [("--help", 0), ("estimator.fold=3", 1)])
def test_help_and_config_errors_import_nothing_heavy(tmp_path, word, status):
    done = run_bestk("learner=svm", word, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == status
    assert "yaml" in imported
    assert not imported & HEAVY
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())


def test_help_lists_every_option(capsys):
    _, said = call_bestk(capsys, "--help")
    for group in default_options():
        assert all(f" {option} " in said for option in [f"{group}=", *options_in([BUILT_IN], group)])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nowhere.csv data.target=y", "nowhere.csv"),
        ("t.csv", "a, b, y"),
        ("t.csv data.target=yy", "Did you mean 'y'"),
        ("one.csv data.target=y", "one class"),
        ("few.csv data.target=y estimator.folds=10", "estimator.folds"),
        ("compar", "Did you mean 'bestk compare'"),
        ("wine", "Did you mean 'data=wine'"),
        ("--multirn", "Did you mean '--multirun'"),
        ("--config-dir nowhere", "bestk init nowhere"),
        ("--config-name other", "no root config 'other'"),
        ("--cfg jobs", "job"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(tmp_path, capsys, words, message):
    write_table("t.csv").assign(y="yes").to_csv("one.csv", index=False)
    write_table("few.csv", rows=8)
    status, said = call_bestk(capsys, *words.split(), "tracking=none")
    assert status == 1
    assert message in said
    assert not list(tmp_path.glob("outputs/*"))


def test_cfg_shows_the_config_without_a_password_and_runs_nothing(tmp_path, capsys):
    from runner.cli.main import dispatch

    secrets = ["tracking.uri=https://me:hunter2@127.0.0.1", "+hydra.job.env_set.HF_TOKEN=hunter2"]
    assert dispatch(["learner=c45", *secrets, "--cfg", "all", "--resolve"]) == 0
    shown = capsys.readouterr().out
    assert yaml.safe_load(shown)["family"]["name"] == "confidence"
    assert "hunter2" not in shown
    assert call_bestk(capsys, "seed=3", "--cfg", "job", "-p", "family") == (0, "name: pruned values: null")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("name", options_in([BUILT_IN], "experiment"))
def test_each_ready_study_runs(tmp_path, capsys, name):
    quicker = ["estimator.repeats=1", "assessment=bbc"] if name == "learners" else []
    status, said = call_bestk(capsys, f"+experiment={name}", "tracking=none", *quicker)
    assert status == 0, said
    assert all(result["chosen"]["estimated"] < 0.7 for result in results_in(tmp_path))
    assert len(results_in(tmp_path)) == {"estimators": 4, "learners": 5}.get(name, 1)
    if name == "figure_1_2":
        *_, largest = results_in(tmp_path)[0]["curve"]
        assert largest["apparent"] < results_in(tmp_path)[0]["chosen"]["true"] < largest["true"]


@pytest.mark.slow
def test_the_starter_folder_works_and_is_never_overwritten(tmp_path, capsys):
    assert call_bestk(capsys, "init")[0] == 0
    write_table("my_table.csv", target="my_target")
    Path("my_conf/config.yaml").write_text("seed: 7")
    assert "Kept my_conf/config.yaml" in call_bestk(capsys, "init")[1]
    for words in (["experiment=my_study"], ["data=my_table", "learner=my_search", "assessment=bbc"]):
        status, said = call_bestk(capsys, "--config-dir", "my_conf", *words, *QUICK)
        assert status == 0, said
    assert [(result["data"]["rows"], result["run"]["seed"]) for result in results_in(tmp_path)] == [(178, 7), (60, 7)]


def test_a_run_goes_in_hydra_run_dir_and_nothing_there_is_lost(tmp_path, capsys):
    words = ["data=iris", "assessment=bbc", *QUICK, "+name=été", "hydra.run.dir=my runs/${name}-${data.name}"]
    folder = tmp_path / "my runs" / "été-iris"
    folder.mkdir(parents=True)
    (folder / "config.yaml").write_text("mine")
    status, said = call_bestk(capsys, *words)
    assert (status, "would replace config.yaml" in said, "Read " in said) == (1, True, False)
    (folder / "config.yaml").rename(folder / "notes.txt")
    assert [call_bestk(capsys, *words, f"seed={seed}")[0] for seed in (1, 2)] == [0, 0]
    assert [result["run"]["seed"] for result in results_in(tmp_path)] == [1, 2]
    assert (folder / "notes.txt").read_text() == "mine"
    assert "my runs/été-iris Data:" in call_bestk(capsys, "reproduce", "latest")[1]


@pytest.mark.parametrize("name", ["runner.py", "learners.py", "learners/__init__.py"])
def test_a_users_file_that_hides_one_of_our_packages_is_named(tmp_path, name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("raise SystemExit('imported')")
    Path("script.py").write_text("import bestk")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=False)
    assert done.stderr.splitlines()[-1].startswith(f"ImportError: Rename {tmp_path / Path(name).parts[0]}:")


@pytest.mark.slow
def test_ctrl_c_ends_quietly(tmp_path):
    with start_bestk(
        "data.rows=20000", "estimator.repeats=100", "tracking=none", cwd=tmp_path, preexec_fn=hear_ctrl_c
    ) as process:
        assert process.stdout.readline().startswith("Read")
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=120)
    assert process.returncode == 130
    assert "Interrupted" in errors
    assert "Traceback" not in errors
    assert not results_in(tmp_path)
