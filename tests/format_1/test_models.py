import json

import numpy as np
import pandas as pd
import pytest

import bestk
from tests.format_1.project import unpacked


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return unpacked(tmp_path_factory.mktemp("project"))


def test_every_model_of_the_first_release_predicts_as_it_did(project):
    rows, expected = pd.read_csv(project / "patients.csv"), json.loads((project / "expected.json").read_bytes())
    assert len(expected) == 5
    for name, answers in expected.items():
        model = bestk.load(project / "outputs" / name)
        assert model.predict(rows).tolist() == pytest.approx(answers["predictions"])
        if answers["probabilities"]:
            np.testing.assert_allclose(model.predict_proba(rows), answers["probabilities"], atol=1e-9)
