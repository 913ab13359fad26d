import json
import logging

import pandas as pd
import pytest
from hydra import compose, initialize, version
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra

import bestk
from runner.config.hydra_state import BEHAVIOUR
from runner.data.sources import Frame
from tests.commands import call_bestk, results_in, write_table

QUICK = ("estimator.repeats=1", "estimator.folds=3")


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_table("t.csv")


@pytest.mark.slow
def test_a_recorded_result_is_its_result_json_and_loads_again(frame, tmp_path, capsys):
    result = bestk.run(*QUICK, data=frame, target="y")
    (path,) = tmp_path.glob("outputs/*/result.json")
    assert result.to_dict() == json.loads(path.read_text())
    assert capsys.readouterr().out == ""
    for name in (path.parent, "latest", result.to_dict()["mlflow_run_id"][:8]):
        assert list(bestk.load(name).predict(frame)) == list(result.model.predict(frame))


def test_a_frame_a_path_and_the_command_agree(frame, tmp_path, capsys):
    from_frame = bestk.run(*QUICK, data=frame, target="y", record=False).to_dict()
    from_path = bestk.run(*QUICK, data=tmp_path / "t.csv", target="y", record=False).to_dict()
    assert not (tmp_path / "outputs").exists()
    call_bestk(capsys, "t.csv", "data.target=y", *QUICK, "tracking=none")
    assert from_frame["curve"] == from_path["curve"] == results_in(tmp_path)[0]["curve"]
    assert json.loads(json.dumps(from_frame, allow_nan=False)) == from_frame


def test_one_call_leaves_nothing_for_the_next(frame):
    def state():
        return logging.root.level, logging.root.handlers[:], GlobalHydra().is_initialized(), version.getbase()

    before = state()
    first = bestk.run(*QUICK, data=frame, target="y", record=False).to_dict()
    bestk.run("data.ignore=[b]", "selection=one_se", *QUICK, data=frame, target="y", record=False)
    assert bestk.run(*QUICK, data=frame, target="y", record=False).to_dict()["curve"] == first["curve"]
    assert state() == before


def test_inside_another_hydra_app_with_configs_of_the_same_names(frame, tmp_path, monkeypatch):
    monkeypatch.setattr(ConfigStore.instance(), "repo", dict(ConfigStore.instance().repo))
    ConfigStore.instance().store(name="config", node={"theirs": 1})
    ConfigStore.instance().store(group="learner", name="tree", node={"theirs": 2})
    (tmp_path / "empty").mkdir()
    with initialize(config_path=None, **({"version_base": "1.2"} if BEHAVIOUR else {})):
        theirs = version.getbase()
        result = bestk.run(*QUICK, data=frame, target="y", record=False, config_dir="empty")
        assert compose("config") == {"theirs": 1}
        assert version.getbase() == theirs
    assert result.to_dict()["run"]["options"]["learner"] == "tree"


def test_a_sweep_in_memory_writes_nothing_reads_its_frame_once_and_delivers_the_winner(frame, tmp_path, monkeypatch):
    reads, load = [], Frame.load
    monkeypatch.setattr(Frame, "load", lambda source, seed: reads.append(seed) or load(source, seed))
    board = bestk.sweep("learner=majority,lda", *QUICK, data=frame, target="y", record=False)
    assert ([path.name for path in tmp_path.iterdir()], len(reads)) == (["t.csv"], 1)
    alone = bestk.run("learner=lda", *QUICK, data=frame, target="y", record=False)
    assert (board.best.real_error, board.best.folder) == (alone.real_error, None)
    assert list(board.best.model.predict(frame)) == list(alone.model.predict(frame))
    (group,) = board.to_dict()["groups"]
    assert group["winner"]["real_error"]["estimate"] >= alone.real_error["estimate"]
    assert [line.split()[:2] for line in repr(board).splitlines()[2:4]] == [["1", "lda"], ["2", "majority"]]


def test_a_recorded_sweep_is_its_leaderboard_json_and_ranks_as_one_in_memory(frame):
    words = ("learner=majority,lda", "tracking=none", *QUICK)
    board, in_memory = (bestk.sweep(*words, data=frame, target="y", record=record) for record in (True, False))
    assert board.to_dict() == json.loads((board.folder / "leaderboard.json").read_text())
    assert board.leaderboard.groups[0].winner.real_error == in_memory.leaderboard.groups[0].winner.real_error
    assert list(board.best.model.predict(frame)) == list(bestk.load("best").predict(frame))
    assert board.best.to_dict() == json.loads((board.best.folder / "result.json").read_text())


def test_a_sweep_lists_its_failures_and_has_no_one_winner_over_several_tables(frame):
    write_table("u.csv", seed=1)
    board = bestk.sweep("t.csv", "u.csv", "gone.csv", *QUICK, target="y", record=False)
    assert [failure.label for failure in board.failures] == ["data.path='gone.csv'"]
    assert "1 of 3 jobs failed" in repr(board)
    with pytest.raises(bestk.BestkError, match="2 winners"):
        board.best  # noqa: B018


@pytest.mark.slow
def test_a_sweep_in_memory_may_use_a_launcher(frame, tmp_path):
    words = ("learner=tree,svm", "assessment=bbc", *QUICK)
    here = bestk.sweep(*words, data=frame, target="y", record=False)
    launcher = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
    launched = bestk.sweep(*words, *launcher, data=frame, target="y", record=False)
    assert launched.to_dict() == here.to_dict()
    assert list(launched.best.model.predict(frame)) == list(here.best.model.predict(frame))
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_columns_named_by_numbers(frame):
    frame.columns = range(3)
    assert bestk.run(*QUICK, data=frame, target=2, record=False).to_dict()["data"]["target"] == "2"


def test_a_column_of_a_multi_index_and_a_built_in_table_by_name(frame):
    frame.columns = pd.MultiIndex.from_product([["top"], frame.columns])
    assert bestk.run(*QUICK, data=frame, target=("top", "y"), record=False).to_dict()["data"]["target"] == "top y"
    assert bestk.run(*QUICK, data="iris", record=False).to_dict()["data"]["rows"] == 150


def test_mistakes_raise(frame):
    for message, call in {
        "Pass a table as data=": lambda: bestk.run(frame),
        "not a ndarray": lambda: bestk.run(data=frame.to_numpy(), target="y"),
        "name of a column": lambda: bestk.run(data=frame, target=frame["y"]),
        "call bestk.sweep": lambda: bestk.run("-m", "seed=1,2"),
        "is a sweep": lambda: bestk.run("experiment=learners"),
        "data=wine": lambda: bestk.run("data=wine", data=frame, target="y"),
        "has none": lambda: bestk.load(None),
    }.items():
        with pytest.raises(bestk.BestkError, match=message):
            call()
