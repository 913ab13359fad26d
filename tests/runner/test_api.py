import json
import logging

import pandas as pd
import pytest
from hydra import compose, initialize, version
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra

import bestk
from tests.commands import call_bestk, results_in, write_table

QUICK = ("estimator.repeats=1", "estimator.folds=3")


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_table("t.csv")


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
    with initialize(version_base="1.2"):
        result = bestk.run(*QUICK, data=frame, target="y", record=False, config_dir="empty")
        assert compose("config") == {"theirs": 1}
        assert str(version.getbase()) == "1.2"
    assert result.to_dict()["run"]["options"]["learner"] == "tree"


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
