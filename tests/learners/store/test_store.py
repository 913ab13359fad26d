import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import sklearn
from sklearn.preprocessing import FunctionTransformer

from learners.core.errors import BestkError
from learners.core.loss import LogLoss
from learners.scikit.model import LibraryModel
from learners.store import folder as files
from learners.store import load_predictor, save_predictor
from learners.store.parts import LibraryObject
from runner.results.model import Model
from tests.fits import fit, learner_named, with_k
from tests.tables import mixed_table

TABLE = mixed_table()
OWN_PREDICTOR = """
import pathlib
from dataclasses import dataclass
from learners.core.predictor import Predictor

pathlib.Path("imported").touch()

@dataclass(frozen=True)
class Mine(Predictor):
    anything: object
    def predict(self, x): ...
    def check(self, schema): ...
"""


def model_of(option, k):
    return fit(with_k(learner_named(option), k), TABLE).at(0)


def rewrite(folder, **changes):
    """As a later release, or a careful editor, would: with the checksum brought up to date."""
    content = json.loads((folder / files.DESCRIPTION).read_text()) | changes
    stored_format, _ = content.pop("format"), content.pop("sha256")
    content = {"format": stored_format, "sha256": files._checksum(content, folder), **content}
    (folder / files.DESCRIPTION).write_text(json.dumps(content))


@pytest.fixture
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    sys.modules.pop("mine", None)


def test_a_forest_is_two_files_that_name_no_module(tmp_path):
    save_predictor(model_of("forest", 200), tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {files.DESCRIPTION, files.ARRAYS}
    assert "learners" not in (tmp_path / files.DESCRIPTION).read_text()
    with np.load(tmp_path / files.ARRAYS, allow_pickle=False) as arrays:
        assert set(arrays) == {"int32", "float64"}


def test_a_new_process_finds_each_kind_and_imports_no_library_for_it(tmp_path):
    for option, k in {"tree": 4, "forest": 2, "committee": 5, "parzen": 1, "lookup": 1}.items():
        save_predictor(model_of(option, k), tmp_path / option)
    script = f"""
import pathlib, sys
from learners.core.schema import *; from learners.core.target import *
from learners.store import load_predictor
print(len([load_predictor(folder, {TABLE.schema!r}) for folder in sorted(pathlib.Path().iterdir())]))
print(*[name for name in ("sklearn", "skops", "pandas", "scipy.linalg", "scipy.sparse") if name in sys.modules])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["5"], done.stderr


@pytest.mark.parametrize("name", [files.DESCRIPTION, files.ARRAYS, files.ESTIMATORS])
@pytest.mark.parametrize("damage", ["one bit", "cut short", "deleted"])
def test_damage_to_any_file_is_caught(tmp_path, name, damage):
    save_predictor(model_of("svm", 1), tmp_path)
    content = bytearray((tmp_path / name).read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / name).write_bytes(content if damage == "one bit" else content[:40])
    if damage == "deleted":
        (tmp_path / name).unlink()
    with pytest.raises(BestkError, match="is damaged"):
        load_predictor(tmp_path, TABLE.schema)


def test_unsound_fields_under_a_valid_checksum_reach_no_kernel(tmp_path, monkeypatch):
    monkeypatch.delattr(LibraryModel, "for_storage")  # a forger does not try the model out
    estimator = {"_target_": "sklearn.ensemble.HistGradientBoostingClassifier"}
    library_booster = learner_named("sklearn", estimator=estimator, parameter="max_iter", values=[2])
    knn, boosted = model_of("knn", 3), fit(library_booster, TABLE).at(0)
    boosted.fitted.estimator._predictors[0][0].nodes["left"][0] = 10**6
    unsound = [
        boosted,
        replace(knn, neighbours=0),
        replace(knn, points=replace(knn.points, y=knn.points.y + 3)),
        replace(knn, points=replace(knn.points, coordinates=knn.points.coordinates[:5])),
        replace(knn, points="text"),
    ]
    for model in unsound:
        save_predictor(model, tmp_path)
        with pytest.raises(BestkError, match="is damaged"):
            load_predictor(tmp_path, TABLE.schema)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 3}, "newer format 3"),
        ({"predictor": {"kind": "later", "fields": {}}}, "kind 'later'.*Upgrade"),
        ({"predictor": {"class": "fractions.Fraction", "fields": {}}}, "does not load unasked"),
        ({"predictor": {"class": "sklearn.svm.SVC", "fields": {}}}, "needs the predictor class"),
    ],
)
def test_what_this_release_cannot_vouch_for_is_refused(tmp_path, changes, message):
    save_predictor(model_of("svm", 1), tmp_path)
    rewrite(tmp_path, **changes)
    with pytest.raises(BestkError, match=message):
        load_predictor(tmp_path, TABLE.schema)


@pytest.mark.parametrize("name", ["svm", "mlp"])
def test_another_release_of_scikit_learn_loads_a_model_only_if_it_predicts_the_same(tmp_path, monkeypatch, name):
    model = model_of(name, 3)
    save_predictor(model, tmp_path)
    rewrite(tmp_path, library="0.1.0")
    np.testing.assert_array_equal(load_predictor(tmp_path, TABLE.schema).predict(TABLE.x), model.predict(TABLE.x))

    answers = type(model).answers
    monkeypatch.setattr(type(model), "answers", lambda self, prepared: answers(self, prepared)[:, ::-1])
    with pytest.raises(BestkError, match=f"fitted by scikit-learn 0.1.0.*under {sklearn.__version__}"):
        load_predictor(tmp_path, TABLE.schema)


def test_a_function_outside_the_trusted_list_is_loaded_only_on_request(tmp_path, monkeypatch):
    from statistics import fmean

    model = model_of("svm", 1)
    model.fitted.estimator.helper_ = FunctionTransformer(fmean)
    save_predictor(replace(model, fitted=LibraryObject(model.fitted.estimator)), tmp_path)
    with pytest.raises(BestkError, match=r"'statistics.fmean'.*BESTK_TRUST='statistics'"):
        load_predictor(tmp_path, TABLE.schema)
    monkeypatch.setenv("BESTK_TRUST", "statistics")
    assert load_predictor(tmp_path, TABLE.schema).fitted.estimator.helper_.func is fmean


def test_a_users_predictor_keeps_every_kind_of_field(working_folder):
    from learners.store.own_code import locate

    (working_folder / "mine.py").write_text(OWN_PREDICTOR)
    anything = {1: (None, "é", -np.inf, np.int64(3)), "kind": np.eye(2, dtype=bool).T}
    save_predictor(locate("mine.Mine")(anything), working_folder / "model")
    np.testing.assert_equal(load_predictor(working_folder / "model", TABLE.schema).anything, anything)
    assert files.own_code_files(working_folder / "model") == [working_folder.resolve() / "mine.py"]
    with pytest.raises(BestkError, match="cannot be stored with a value of type set"):
        save_predictor(locate("mine.Mine")({1}), working_folder / "other")


@pytest.mark.parametrize(("start_in", "name"), [(".", "run.mine.Mine"), ("run", "mine.Mine")])
def test_code_inside_a_run_folder_is_not_imported(working_folder, monkeypatch, start_in, name):
    run = working_folder / "run"
    Model(TABLE.schema, LogLoss(), model_of("majority", 1)).save(run / "model")
    rewrite(run / "model", predictor={"class": name, "fields": {"anything": 1}})
    (run / "mine.py").write_text(OWN_PREDICTOR)
    (run / "result.json").touch()
    monkeypatch.chdir(start_in)
    with pytest.raises(BestkError, match="does not load unasked"):
        Model.load(run / "model")
    assert not list(working_folder.rglob("imported"))
