"""A received run folder gets no more trust from `bestk reproduce` than from `bestk.load`."""

import sys
from pathlib import Path

import pytest

from learners.core.errors import BestkError
from runner.config.call import plan_call
from runner.config.stored import stored_job
from runner.config.yaml_files import write_yaml

MAKE_FOLDER = {"_target_": "os.makedirs", "_args_": ["ran"]}
RIDGE = {"_target_": "sklearn.linear_model.RidgeClassifier"}
MODULE = "import os\nos.makedirs('ran')\n"


@pytest.fixture(autouse=True)
def beside_a_received_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delenv("BESTK_TRUST", raising=False)
    Path("received").mkdir()
    Path("received/planted.py").write_text(MODULE)
    Path("received/planted.yaml").write_text(write_yaml(own(MAKE_FOLDER) | {"_target_": "bestk.ScikitLearn"}))


def own(estimator, parameter="alpha"):
    return {"_option_": "sklearn", "estimator": estimator, "parameter": parameter}


def receive(**groups):
    config = plan_call([], None, None, None).config | {"family": None} | groups
    Path("received/config.yaml").write_text(write_yaml(config))
    return stored_job(Path("received"), 2)


@pytest.mark.parametrize(
    "groups",
    [
        {"learner": own(MAKE_FOLDER)},
        {"learner": own(RIDGE | {"tol": [[{"deep": MAKE_FOLDER}]]})},
        {"learner": own(RIDGE | {"_args_": [MAKE_FOLDER | {"_partial_": True}]})},
        {"learner": own({"_target_": "sklearn.linear_model._base.Parallel"})},
        {"learner": own({"_target_": "runner.common.atomic.write_file"})},
        {"learner": own({"_target_": "${oc.env:NAME,os.makedirs}", "_args_": ["ran"]})},
        {"learner": {"_option_": "committee", "members": ["lda", own(MAKE_FOLDER)]}},
        {"learner": {"_option_": "search", "candidates": [own([RIDGE, MAKE_FOLDER])]}},
        {"learner": {"_target_": "received.planted.Mine"}},
        {"data": {"_target_": "received.planted:Mine"}},
        {"selection": {"_target_": "this.Rule"}},
    ],
)
def test_untrusted_code_is_refused_before_it_is_imported(groups):
    with pytest.raises(BestkError, match="BESTK_TRUST"):
        receive(**groups)
    assert not Path("ran").exists()
    assert not {"this", "received.planted"} & sys.modules.keys()


def test_a_name_may_not_be_computed_or_fetched_from_another_file(tmp_path):
    with pytest.raises(BestkError, match="not a plain name"):
        receive(learner=own({"_target_": [RIDGE["_target_"], "os.makedirs"]}))
    with pytest.raises(BestkError, match="There is no option"):
        receive(learner={"_option_": "../" * 30 + str(tmp_path / "received/planted")})
    assert not Path("ran").exists()


def test_a_pipelines_cache_needs_trust(monkeypatch):
    pipeline = {"_target_": "sklearn.pipeline.make_pipeline", "_args_": [RIDGE]}
    assert receive(learner=own(pipeline | {"memory": None}, "ridgeclassifier__alpha"))
    with pytest.raises(BestkError, match="names a cache"):
        receive(learner=own(pipeline | {"memory": "received"}, "ridgeclassifier__alpha"))
    monkeypatch.setenv("BESTK_TRUST", "sklearn")
    assert receive(learner=own(pipeline | {"memory": "received"}, "ridgeclassifier__alpha"))


def test_nothing_is_interpolated_and_no_stored_address_is_used():
    remote = {"_option_": "dask", "address": "tcp://127.0.0.1:1"}
    job = receive(data={"_option_": "file", "path": "${oc.env:HOME}"}, executor=remote, tracking=MAKE_FOLDER)
    assert (job.source.path, job.options.get("executor"), job.config["executor"]) == (
        "${oc.env:HOME}",
        None,
        {"_option_": "threads"},
    )
    assert not Path("ran").exists()
