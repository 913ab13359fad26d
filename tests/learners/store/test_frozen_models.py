"""format_1 holds a model of each plain-data kind as the first release wrote it. Never write them again."""

import json
from pathlib import Path

import numpy as np
import pytest

from learners.core.schema import Column, Schema
from learners.core.target import Amount, Classes
from learners.store import load_predictor

FOLDERS = sorted(Path(__file__).with_name("format_1").iterdir())
COLUMNS = (Column("x0"), Column("x1"), Column("x2"), Column("x3", ("v0", "v1", "v2", "v3")))
TRAINING_ROW = [0.1257302210933933, -0.1321048632913019, 0.0, 2.0]
ROWS = np.array([[0.3, -1.2, 2, 1], [-0.8, 0.4, 0, 2], [np.nan, 0.1, 4, np.nan], [1.5, np.nan, 1, 3], TRAINING_ROW])


def opened(folder):
    return load_predictor(
        folder, Schema(COLUMNS, Amount("y") if folder.name.endswith("numbers") else Classes("y", (2, 0, 1)))
    )


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_model_of_the_first_release_opens_and_predicts_the_same(folder):
    expected = json.loads((folder / "outputs.json").read_bytes())
    np.testing.assert_allclose(opened(folder).predict(ROWS), expected, atol=1e-9)


def test_every_plain_data_kind_of_that_release_has_one():
    released = {
        "committee",
        "knn",
        "lda",
        "lookup",
        "majority",
        "naive_bayes",
        "parzen",
        "polynomial",
        "tree",
        "tree_sum",
    }
    assert released <= {opened(folder).kind for folder in FOLDERS}
