import json
import signal
import sys
import time
from pathlib import Path

import pytest

import bestk
from runner.config.call import plan_sweep_call
from runner.data.sources import File
from tests.commands import call_bestk, results_in, run_bestk, start_bestk, write_table

QUICK = ("t.csv", "data.target=y", "estimator.repeats=1", "estimator.folds=3", "assessment=bbc")
OWN_ESTIMATOR = """
import os, time
from sklearn.linear_model import LogisticRegression

class Moody(LogisticRegression):
    def fit(self, x, y, sample_weight=None):
        if self.max_iter == 13:
            raise RuntimeError("unlucky")
        while self.max_iter == 99 and os.path.exists("wait"):
            time.sleep(0.1)
        return super().fit(x, y)
"""
OWN_LEARNER = """
_target_: bestk.ScikitLearn
estimator: {_target_: moody.Moody, max_iter: 100}
parameter: C
values: [0.1, 1]
simpler: lower
"""
LISTENER = """
import os
from hydra.experimental.callback import Callback

HEARD = []

class Listener(Callback):
    def on_multirun_start(self, config, **_):
        HEARD.append("start")

    def on_job_start(self, config, **_):
        HEARD.append((os.environ["CARD"], *config.hydra.overrides.task))

    def on_multirun_end(self, config, **_):
        HEARD.append("end")
"""
SEARCHER = """
import json
from dataclasses import dataclass
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper

@dataclass
class Conf:
    _target_: str = "hydra_plugins.searcher.Searcher"

ConfigStore.instance().store(group="hydra/sweeper", name="searcher", node=Conf)

class Searcher(Sweeper):
    def setup(self, *, hydra_context, task_function, config):
        self.launcher = Plugins.instance().instantiate_launcher(hydra_context, task_function, config)

    def sweep(self, arguments):
        endings = self.launcher.launch([[f"learner.min_leaf={size}"] for size in (1, 0, 9)], initial_job_idx=0)
        with open("returned.json", "w") as file:
            json.dump([arguments, [ending.return_value for ending in endings]], file)
"""


@pytest.fixture(autouse=True)
def beside_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table("t.csv")


def sweep(capsys, *words):
    return call_bestk(capsys, "-m", *QUICK, "tracking=none", *words)


def numbers(results):
    return {result["run"]["seed"]: (result["curve"], result["real_error"]) for result in results}


def test_a_sweep_reads_once_shares_a_name_and_ends_in_a_report(tmp_path, capsys, monkeypatch):
    reads, load = [], File.load
    monkeypatch.setattr(File, "load", lambda source, seed: reads.append(seed) or load(source, seed))
    status, said = sweep(capsys, "learner=tree,majority", "seed=range(2)")
    (name,) = {result["run"]["sweep"] for result in results_in(tmp_path)}
    assert (status, len(reads), len(results_in(tmp_path))) == (0, 1, 4)
    assert "[4/4] learner=majority seed=1" in said
    assert f"outputs/sweeps/{name}/report.html" in said
    assert f"bestk ui {name}" in said
    assert (tmp_path / "outputs/sweeps" / name / "report.html").is_file()
    assert {path.name for path in tmp_path.iterdir()} == {"outputs", "t.csv"}


def test_a_mistake_in_the_last_job_stops_the_first(tmp_path, capsys):
    status, said = sweep(capsys, "learner=tree,knn", "family=depth")
    assert status == 1
    assert "learner=knn: There is no family 'depth'" in said
    assert not (tmp_path / "outputs").exists()


def test_a_job_that_does_not_fit_its_table_fails_alone(tmp_path, capsys):
    status, said = sweep(capsys, "data.path=nowhere.csv,t.csv")
    assert (status, len(results_in(tmp_path))) == (1, 1)
    assert said.index("data.path=nowhere.csv: FAILED") < said.index("[2/2] data.path=t.csv")
    assert "1 of 2 jobs failed" in said


@pytest.mark.slow
def test_finished_jobs_are_skipped_until_the_data_or_the_config_changes(tmp_path, capsys):
    sweep(capsys, "seed=0,1")
    assert sweep(capsys, "seed=0,1,2", "n_jobs=1")[1].count("skipped") == 2
    assert "skipped" not in sweep(capsys, "seed=0,1", "selection=one_se")[1]
    write_table("t.csv", seed=1)
    assert "skipped" not in sweep(capsys, "seed=0,1")[1]
    assert len(results_in(tmp_path)) == 7


def test_a_sweep_goes_in_hydra_sweep_dir_where_it_resumes_and_is_found(tmp_path, capsys):
    words = ["learner=majority,lda", "hydra.sweep.dir=study"]
    assert "Report: study/report.html" in sweep(capsys, *words)[1]
    assert sorted(path.parent.name for path in tmp_path.glob("study/*/result.json")) == ["0", "1"]
    assert "study/1 Data:" in call_bestk(capsys, "reproduce", "best")[1]
    assert "Comparing 2 runs of the sweep" in call_bestk(capsys, "compare")[1]
    _, said = sweep(capsys, "learner=majority,lda,knn", words[1])
    assert (said.count("skipped"), "Report: study/report.html" in said) == (2, True)
    assert len(json.loads(Path("study/leaderboard.json").read_text())["groups"][0]["entries"]) == 3


def test_nothing_in_hydra_sweep_dir_is_lost(tmp_path, capsys):
    sweep(capsys, "seed=0,1", "hydra.sweep.dir=study")
    Path("study/report.html").write_text("mine")
    _, said = sweep(capsys, "seed=1,2", "hydra.sweep.dir=study")
    assert "it would replace report.html" in said
    assert Path("study/report.html").read_text() == "mine"
    assert [result["run"]["seed"] for result in results_in(tmp_path)] == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("subdir", "names"),
    [
        ("${hydra.runtime.choices.learner}/s${seed}", ["lda/s3", "lda/s4"]),
        ("job${hydra:job.num}", ["job0", "job1"]),
        ("${hydra.job.override_dirname}", [f"learner=lda,seed={seed}" for seed in (3, 4)]),
    ],
)
def test_hydra_sweep_subdir_names_each_jobs_folder(tmp_path, subdir, names):
    left_out = "hydra.job.config.override_dirname.exclude_keys=[data]"
    words = ["learner=lda", "seed=3,4", "hydra.sweep.dir=out", f"hydra.sweep.subdir={subdir}", left_out]
    assert [job.folder for job in plan_sweep_call(words, "iris", None, None).jobs] == [
        tmp_path / "out" / name for name in names
    ]


def test_jobs_may_not_share_a_folder(capsys):
    status, said = sweep(capsys, "seed=0,1", "hydra.sweep.dir=out", "hydra.sweep.subdir=.")
    assert (status, "2 jobs would be saved in" in said, Path("out").exists()) == (1, True, False)


def test_callbacks_hear_of_each_job_which_has_its_own_environment(tmp_path, capsys, monkeypatch):
    Path("listener.py").write_text(LISTENER)
    monkeypatch.syspath_prepend(tmp_path)
    words = ["+hydra.callbacks.mine._target_=listener.Listener", "+hydra.job.env_set.CARD=${hydra.job.num}"]
    assert sweep(capsys, "seed=5,6", *words)[0] == 0
    assert sys.modules.pop("listener").HEARD == ["start", ("0", "seed=5"), ("1", "seed=6"), "end"]


def test_a_sweep_that_was_run_again_is_the_last_although_it_made_no_run(capsys):
    for learner in ("lda", "majority", "lda"):
        sweep(capsys, f"learner={learner}")
    (group,) = json.loads(call_bestk(capsys, "compare", "--json")[1])["groups"]
    assert [entry["name"] for entry in group["entries"]] == ["lda"]


@pytest.mark.slow
def test_a_killed_sweep_resumes_but_not_after_the_users_code_changes(tmp_path):
    Path("mine/learner").mkdir(parents=True)
    Path("mine/learner/moody.yaml").write_text(OWN_LEARNER)
    Path("moody.py").write_text(OWN_ESTIMATOR)
    Path("wait").touch()
    command = ["-m", *QUICK, "-cd", "mine", "learner=moody", "learner.estimator.max_iter=13,100,99", "tracking=none"]
    with start_bestk(*command, cwd=tmp_path) as process:
        while not results_in(tmp_path):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        process.send_signal(signal.SIGKILL)
        assert "unlucky" in process.stderr.read()
    Path("wait").unlink()
    resumed = run_bestk(*command, cwd=tmp_path)
    assert (resumed.returncode, resumed.stderr.count("skipped"), len(results_in(tmp_path))) == (1, 1, 2)
    assert "Traceback" not in resumed.stderr
    Path("moody.py").write_text(OWN_ESTIMATOR.replace("== 13", "== 1313"))
    mended = run_bestk(*command, cwd=tmp_path)
    assert (mended.returncode, mended.stderr.count("skipped"), len(results_in(tmp_path))) == (0, 0, 5)


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["joblib hydra.launcher.n_jobs=2", "submitit_local"])
def test_a_launcher_gives_the_local_numbers_and_no_file_holds_the_password(tmp_path, launcher):
    uri = f"sqlite:///{tmp_path}/team.db?password=hunter2"
    words = ["seed=0,1", *f"hydra/launcher={launcher}".split(), "hydra.job.chdir=true", f"tracking.uri={uri}"]
    done = run_bestk("-m", *QUICK, *words, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    local = [bestk.run(*QUICK, f"seed={seed}", record=False).to_dict() for seed in (0, 1)]
    assert numbers(results_in(tmp_path)) == numbers(local)
    assert all(result["mlflow_run_id"] for result in results_in(tmp_path))
    assert "hunter2" not in done.stdout + done.stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]
    assert not {"multirun", "mlruns"} & {path.name for path in tmp_path.iterdir()}


@pytest.mark.slow
def test_a_sweeper_gets_the_real_error_back_and_infinity_for_a_failure(tmp_path):
    Path("plugins/hydra_plugins").mkdir(parents=True)
    Path("plugins/hydra_plugins/searcher.py").write_text(SEARCHER)
    words = ["hydra/sweeper=searcher", "learner.min_leaf=int(interval(1,9))", "tracking=none"]
    done = run_bestk("-m", *QUICK, *words, cwd=tmp_path, env={"PYTHONPATH": str(tmp_path / "plugins")})
    first, last = (result["real_error"]["estimate"] for result in results_in(tmp_path))
    assert json.loads(Path("returned.json").read_text()) == [[words[1]], [first, float("inf"), last]]
    assert done.returncode == 1
    assert "learner.min_leaf=0: FAILED" in done.stderr
    (board,) = tmp_path.glob("outputs/sweeps/*/leaderboard.json")
    assert json.loads(board.read_text())["groups"][0]["winner"]["correction"] != "none"
