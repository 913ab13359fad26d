import sys

import pytest

from learners.core.errors import BestkError
from learners.store.trust import require_trusted

OWN_CODE = """
import os, pathlib
from shutil import rmtree
from sklearn.svm import SVC

pathlib.Path("imported").touch()
built = SVC()
def make(): ...
"""


@pytest.fixture
def received(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "run").mkdir()
    yield tmp_path / "run"
    sys.modules.pop("own_models", None)


def test_a_library_that_is_installed_on_the_search_path_is_not_the_users_own(received):
    modules = received.parent / "modules"
    (modules / "own_models-1.dist-info").mkdir(parents=True)
    (modules / "own_models-1.dist-info/METADATA").write_text("Name: own_models")
    (modules / "own_models.py").write_text(OWN_CODE)
    sys.path.append(str(modules))
    require_trusted(["own_models.make"], received)
    (modules / "own_models-1.dist-info/RECORD").write_text("own_models.py,,\n")
    with pytest.raises(BestkError, match="does not load unasked"):
        require_trusted(["own_models.make"], received)


def test_what_an_ordinary_config_names_is_trusted(received):
    (received.parent / "own_models.py").write_text(OWN_CODE)
    scikit = ["linear_model.Ridge", "naive_bayes.GaussianNB", "pipeline.make_pipeline", "feature_selection.f_classif"]
    own = ["own_models.make", "own_models:make", "own_models.built"]
    require_trusted([*(f"sklearn.{name}" for name in scikit), *own, "numpy.log1p", "scipy.special.expit"], received)


def test_an_extension_of_scikit_learn_brings_its_classes_only_with_its_estimator(received):
    pytest.importorskip("lightgbm")
    require_trusted(["lightgbm.LGBMClassifier", "lightgbm.basic.Booster"], received)
    for names in (["lightgbm.basic.Booster"], ["lightgbm.LGBMClassifier", "lightgbm.train"]):
        with pytest.raises(BestkError, match="does not load unasked"):
            require_trusted(names, received)


@pytest.mark.parametrize(
    "name",
    [
        "os.makedirs",
        "os:makedirs",
        "open",
        "",
        "numpy.save",
        "sklearn.datasets.dump_svmlight_file",
        "sklearn.tree.export_graphviz",
        "sklearn.metrics.pairwise.Parallel",
        "sklearn.svm._base.np.save",
        "own_models.rmtree",
        "own_models.os.makedirs",
        "runner.common.atomic.write_file",
        "bestk.run",
    ],
)
def test_other_code_is_refused_however_it_is_reached(received, name):
    (received.parent / "own_models.py").write_text(OWN_CODE)
    with pytest.raises(BestkError):
        require_trusted([name], received)


@pytest.mark.parametrize(("start_in", "name"), [(".", "run.own_models.make"), ("run", "own_models.make")])
def test_code_that_came_with_the_run_is_not_even_imported_unless_it_is_vouched_for(
    received, monkeypatch, start_in, name
):
    (received / "own_models.py").write_text(OWN_CODE)
    monkeypatch.chdir(start_in)
    with pytest.raises(BestkError, match="BESTK_TRUST"):
        require_trusted([name, "this.s"], received)
    assert not list(received.parent.rglob("imported")) and "this" not in sys.modules
    monkeypatch.setenv("BESTK_TRUST", name.partition(".")[0])
    require_trusted([name], received)


def test_a_received_run_that_is_the_working_folder_stays_off_the_search_path(received, monkeypatch):
    (received / "numexpr.py").write_text(OWN_CODE)  # pandas would import it, if it could be found
    (received / "sklearn.py").write_text(OWN_CODE)
    monkeypatch.chdir(received)
    before = list(sys.path)
    require_trusted(["sklearn.svm.SVC", "numpy.log1p"], received)
    with pytest.raises(BestkError):
        require_trusted(["numexpr.make"], received)
    assert sys.path == before
