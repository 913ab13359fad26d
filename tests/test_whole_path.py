"""From a file to a logged run and its predictions. CI also runs this with the lowest declared versions."""

import numpy as np
import pandas as pd
import pytest

from tests.commands import run_bestk
from tests.runs import patients, stored_runs


@pytest.mark.slow
def test_models_are_logged_and_predict_in_a_folder_with_a_space_in_its_name(tmp_path):
    project = tmp_path / "My Project"
    project.mkdir()
    frame = patients(120).assign(outcome=lambda frame: np.array(["low", "mid", "high"])[(frame.dose // 3).astype(int)])
    frame.to_csv(project / "patients.csv", index=False)
    quick = "estimator=holdout", "assessment=none", "family.values=[5,30]"
    done = run_bestk(
        "-m", "patients.csv", "data.target=outcome", "learner=tree,gradient_boosting,svm", *quick, cwd=project
    )
    assert done.returncode == 0, done.stderr
    assert list(tmp_path.iterdir()) == [project]
    assert list(stored_runs(project / "outputs").values()) == ["FINISHED"] * 3
    for record in project.glob("outputs/*/result.json"):
        done = run_bestk("predict", str(record.parent), "patients.csv", "-o", "predictions.csv", cwd=project)
        assert done.returncode == 0, done.stderr
        assert (pd.read_csv(project / "predictions.csv").prediction == frame.outcome).mean() > 0.9
