import json
import shutil
import subprocess
import sys
from pathlib import Path

import mlflow
import pytest

import bestk
from runner.cli.sync import main as sync
from runner.tracking.destination import sqlite_uri
from runner.tracking.model_package import write_package
from tests.runs import QUICK, a_model, a_run, log, patients

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    outputs = tmp_path_factory.mktemp("outputs")
    run_id = log(a_run(outputs)).run_id
    return outputs, run_id, next(outputs.rglob("MLmodel")).parent


@pytest.mark.filterwarnings("ignore:.*never saw")
def test_the_pyfunc_agrees_with_the_model_row_for_row(logged, monkeypatch):
    outputs, run_id, _ = logged
    monkeypatch.setenv("MLFLOW_TRACKING_URI", sqlite_uri(outputs / "mlflow.db"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    pyfunc = mlflow.pyfunc.load_model(f"runs:/{run_id}/model", suppress_warnings=True)
    rows = patients(300)
    for frame in [
        rows,
        rows.assign(dose=rows.dose.astype(int)),
        rows.assign(dose=rows.dose.where(rows.dose > 2), ward="unseen", extra=1).iloc[::-1, ::-1],
    ]:
        expected = list(a_model().predict(frame))
        assert list(pyfunc.predict(frame)) == expected and set(expected) == {"ill", "well"}
    records, expected = rows.to_dict("records"), list(a_model().predict(rows))
    assert list(pyfunc.predict(records)) == expected
    assert list(pyfunc.predict(records[0])) == expected[:1]
    assert pyfunc.predict(rows, params={"output": "probabilities"}).equals(a_model().predict_proba(rows))
    assert pyfunc.predict(rows, params={"output": "ranks"}).equals(a_model().rank(rows))
    with pytest.raises(ValueError, match="one of predictions, probabilities"):
        pyfunc.predict(rows, params={"output": "proba"})
    with pytest.raises(ValueError, match="lacks 2 columns"):
        pyfunc.predict("rows.csv")
    with pytest.raises(ValueError, match="ward"):
        pyfunc.predict(rows[["dose"]])


def test_the_signature_names_the_columns_and_the_example_is_made_up(logged, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    pyfunc = mlflow.pyfunc.load_model(str(logged[2]), suppress_warnings=True)
    assert sorted(pyfunc.metadata.get_input_schema().input_names()) == ["dose", "ward"]
    assert pyfunc.input_example.to_dict("records") == [{"dose": 0.0, "ward": "a category"}]
    with pytest.warns(UserWarning, match="never saw"):
        assert pyfunc.predict(pyfunc.input_example)[0] in ("ill", "well")


@pytest.mark.parametrize(("target", "kind"), [("outcome", "classifier"), ("dose", "regressor")])
def test_mlflow_evaluates_the_model(target, kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", sqlite_uri(tmp_path / "mlflow.db"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    rows = patients()
    result = bestk.run(*QUICK, "assessment=none", data=rows, target=target)
    with mlflow.start_run(run_id := result.record["mlflow_run_id"]):
        found = mlflow.models.evaluate(
            f"runs:/{run_id}/model", rows, targets=target, model_type=kind, evaluators=kind
        ).metrics
    error = found["mean_squared_error"] if kind == "regressor" else 1 - found["accuracy_score"]
    assert error == pytest.approx(result.record["chosen"]["apparent"])


def test_the_pyfunc_gives_intervals_and_several_labels(tmp_path, monkeypatch):
    def both_models(**problem):
        result = bestk.run(*QUICK, "assessment=none", **problem)
        return result.model, mlflow.pyfunc.load_model(f"runs:/{result.record['mlflow_run_id']}/model")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", sqlite_uri(tmp_path / "mlflow.db"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    rows = patients()
    model, pyfunc = both_models(data=rows, target="dose")
    interval = pyfunc.predict(rows, params={"output": "interval", "level": 0.5})
    assert interval.equals(model.predict_interval(rows, 0.5)) and not interval.equals(model.predict_interval(rows))
    labels = rows[["dose"]].assign(ill=rows.outcome == "ill", north=rows.ward == "north")
    model, pyfunc = both_models(data=labels, target=["ill", "north"])
    assert list(pyfunc.predict(rows)) == ["ill", "north"] and pyfunc.predict(rows).equals(model.predict(rows))


def test_a_registered_model_loads_after_the_project_is_moved(tmp_path, monkeypatch):
    def enter(project):
        monkeypatch.chdir(project)
        monkeypatch.setenv("MLFLOW_TRACKING_URI", sqlite_uri(project / "outputs" / "mlflow.db"))

    monkeypatch.setattr(sys, "path", list(sys.path))
    run_id = log(a_run(tmp_path / "before" / "outputs")).run_id
    shutil.rmtree(next((tmp_path / "before" / "outputs").glob("2*")))  # the registry outlives the run's folder
    enter(tmp_path / "before")
    (output,) = mlflow.get_run(run_id).outputs.model_outputs
    sources = [f"runs:/{run_id}/model", f"models:/{output.model_id}"]
    for source in sources:
        mlflow.register_model(source, "patients")
    monkeypatch.chdir(tmp_path)
    enter((tmp_path / "before").rename(tmp_path / "after 100%"))
    assert sync([]) == 0
    for uri in [*sources, "models:/patients/1", "models:/patients/2"]:
        pyfunc = mlflow.pyfunc.load_model(uri, suppress_warnings=True)
        assert list(pyfunc.predict(patients())) == list(a_model().predict(patients()))
    assert not (tmp_path / "before").exists()


def test_the_environment_pins_libraries_and_does_not_name_bestk(logged):
    package = logged[2]
    requirements = Path(mlflow.pyfunc.get_model_dependencies(str(package))).read_text().split()
    names = {line.split("==")[0] for line in requirements}
    assert all("==" in line for line in requirements) and {"mlflow", "numba", "pandas"} <= names
    assert not {"bestk", "pytest"} & names and not list(package.rglob("*.pkl"))


def test_the_model_predicts_where_only_the_libraries_are_installed(logged, tmp_path):
    script = """
import json, sys, pandas as pd

class Uninstalled:  # hides the installed copy from a finder, and lets the one in the model's archive through
    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def find_spec(self, name, *where):
        spec = self.finder.find_spec(name, *where)
        is_ours = name in ("bestk", "runner", "learners")
        return None if spec and is_ours and "bestk.zip" not in spec.origin else spec

sys.meta_path[:] = map(Uninstalled, sys.meta_path)
import mlflow
predictions = mlflow.pyfunc.load_model(sys.argv[1], suppress_warnings=True).predict(pd.read_csv(sys.stdin))
import bestk  # as a user's own learner does
ours = [m.__file__ for name, m in sys.modules.items() if name.split(".")[0] in ("bestk", "runner", "learners")]
assert ours and all("bestk.zip" in file for file in ours)
print(json.dumps(list(predictions)))
"""
    rows = patients()
    done = subprocess.run(
        [sys.executable, "-c", script, logged[2]], input=rows.to_csv(), capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == list(a_model().predict(rows))


@pytest.mark.parametrize("target", ["joblib.Memory", "joblib:Memory"])
def test_a_library_that_the_learner_builds_on_is_required(logged, tmp_path, target):
    (folder,) = logged[0].glob("2*")
    learner = {"_target_": "bestk.ScikitLearn", "estimator": {"steps": [["first", {"_target_": target}]]}}
    write_package(tmp_path, folder, "id", "m-id", {"learner": learner})
    requirements = (tmp_path / "requirements.txt").read_text()
    assert "joblib==" in requirements and "bestk" not in requirements


def test_the_files_of_a_uv_project_stay_out_of_the_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "uv.lock").write_text("version = 1")
    (tmp_path / "pyproject.toml").write_text("[project]")
    assert log(a_run(tmp_path / "outputs")).warning is None
    assert list(tmp_path.rglob("MLmodel")) and list(tmp_path.rglob("uv.lock")) == [tmp_path / "uv.lock"]


def test_the_users_own_estimator_travels_with_the_model(tmp_path, monkeypatch):
    project = tmp_path / "project"
    (project / "mine" / "learner").mkdir(parents=True)
    (project / "travelling_ridge.py").write_text(
        "from sklearn.linear_model import RidgeClassifier\nclass Ridge(RidgeClassifier): pass\n"
    )
    (project / "mine" / "learner" / "ridge.yaml").write_text(
        "{_target_: bestk.ScikitLearn, estimator: {_target_: travelling_ridge.Ridge},"
        " parameter: alpha, values: [10, 1], simpler: higher}"
    )
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(project)
    result = bestk.run("learner=ridge", *QUICK, data=patients(), target="outcome", config_dir="mine")
    expected = list(result.model.predict(patients()))

    (project / "travelling_ridge.py").unlink()
    del sys.modules["travelling_ridge"]
    monkeypatch.chdir(tmp_path)
    package = next(project.rglob("MLmodel")).parent
    assert list(mlflow.pyfunc.load_model(str(package), suppress_warnings=True).predict(patients())) == expected
